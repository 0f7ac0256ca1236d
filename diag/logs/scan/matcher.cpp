#include "diag/logs/scan/matcher.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "base/collections.hpp"
#include "diag/logs/scan/aside.hpp"
#include "diag/logs/scan/ignored_exception.hpp"
#include "diag/logs/scan/last_output.hpp"
#include "diag/logs/text/cleaning.hpp"
#include "diag/logs/text/lines.hpp"
#include "diag/logs/text/rank_tag.hpp"

namespace fabscope::diag {
namespace {

constexpr std::size_t max_held_bytes = 2 << 20;
constexpr std::size_t max_quoted_bytes = 500;
constexpr int max_lines_around = 24;

void count_again(const Sighting& seen, double seconds, std::uint64_t line) {
    ++seen.count;
    seen.last_line = line;
    seen.last_seconds = std::max(seen.last_seconds, seconds);
}

/// A record as evidence. Of a long one, the part that holds the rule's own words is kept.
std::string excerpt(std::string_view text, const Pattern& pattern) {
    text = trim(text);
    if (text.size() <= max_quoted_bytes) return std::string(text);
    for (const auto& literal : required_literals(pattern.expression())) {
        const auto at = text.find(literal);
        if (at == text.npos || at + literal.size() <= max_quoted_bytes) continue;
        text.remove_prefix(std::min(at, text.find(' ', at - std::min(at, max_quoted_bytes / 2))));
        break;
    }
    return std::string(text.substr(0, max_quoted_bytes));
}

/// Returns how many bytes of whole lines led to the capture, or npos.
std::size_t capture_after(const Pattern& pattern, std::string_view text, Captures& captures) {
    std::size_t start = 0;
    for (int lines = 0; lines < max_lines_around && start < text.size(); ++lines) {
        const auto end = std::min(text.find('\n', start), text.size());
        if (pattern.capture(text.substr(start, end - start), captures))
            return end < text.size() ? end + 1 : text.npos;
        start = end + 1;
    }
    return text.npos;
}

void capture_before(const Pattern& pattern, std::string_view text, Captures& captures) {
    for (int lines = 0; lines < max_lines_around && !text.empty(); ++lines) {
        const auto start = text.rfind('\n') + 1;
        if (pattern.capture(text.substr(start), captures)) return;
        text = text.substr(0, start == 0 ? 0 : start - 1);
    }
}

void add_rank_tag(std::string_view line, const Surroundings& around, Captures& captures) {
    if (!captures["rank"].empty() || !captures[task_capture].empty()) return;
    // Its lines carry the tag of the host's first task, unless they are from one about to start.
    if (mentions(line, "slurmstepd") && !mentions(line, "execve()")) return;
    const auto tag = printing_rank(line);
    if (tag.is_a_task && is_numbered_by_grep(line, around.before, around.after)) return;
    captures.add("rank", tag.number);
    if (tag.is_a_task) captures.add(task_capture, tag.number);
}

}  // namespace

Matcher::Matcher(const Catalogue& catalogue, Sink sink, JobIds wanted)
    : catalogue_(catalogue),
      sink_(std::move(sink)),
      spent_(catalogue.signatures().size()),
      progress_(catalogue),
      first_work_(catalogue),
      accounts_(std::move(wanted)) {}

void Matcher::begin_file(LogFile file) {
    file_ = std::make_shared<const std::string>(std::move(file.name));
    file_host_ = std::move(file.host);
    file_kind_ = file.kind;
    source_lines_ = std::move(file.source_lines);
    begin_run(0);
}

void Matcher::begin_rerun(std::uint64_t lines_above) {
    tally_ = Tally();
    flush();
    spent_.assign(spent_.size(), false);
    begin_run(lines_above);
}

void Matcher::begin_run(std::uint64_t lines_above) {
    lines_above_ = lines_above;
    file_has_errors_ = run_was_flushed_ = false;
    originals_.clear();
    accounts_.begin_file(*file_, file_kind_);
    progress_.begin_file();
    first_work_.begin_file();
}

void Matcher::quote_instead(std::uint64_t line, std::string_view original) {
    // As many as may be among a log's last words.
    constexpr std::size_t max_originals = 64;
    // The system's message comes last.
    originals_[line] =
        original.substr(original.size() - std::min(original.size(), max_quoted_bytes));
    if (originals_.size() > max_originals) originals_.erase(originals_.begin());
}

void Matcher::flush() {
    known_.clear();
    known_bytes_ = 0;
    if (tally_.sightings().empty()) return;
    sink_(tally_);
    run_was_flushed_ = true;
}

bool Matcher::count_repeated_line(std::string_view line, std::uint64_t number) {
    const auto seconds = key_.guess(line);
    if (!seconds) return false;
    const auto entry = known_.find(key_.text());
    if (entry == known_.end()) return false;
    for (const auto& match : entry->second) {
        if (!match.only_counts(*seconds, "")) return false;
    }
    for (const auto& match : entry->second) {
        count_again(*match.sighting, *seconds, number);
        note(*match.rule, number);
    }
    ++repeats_;
    return true;
}

bool Matcher::count_repeat(const Record& record, const Surroundings& around) {
    if (tally_.bytes() + known_bytes_ > max_held_bytes) flush();
    key_.assign(record);
    const auto entry = known_.find(key_.text());
    if (entry == known_.end()) return false;
    for (auto& match : entry->second) count(match, record, around);
    ++repeats_;
    return true;
}

void Matcher::match(const Record& record, std::span<const LiteralHit> hits,
                    const Surroundings& around) {
    if (accounts_.can_skip(record.text) || count_repeat(record, around)) return;
    auto& matches = known_[key_.text()] = matches_in(record, hits, around.line);
    known_bytes_ += key_.text().size() + sizeof(decltype(known_)::value_type) + 2 * sizeof(Match);
    for (auto& match : matches) count(match, record, around);
}

void Matcher::match_progress(std::string_view history, std::string_view text,
                             std::uint64_t last_line) {
    // CANN's own threads log on after the program's has failed.
    if (is_cann_log(*file_)) return first_work_.stop();
    progress_.read(history, text, last_line);
    first_work_.read(text);
}

std::uint64_t Matcher::source_line(std::uint64_t line) const {
    line += lines_above_;
    return line > 0 && line <= source_lines_.size() ? source_lines_[line - 1] : line;
}

Evidence Matcher::quote(std::string_view text, std::uint64_t line) const {
    return {readable(trim(text).substr(0, max_quoted_bytes)), readable(*file_), source_line(line)};
}

Sighting Matcher::fact_at(const Rule* rule, std::uint64_t line) const {
    return {.rule = rule,
            .file_kind = file_kind_,
            .file = file_,
            .line = line,
            .last_line = line,
            .quoted_line = source_line(line)};
}

void Matcher::add_work(std::uint64_t last_line) {
    const auto& marks = progress_.marks();
    if (marks.show_work()) {
        auto work = fact_at(marks.rule(), last_line);
        if (marks.are_steps()) work.captures.add(steps_capture, "yes");
        tally_.add(std::move(work));
    }
    if (progress_.follows_start_up()) {
        auto start = fact_at(marks.rule(), last_line);
        start.captures.add(start_up_capture, "yes");
        tally_.add(std::move(start));
    }
    if (const auto error_line = first_work_.end_of_set_up()) {
        auto work = fact_at(first_work_.rule(), *error_line);
        work.captures.add(first_work_capture, "yes");
        if (first_work_.is_only_a_start()) work.captures.add(few_steps_capture, "yes");
        if (!first_work_.exceeds_a_buffer()) work.captures.add(buffered_capture, "yes");
        tally_.add(std::move(work));
    }
}

void Matcher::add_closing_words(const Ending& ending) {
    const auto closing = find_closing_words(ending.own_lines, ending.text, catalogue_);
    if (!closing) return;
    auto end = fact_at(closing->rule, ending.last_line - closing->lines_from_end);
    end.line = ending.last_line - closing->work_from_end;
    end.text = closing->text.substr(0, max_quoted_bytes);
    end.captures = closing->captures;
    tally_.add(std::move(end));
}

void Matcher::add_last_line(const Ending& ending) {
    constexpr std::size_t max_repeats = 4;
    const auto ends = possible_ends_of(ending.own_lines);
    for (const auto* rule : catalogue_.last_line_rules()) {
        const auto* end = find_where(
            ends, [&](auto lines) { return pattern_in(lines.back(), *rule) != nullptr; });
        if (end == nullptr) continue;
        const auto lines = *end;
        for (const auto line : lines.last(std::min(lines.size(), max_repeats))) {
            if (const auto* pattern = pattern_in(line, *rule))
                count_at_end({rule, pattern, line, lines_after(line, ending.text)},
                             ending.last_line);
        }
    }
}

bool Matcher::add_output(const Ending& ending) {
    const auto output = find_last_output(ending.own_lines, ending.text, catalogue_);
    if (!output) return false;
    auto lines = fact_at(output->rule, ending.last_line - output->lines_from_end);
    if (output->shows_a_run) lines.captures.add(run_capture, "yes");
    tally_.add(std::move(lines));
    return output->shows_a_run;
}

std::optional<LastResult> Matcher::add_results(const Ending& ending) {
    const auto& [text, lines, last_line] = ending;
    const auto result = find_last_result(lines, text, catalogue_);
    for (const auto& work : {result, find_last_series(lines, text, catalogue_)}) {
        if (!work) continue;
        auto run = fact_at(work->rule, last_line - work->lines_from_end);
        run.line = work->command_from_end ? last_line - *work->command_from_end : 0;
        run.text = work->text.substr(0, max_quoted_bytes);
        tally_.add(std::move(run));
    }
    return result;
}

void Matcher::match_ending(std::string_view tagged_ending, std::uint64_t last_line,
                           const LiteralSearch& search) {
    // Each line of these logs has a level, which says more than its wording.
    if (is_cann_log(*file_) || accounts_.is_in_daemon_log()) return;
    const auto text = without_inner_tags(tagged_ending);
    const Ending ending{text, lines_above_signature(text), last_line};
    add_work(last_line);
    add_closing_words(ending);
    add_last_line(ending);
    // A quiet file's work can only clear other files' errors, and one rank's does that for all.
    const bool is_quiet =
        !file_has_errors_ && !find_last_words(text, catalogue_, search, std::nullopt);
    if (is_quiet && first_quiet_work_ && *first_quiet_work_ < *file_) return;
    const bool shows_a_run = add_output(ending);
    const auto result = add_results(ending);
    if (is_quiet) {
        if (shows_a_run && result && file_kind_ == FileKind::job_log) first_quiet_work_ = file_;
        return;
    }
    if (const auto words = find_last_words(text, catalogue_, search, result))
        count_at_end(*words, last_line);
}

void Matcher::count_at_end(const EndingLine& words, std::uint64_t last_line) {
    std::vector<Record> records;
    split_records(words.line, records);
    const auto* found =
        find_where(records, [&](const Record& one) { return words.pattern->found_in(one.text); });
    const Record& record = found == nullptr ? records.front() : *found;
    Match match{.rule = words.rule, .pattern = words.pattern};
    if (words.rule->last_line)
        match.captures = captures_in(record.text, *words.pattern, *words.rule);
    count(match, record, {.line = last_line - words.lines_from_end});
}

std::vector<Matcher::Match> Matcher::matches_in(const Record& record,
                                                std::span<const LiteralHit> hits,
                                                std::uint64_t line) {
    std::vector<Catalogue::Signature> signatures;
    for (const auto& hit : hits) {
        if (wants(hit.literal)) add_once(signatures, catalogue_.signatures()[hit.literal]);
    }
    // Of the rules with one id, the last to be defined is the most particular, and takes the line.
    // Within a rule the first pattern does.
    std::ranges::sort(signatures, [](const auto& one, const auto& other) {
        return std::tie(other.rule, one.pattern) < std::tie(one.rule, other.pattern);
    });
    const auto is_found = [&](const Pattern& pattern) { return pattern.found_in(record.text); };
    const auto is_listed = [&](const Rule& rule) {
        const auto account = accounts_.read(record.text, line);
        return account && (!account->is_of_a_step || rule.tier == Tier::reason);
    };
    std::vector<Match> matches;
    for (const auto& signature : signatures) {
        const Rule* rule = signature.rule;
        const auto takes_line = [&](const Match& match) {
            return match.rule == rule || (match.rule->id == rule->id && match.rule->needs.empty());
        };
        Captures captures;
        if (std::ranges::any_of(matches, takes_line) ||
            !signature.pattern->capture(record.text, captures) ||
            std::ranges::any_of(rule->unless, is_found) || (rule->listed && !is_listed(*rule)) ||
            (rule->suggests && only_mentions(record.text, *signature.pattern))) {
            continue;
        }
        for (const auto& detail : rule->details) detail.capture(record.text, captures);
        if (fits_its_numbers(*rule, captures))
            matches.push_back({rule, signature.pattern, std::move(captures)});
    }
    const auto hiding = [](const Match& match) { return match.rule->hides; };
    if (std::ranges::any_of(matches, hiding)) std::erase_if(matches, std::not_fn(hiding));
    const auto is_unknown = [](const Match& match) { return match.rule->id == unknown_id; };
    const auto is_known = [&](const Match& match) {
        // A rule whose needs turn out unmet must not make the error vanish.
        return !is_unknown(match) && match.rule->tier != Tier::fact && match.rule->needs.empty();
    };
    if (std::ranges::any_of(matches, is_known)) std::erase_if(matches, is_unknown);
    // A line that is known to do no harm holds no clue.
    const auto is_mild = [](const Match& match) {
        return match.rule->tier == Tier::harmless || match.rule->tier == Tier::warning ||
               match.rule->tolerated;
    };
    if (std::ranges::any_of(matches, is_mild))
        std::erase_if(matches, [](const Match& match) { return match.rule->suggests != nullptr; });
    return matches;
}

void Matcher::note(const Rule& rule, std::uint64_t line) {
    file_has_errors_ |= rule.tier <= Tier::consequence || rule.id == traceback_id;
    progress_.note(rule, line);
    first_work_.note(rule, line);
    if (rule.tier == Tier::harmless && rule.id == ignored_exception_id) ++ignored_exceptions_;
    if (rule.tier == Tier::fact && rule.id == run_border_id)
        met_run_border_ = file_kind_ == FileKind::job_log && !accounts_.is_in_daemon_log();
}

void Matcher::count(Match& match, const Record& record, const Surroundings& around) {
    const Header& header = record.header;
    note(*match.rule, around.line);
    if (match.only_counts(header.seconds, around.after))
        return count_again(*match.sighting, header.seconds, around.line);
    const Rule& rule = *match.rule;
    const auto original = originals_.find(around.line);
    const auto quoted = original == originals_.end() ? record.text : original->second;
    Sighting sighting{.rule = &rule,
                      .pid = header.pid,
                      .file_kind = file_kind_,
                      .captures = match.captures,
                      .file = file_,
                      .text = excerpt(quoted, *match.pattern),
                      .clock = header.clock,
                      .seconds = header.seconds,
                      .last_seconds = header.seconds,
                      .line = around.line,
                      .last_line = around.line,
                      .quoted_line = source_line(around.line)};
    for (const auto& pattern : rule.before)
        capture_before(pattern, around.before, sighting.captures);
    std::size_t bytes_after = 0;
    for (const auto& pattern : rule.after) {
        bytes_after =
            std::max(bytes_after, capture_after(pattern, around.after, sighting.captures));
    }
    if ((rule.tier < Tier::consequence || rule.suggests) && header.clock != Clock::cann_local)
        add_rank_tag(record.text, around, sighting.captures);
    const bool is_heading = rule.id == account_heading_id;
    if (is_heading) accounts_.read_heading(record.text, around.line);
    const bool may_be_listed = rule.listed || rule.at_end || file_kind_ == FileKind::system_log;
    const auto account = may_be_listed ? accounts_.read(record.text, around.line)
                                       : accounts_.read_daemons(record.text);
    if (account) {
        sighting.captures.add(listed_job_capture, account->job);
        sighting.captures.add(plain_job_capture, account->plain_job);
    }
    const auto named = sighting.captures["host"];
    sighting.host = named.empty() ? printing_host(record) : short_host(named);
    if (sighting.host.empty() && header.clock == Clock::cann_local) sighting.host = file_host_;
    if (sighting.pid == 0)
        sighting.pid = to_number<std::uint32_t>(sighting.captures["pid"]).value_or(0);

    const Sighting& kept = tally_.add(std::move(sighting));
    // The lines around a repeat may name another host, so a rule that reads them looks again,
    // unless they are the same lines.
    const bool reads_above = !rule.before.empty() || rule.listed || is_heading;
    if (header.pid != 0 || (!reads_above && bytes_after <= max_quoted_bytes)) {
        match.sighting = &kept;
        known_bytes_ -= match.lines_after.size();
        match.lines_after = around.after.substr(0, header.pid != 0 ? 0 : bytes_after);
        known_bytes_ += match.lines_after.size();
    }
    // These may yet be left out, and the job's own line is then needed.
    if (!rule.once || account || file_kind_ != FileKind::job_log) return;
    for (std::size_t literal = 0; literal < spent_.size(); ++literal) {
        if (catalogue_.signatures()[literal].rule == &rule) spent_[literal] = true;
    }
}

}  // namespace fabscope::diag
