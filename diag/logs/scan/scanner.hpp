#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "diag/logs/input/stream.hpp"
#include "diag/logs/scan/matcher.hpp"

namespace fabscope::diag {

/// A longer line is read in pieces.
inline constexpr std::size_t max_line_bytes = std::size_t{1} << 20;
/// After this much with no line break, a file is taken not to be a log.
inline constexpr std::uint64_t max_unbroken_bytes = std::uint64_t{256} << 20;

/// Where a later run of the job begins in a file.
struct RerunPlace {
    /// The scheduler's line between it and the run before.
    Evidence border;
    std::uint64_t line = 0;
};

struct ScanResult {
    std::uint64_t bytes = 0;
    /// The first line that was read in pieces, or 0.
    std::uint64_t long_line = 0;
    /// Why the end was not reached. Empty if it was.
    std::string failure;
    /// All above this run was left out.
    std::optional<RerunPlace> last_run;
    /// A yet later one, perhaps, that was read together with what is above it.
    std::optional<RerunPlace> possible_run;
};

/// Reads text a block at a time, and hands the matcher the few records that hold a rule's words.
/// One serves one thread.
class Scanner {
public:
    Scanner(const Catalogue& catalogue, LiteralSearch search, Matcher::Sink sink,
            JobIds wanted = {});

    ScanResult scan(const Stream& text, LogFile file);

private:
    struct Place {
        std::size_t offset;
        std::uint64_t line;
    };

    bool skip_to_rerun(ScanResult& result);
    void drop_up_to(std::size_t start);
    std::string_view ending() const;
    bool fill(const Stream& text, ScanResult& result);
    std::size_t end_of_whole_lines(ScanResult& result);
    void clean_up_to(std::size_t end);
    void read_up_to(std::size_t end);
    void count_repeats_up_to(std::size_t end);
    bool count_if_repeat(std::string_view line);
    void search_up_to(std::size_t end);
    Surroundings surroundings_of(std::string_view text) const;
    void follow_up(std::string_view line);
    std::span<char> text_from(std::size_t start);
    void match_line(std::string_view line, std::span<const LiteralHit> hits);
    void match_records(const char* searched, std::span<const LiteralHit> hits,
                       const auto& surroundings);
    void match_ending();
    std::size_t offset_of(std::string_view text) const { return text.data() - buffer_.data(); }
    std::string_view view(std::size_t from, std::size_t to) const {
        return {buffer_.data() + from, to - from};
    }

    const Catalogue& catalogue_;
    LiteralSearch search_;
    Matcher matcher_;
    std::vector<LiteralHit> hits_;
    std::vector<Record> records_;

    // The buffer holds: searched text kept to look back on | cleaned lines | raw bytes.
    std::vector<char> buffer_;
    std::size_t searched_ = 0;
    std::size_t cleaned_ = 0;
    std::size_t filled_ = 0;
    /// Counted from the start of the run, which has `lines_above_` before it in the file.
    std::uint64_t line_ = 1;
    std::uint64_t lines_above_ = 0;
    /// The first run's, which later ones are compared with.
    std::string opening_;
    /// A line below which a later run is yet to be looked for.
    std::optional<Place> run_border_;
    std::string named_job_;
    std::uint64_t unbroken_bytes_ = 0;
    /// Whether most lines of the last block were repeats of an error.
    bool flooded_ = false;
};

}  // namespace fabscope::diag
