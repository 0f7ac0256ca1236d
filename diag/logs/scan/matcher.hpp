#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "diag/logs/catalogue/catalogue.hpp"
#include "diag/logs/scan/account.hpp"
#include "diag/logs/scan/first_work.hpp"
#include "diag/logs/scan/last_output.hpp"
#include "diag/logs/scan/last_words.hpp"
#include "diag/logs/scan/progress.hpp"
#include "diag/logs/scan/repeat_key.hpp"
#include "diag/logs/scan/tally.hpp"

namespace fabscope::diag {

struct LogFile {
    std::string name;
    /// That of the records that name none.
    std::string host;
    FileKind kind = FileKind::job_log;
    /// For each line that is read, its number in the file. Empty if they are the same.
    std::vector<std::uint32_t> source_lines;
    /// The job that the user named, whose run no other's may replace. Else empty.
    std::string named_job;
};

/// Where a record stands in its log.
struct Surroundings {
    std::uint64_t line = 0;
    std::string_view before;
    std::string_view after;
};

/// Turns records into sightings. One serves one thread.
class Matcher {
public:
    /// Takes the sightings so far, leaving the tally empty.
    using Sink = std::function<void(Tally&)>;

    /// `wanted` are the jobs to tell apart however many an account lists.
    Matcher(const Catalogue& catalogue, Sink sink, JobIds wanted);

    void begin_file(LogFile file);
    /// False once the file had so many messages that some were handed on.
    bool can_forget() const { return !run_was_flushed_; }
    /// Forgets the file so far. Lines are then counted from 1 again, below `lines_above` others.
    void begin_rerun(std::uint64_t lines_above);
    /// A line's number in the file as it was given.
    std::uint64_t source_line(std::uint64_t line) const;
    Evidence quote(std::string_view text, std::uint64_t line) const;
    /// The records of this line are a translation, and its own words are the evidence.
    void quote_instead(std::uint64_t line, std::string_view original);
    bool has_translated() const { return !originals_.empty(); }
    /// Whether a literal can still lead to something new.
    bool wants(std::uint32_t literal) const { return !spent_[literal]; }
    void match(const Record& record, std::span<const LiteralHit> hits, const Surroundings& around);
    /// Takes each piece of a file after its records, with the line that it ends on.
    void match_progress(std::string_view history, std::string_view text, std::uint64_t last_line);
    /// Tries the rules that hold only for the whole lines that a file ends with.
    void match_ending(std::string_view tagged_ending, std::uint64_t last_line,
                      const LiteralSearch& search);
    /// Counts a record that repeats an earlier one but for its time and pointers. Else returns
    /// false.
    bool count_repeat(const Record& record, const Surroundings& around);
    /// The same for a line that has not been parsed. It may miss a repeat.
    bool count_repeated_line(std::string_view line, std::uint64_t number);
    /// How many records so far were repeats.
    std::uint64_t repeats() const { return repeats_; }
    /// How many ignored exceptions were announced since the last call.
    int take_ignored_exceptions() { return std::exchange(ignored_exceptions_, 0); }
    /// Whether a line since the last call may part two runs of the job.
    bool take_run_border() { return std::exchange(met_run_border_, false); }
    void flush();

private:
    struct Match {
        const Rule* rule;
        const Pattern* pattern;
        Captures captures;
        /// Where repeats are counted, once there is such a place.
        const Sighting* sighting = nullptr;
        /// What that sighting read below its line. A repeat is one only above the same text.
        std::string lines_after;

        /// An earlier time would make a repeat the line to quote.
        bool only_counts(double seconds, std::string_view after) const {
            return sighting != nullptr && seconds >= sighting->seconds &&
                   after.starts_with(lines_after);
        }
    };

    struct Ending {
        std::string_view text;
        /// Above any signature.
        std::vector<std::string_view> own_lines;
        std::uint64_t last_line;
    };

    std::vector<Match> matches_in(const Record& record, std::span<const LiteralHit> hits,
                                  std::uint64_t line);
    void note(const Rule& rule, std::uint64_t line);
    void begin_run(std::uint64_t lines_above);
    Sighting fact_at(const Rule* rule, std::uint64_t line) const;
    void add_work(std::uint64_t last_line);
    void add_closing_words(const Ending& ending);
    void add_last_line(const Ending& ending);
    /// Returns whether it is a program's.
    bool add_output(const Ending& ending);
    /// Returns the last.
    std::optional<LastResult> add_results(const Ending& ending);
    void count_at_end(const EndingLine& words, std::uint64_t last_line);
    void count(Match& match, const Record& record, const Surroundings& around);

    const Catalogue& catalogue_;
    Sink sink_;
    Tally tally_;
    std::shared_ptr<const std::string> file_;
    std::string file_host_;
    FileKind file_kind_ = FileKind::job_log;
    std::vector<std::uint32_t> source_lines_;
    std::uint64_t lines_above_ = 0;
    bool file_has_errors_ = false;
    bool run_was_flushed_ = false;
    /// The first file by name with no error, a program's output and a result. It is the one quoted.
    std::shared_ptr<const std::string> first_quiet_work_;
    /// The last lines that were translated, by number.
    std::map<std::uint64_t, std::string> originals_;
    std::vector<bool> spent_;
    /// By a record's text without its time and pointers, so that a flood runs no pattern twice.
    std::unordered_map<std::string, std::vector<Match>, RepeatKey::Hash> known_;
    std::size_t known_bytes_ = 0;
    RepeatKey key_;
    Progress progress_;
    FirstWork first_work_;
    AccountReader accounts_;
    std::uint64_t repeats_ = 0;
    int ignored_exceptions_ = 0;
    bool met_run_border_ = false;
};

}  // namespace fabscope::diag
