#include "diag/logs/scan/ignored_exception.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "diag/logs/text/cleaning.hpp"
#include "diag/logs/text/pattern.hpp"
#include "diag/logs/text/rank_tag.hpp"

namespace fabscope::diag {
namespace {

bool is_frame(std::string_view line) {
    static const Pattern frame(R"(File "[^"]+", line \d+)");
    return frame.found_in(line);
}

/// One rank, in a log where ranks mix their lines.
class Printer {
public:
    explicit Printer(std::string_view first)
        : is_numbered_(has_greps_number(first)), rank_(label_of(first)) {}

    bool printed(std::string_view line) const { return label_of(line) == rank_; }

private:
    std::string label_of(std::string_view line) const {
        return rank_label_of(line.substr(is_numbered_ ? line.find(':') + 1 : 0));
    }

    bool is_numbered_;
    std::string rank_;
};

std::string_view text_of(std::span<char> bytes) { return {bytes.data(), bytes.size()}; }

std::span<char> take_line(std::span<char>& text) {
    const auto line = text.first(std::ranges::find(text, '\n') - text.begin());
    text = text.subspan(std::min(text.size(), line.size() + 1));
    return line;
}

/// Python's logging goes on to say where it was called from.
void blank_call_stack(std::span<char> text) {
    constexpr int max_lines = 200;
    if (!mentions(text_of(take_line(text)), "Call stack:")) return;
    bool follows_frame = false;
    for (int lines = 0; lines < max_lines && !text.empty(); ++lines) {
        const auto bytes = take_line(text);
        const auto line = text_of(bytes);
        const bool names_frame = is_frame(line);
        if (!std::exchange(follows_frame, names_frame) && !names_frame) return;
        std::ranges::fill(bytes, ' ');
    }
}

}  // namespace

bool is_exception(std::string_view line) {
    static const Pattern exception(
        R"((?:^|[\s>:\]])[\w.]*[A-Za-z](?:Error|Exception|Exit)(?::|\s*$))");
    return exception.found_in(line) && !line.ends_with(':') && !is_frame(line);
}

void blank_traceback_of(std::string_view announcement, std::span<char> following) {
    // Python carries on, but the job's output is lost.
    static const Pattern lost_output("No space left on device|Disk quota exceeded");
    // A built-in function has none, and Python's start-up shows them only on request.
    static const Pattern shows_no_frames("<built-in |set PYTHONVERBOSE for traceback");
    // Each bound keeps an announcement whose traceback was cut from hiding a later, real one.
    constexpr int max_lines_to_heading = 8;
    constexpr int max_lines = 200;
    const Printer rank(announcement);
    // All ranks print this at once as they start, so those of others come between, once blanked.
    const bool is_of_every_rank = mentions(announcement, "Error processing line");
    bool has_begun = false;
    bool is_source_line = false;
    int own_lines = 0;
    // Other ranks' announcements may come between, and the exceptions that were blanked for them.
    bool is_next = true;
    for (int lines = 0; lines < max_lines && !following.empty(); ++lines) {
        const auto bytes = take_line(following);
        const auto line = text_of(bytes);
        if (!rank.printed(line)) continue;
        const bool counts = !is_of_every_rank || !trim(line).empty();
        if (!has_begun && counts && own_lines++ == max_lines_to_heading) return;
        const bool is_last = is_exception(line);
        if (is_last && lost_output.found_in(line)) return;
        if (is_last && !has_begun) {
            if (is_next && shows_no_frames.found_in(announcement)) std::ranges::fill(bytes, ' ');
            return;
        }
        if (!has_begun) {
            const bool was_blanked = !line.empty() && trim(line).empty();
            is_next &= lines == 0 || was_blanked || shows_no_frames.found_in(line);
            has_begun = mentions(line, traceback_heading);
            if (has_begun) std::ranges::fill(bytes, ' ');
            continue;
        }
        const bool names_frame = is_frame(line);
        const bool follows_frame = std::exchange(is_source_line, names_frame);
        // Another rank's announcement may land where the line of source belongs.
        if (mentions(line, "Exception ignored ")) continue;
        if (follows_frame || names_frame || is_last) std::ranges::fill(bytes, ' ');
        if (is_last) return blank_call_stack(following);
    }
}

void blank_failed_tidying(std::string_view first_line, std::span<char> text) {
    // The function that catches the exception, and so the outermost frame.
    constexpr std::string_view catcher = ", in _run_finalizers";
    constexpr std::size_t max_bytes_to_catcher = 1024;
    constexpr int max_lines = 1000;
    constexpr int max_mixed_tracebacks = 32;
    // sem_unlink names no file.
    static const Pattern untidied(
        R"(OSError: \[Errno (?:16|39)\] .*(?:\.nfs[0-9a-fA-F]{4}|/pymp-)|)"
        R"(FileNotFoundError: \[Errno 2\] No such file or directory\s*$)");
    static const Pattern known_frame(R"(, in _remove_temp_dir|synchronize\.py.*, in _cleanup)");
    if (!mentions(first_line, traceback_heading)) return;
    const auto all = text_of(text);
    if (!mentions(all.substr(0, first_line.size() + max_bytes_to_catcher), catcher)) return;

    const Printer rank(first_line);
    std::vector<std::span<char>> own_lines;
    int begun = 0;
    int caught = 0;
    int ended = 0;
    bool is_source_line = false;
    for (int lines = 0; lines < max_lines && !text.empty(); ++lines) {
        const auto bytes = take_line(text);
        const auto line = text_of(bytes);
        if (!rank.printed(line)) continue;
        const bool names_frame = is_frame(line);
        const bool follows_frame = std::exchange(is_source_line, names_frame);
        if (const auto at = line.find(traceback_heading); at != line.npos) {
            if (++begun - ended > max_mixed_tracebacks) return;
            own_lines.push_back(bytes.subspan(at, traceback_heading.size()));
        } else if (names_frame) {
            if (mentions(line, catcher)) ++caught;
            if (caught == 0) return;
            if (!known_frame.found_in(line)) own_lines.push_back(bytes);
        } else if (untidied.found_in(line)) {
            own_lines.push_back(bytes);
            if (++ended == begun) break;
        } else if (is_exception(line)) {
            return;
        } else if (follows_frame && mentions(line, "    ")) {
            own_lines.push_back(bytes);
        }
    }
    // Any traceback that is not accounted for may be the program's own.
    if (caught != begun || ended != begun) return;
    for (const auto bytes : own_lines) std::ranges::fill(bytes, ' ');
}

}  // namespace fabscope::diag
