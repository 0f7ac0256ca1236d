#include "diag/logs/scan/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "diag/logs/scan/ignored_exception.hpp"
#include "diag/logs/scan/reruns.hpp"
#include "diag/logs/scan/translation.hpp"
#include "diag/logs/text/cleaning.hpp"

namespace fabscope::diag {
namespace {

/// Small enough to stay in a core's cache through the passes over it.
constexpr std::size_t block_bytes = 128 << 10;
/// How much text on each side of a record its rule may look at.
constexpr std::size_t window_bytes = 4 << 10;
/// How much searched text is kept, in which to look for the work that came before an error.
constexpr std::size_t history_bytes = 64 << 10;

/// The offset just past the last `byte` in `text`, or 0.
std::size_t past_last(std::string_view text, char byte) {
    const auto* found = static_cast<const char*>(::memrchr(text.data(), byte, text.size()));
    return found == nullptr ? 0 : found + 1 - text.data();
}

/// Progress bars, and old Macs, end their lines with CR alone.
std::size_t past_last_break(std::string_view text) {
    const auto newline = past_last(text, '\n');
    return newline + past_last(text.substr(newline), '\r');
}

}  // namespace

Scanner::Scanner(const Catalogue& catalogue, LiteralSearch search, Matcher::Sink sink,
                 JobIds wanted)
    : catalogue_(catalogue),
      search_(std::move(search)),
      matcher_(catalogue, std::move(sink), std::move(wanted)) {}

ScanResult Scanner::scan(const Stream& text, LogFile file) {
    named_job_ = file.named_job;
    matcher_.begin_file(std::move(file));
    searched_ = cleaned_ = filled_ = unbroken_bytes_ = lines_above_ = 0;
    line_ = 1;
    opening_.clear();
    run_border_.reset();
    ScanResult result;
    while (fill(text, result)) {
        clean_up_to(end_of_whole_lines(result));
        if (cleaned_ - searched_ <= window_bytes) continue;
        read_up_to(searched_ + past_last_break(view(searched_, cleaned_ - window_bytes)));
        if (run_border_ && filled_ - run_border_->offset < max_bytes_between_runs) continue;
        if (!skip_to_rerun(result)) drop_up_to(searched_ - std::min(searched_, history_bytes));
    }
    clean_up_to(filled_);
    read_up_to(cleaned_);
    while (skip_to_rerun(result)) read_up_to(cleaned_);
    match_ending();
    matcher_.flush();
    return result;
}

/// Notes in `result` a run that may begin below the border. If it surely does, forgets all that was
/// read, goes back to there and returns true.
bool Scanner::skip_to_rerun(ScanResult& result) {
    const auto border = std::exchange(run_border_, std::nullopt);
    if (!border) return false;
    const auto rerun =
        find_rerun({opening_, view(0, border->offset), view(border->offset, cleaned_)});
    if (!rerun) return false;
    const auto line_of = [&](std::string_view text) {
        return border->line + count_newlines(view(border->offset, offset_of(text)));
    };
    result.possible_run = {matcher_.quote(rerun->border, line_of(rerun->border)),
                           matcher_.source_line(line_of(rerun->text))};
    const bool is_wanted = named_job_.empty() || rerun->job == named_job_;
    if (!rerun->is_sure || !is_wanted || !matcher_.can_forget()) return false;
    result.last_run = std::exchange(result.possible_run, std::nullopt);
    lines_above_ += line_of(rerun->text) - 1;
    line_ = 1;
    searched_ = offset_of(rerun->text);
    drop_up_to(searched_);
    matcher_.begin_rerun(lines_above_);
    return true;
}

void Scanner::drop_up_to(std::size_t start) {
    std::memmove(buffer_.data(), buffer_.data() + start, filled_ - start);
    searched_ -= start;
    cleaned_ -= start;
    filled_ -= start;
}

/// The last whole lines that fit the window.
std::string_view Scanner::ending() const {
    if (cleaned_ <= window_bytes) return view(0, cleaned_);
    const auto text = view(cleaned_ - window_bytes, cleaned_);
    return text.substr(std::min(text.find_first_of("\r\n"), text.size()));
}

/// Reads a block. Returns false if it is the last.
bool Scanner::fill(const Stream& text, ScanResult& result) {
    const auto goal = filled_ + block_bytes;
    if (buffer_.size() < goal) buffer_.resize(goal);
    try {
        if (unbroken_bytes_ > max_unbroken_bytes) {
            throw InputError(fmt::format("line {} is longer than the limit of {} MiB",
                                         result.long_line, max_unbroken_bytes >> 20));
        }
        while (filled_ < goal) {
            const auto count = text({buffer_.data() + filled_, goal - filled_});
            if (count == 0) return false;
            filled_ += count;
            result.bytes += count;
        }
        return true;
    } catch (const InputError& error) {
        result.failure = error.what();
        return false;
    }
}

std::size_t Scanner::end_of_whole_lines(ScanResult& result) {
    const auto raw = view(cleaned_, filled_);
    if (const auto length = past_last_break(raw); length > 0) {
        unbroken_bytes_ = 0;
        return cleaned_ + length;
    }
    if (raw.size() <= max_line_bytes) return cleaned_;
    if (result.long_line == 0)
        result.long_line = lines_above_ + line_ + count_newlines(view(searched_, cleaned_));
    // Cut before a likely header if one is near, so as not to cut through a message.
    const auto header = raw.substr(raw.size() - window_bytes).rfind(" [");
    const auto length = header == raw.npos ? raw.size() : raw.size() - window_bytes + header + 1;
    unbroken_bytes_ += length;
    buffer_[cleaned_ + length - 1] = '\r';
    return cleaned_ + length;
}

void Scanner::clean_up_to(std::size_t end) {
    const auto clean_end = cleaned_ + clean_in_place({buffer_.data() + cleaned_, end - cleaned_});
    std::memmove(buffer_.data() + clean_end, buffer_.data() + end, filled_ - end);
    filled_ -= end - clean_end;
    cleaned_ = clean_end;
}

void Scanner::read_up_to(std::size_t end) {
    if (opening_.empty()) opening_ = view(0, std::min(cleaned_, opening_bytes));
    const auto history = view(0, searched_);
    const auto text = view(searched_, end);
    const auto first_line = line_;
    const auto earlier_repeats = matcher_.repeats();
    if (flooded_) count_repeats_up_to(end);
    search_up_to(end);
    matcher_.match_progress(history, text, line_);
    flooded_ = 2 * (matcher_.repeats() - earlier_repeats) > line_ - first_line;
}

/// In a flood it is quicker to recognise each line than to search it. Stops where the flood does.
void Scanner::count_repeats_up_to(std::size_t end) {
    for (int credit = 16; credit > 0 && searched_ < end;) {
        const auto length = view(searched_, end).find('\n');
        if (length == std::string_view::npos) return;
        const auto line = view(searched_, searched_ + length);
        blank_failed_tidying(line, text_from(searched_));
        if (count_if_repeat(line)) {
            follow_up(line);
            searched_ += length + 1;
            ++line_;
            ++credit;
        } else {
            search_up_to(searched_ + length + 1);
            --credit;
        }
    }
}

bool Scanner::count_if_repeat(std::string_view line) {
    if (matcher_.count_repeated_line(line, line_)) return true;
    split_records(line, records_);
    return records_.size() == 1 &&
           matcher_.count_repeat(records_[0], surroundings_of(records_[0].text));
}

/// Sees to what a matched line says of the text below it.
void Scanner::follow_up(std::string_view line) {
    // Slurm's line may be glued to a progress bar.
    if (matcher_.take_run_border() && !run_border_)
        run_border_ = Place{offset_of(line) + past_last(line, '\r'), line_};
    const auto start = offset_of(line) + line.size();
    for (int count = matcher_.take_ignored_exceptions(); count > 0; --count)
        blank_traceback_of(line, text_from(start));
}

std::span<char> Scanner::text_from(std::size_t start) {
    return {buffer_.data() + start, cleaned_ - start};
}

Surroundings Scanner::surroundings_of(std::string_view text) const {
    const auto start = offset_of(text);
    const auto stop = start + text.size();
    return {.line = line_,
            .before = view(start - std::min(start, window_bytes), start),
            .after = view(stop, std::min(stop + window_bytes, cleaned_))};
}

void Scanner::search_up_to(std::size_t end) {
    const auto block = view(searched_, end);
    hits_.clear();
    search_(block, hits_);
    std::size_t counted = 0;
    for (auto hit = hits_.begin(); hit != hits_.end();) {
        if (!matcher_.wants(hit->literal)) {
            ++hit;
            continue;
        }
        const auto start = past_last(block.substr(0, hit->offset), '\n');
        const auto stop = std::min(block.find('\n', hit->offset), block.size());
        const auto next =
            std::find_if(hit + 1, hits_.end(), [&](auto later) { return later.offset >= stop; });
        line_ += count_newlines(block.substr(counted, start - counted));
        counted = stop;
        const auto line = block.substr(start, stop - start);
        blank_failed_tidying(line, text_from(searched_ + start));
        match_line(line, {hit, next});
        follow_up(line);
        hit = next;
    }
    line_ += count_newlines(block.substr(counted));
    searched_ = end;
}

void Scanner::match_line(std::string_view line, std::span<const LiteralHit> hits) {
    if (const auto translation = in_english(line, hits, catalogue_)) {
        const auto& [english, original] = *translation;
        matcher_.quote_instead(line_, original);
        std::vector<LiteralHit> own;
        search_(english, own);
        split_records(english, records_);
        return match_records(english.data(), own,
                             [&](const Record&) { return surroundings_of(line); });
    }
    split_records(line, records_);
    match_records(buffer_.data() + searched_, hits,
                  [&](const Record& record) { return surroundings_of(record.text); });
}

/// The offsets of `hits` count from `searched`.
void Scanner::match_records(const char* searched, std::span<const LiteralHit> hits,
                            const auto& surroundings) {
    for (const auto& record : records_) {
        const char* stop = record.text.data() + record.text.size();
        const auto is_later = [&](LiteralHit hit) { return searched + hit.offset >= stop; };
        const auto own = std::ranges::find_if(hits, is_later) - hits.begin();
        if (own > 0) matcher_.match(record, hits.first(own), surroundings(record));
        hits = hits.subspan(own);
    }
}

void Scanner::match_ending() {
    std::vector<LiteralHit> hits;
    if (matcher_.has_translated()) search_(ending(), hits);
    const auto translation = in_english(ending(), hits, catalogue_);
    matcher_.match_ending(translation ? translation->english : ending(), line_, search_);
}

}  // namespace fabscope::diag
