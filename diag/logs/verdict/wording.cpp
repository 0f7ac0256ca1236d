#include "diag/logs/verdict/wording.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/shell.hpp"
#include "diag/logs/scan/account.hpp"
#include "diag/logs/text/cleaning.hpp"
#include "diag/logs/text/job_ids.hpp"

namespace fabscope::diag {
namespace {

constexpr std::size_t max_evidence_lines = 6;
constexpr std::size_t max_worded_value_bytes = 600;

char capital(char letter) {
    return static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
}

struct Filled {
    std::string text;
    std::size_t placeholders = 0;
    bool complete = true;
};

Filled fill_placeholders(std::string_view wording, const Lookup& lookup) {
    Filled filled;
    for (auto open = wording.find('{'); open != wording.npos; open = wording.find('{')) {
        const auto close = wording.find('}', open);
        if (close == wording.npos) break;
        const auto inside = wording.substr(open + 1, close - open - 1);
        const auto name = inside.substr(0, inside.find('|'));
        auto value = lookup(name);
        ++filled.placeholders;
        if (value.empty() && name != inside) {
            value = inside.substr(name.size() + 1);
        } else if (value.empty()) {
            filled.complete = false;
            std::ranges::transform(name, std::back_inserter(value), capital);
        }
        filled.text.append(wording.substr(0, open)).append(value);
        wording.remove_prefix(close + 1);
    }
    filled.text += wording;
    return filled;
}

/// The hosts that a rerun needs: both ends of the trouble, or if the logs name only one, a blank.
std::string hosts_to_sweep(const Finding& finding) {
    constexpr std::size_t enough_hosts = 4;
    auto hosts = finding.hosts;
    append(hosts, finding.witnesses);
    hosts.resize(std::min(hosts.size(), enough_hosts));
    if (hosts.size() == 1) hosts.emplace_back("PEER");
    return join(hosts, ",");
}

std::string captured_in(const Sightings& sightings, std::string_view name) {
    for (const auto* sighting : sightings) {
        if (const auto value = sighting->captures[name]; !value.empty()) return std::string(value);
    }
    return "";
}

/// The job that Slurm names in the quoted lines or their files' names. Empty if it names several.
std::string job_id_of(const Sightings& lines) {
    static const Pattern by_slurm(
        R"((?:\*\*\* (?:JOB|STEP) |StepId=|in step |step for job )(?P<id>\d+))");
    std::set<std::string> ids;
    for (const auto* line : lines) {
        Captures found;
        found.add("id", line->captures[listed_job_capture]);
        found.add("id", job_of_output(*line->file));
        by_slurm.capture(line->text, found);
        ids.emplace(found["id"]);
    }
    ids.erase("");
    return ids.size() == 1 ? *ids.begin() : "";
}

struct NextSteps {
    std::string_view fix;
    std::string_view check;
};

/// Built-in advice replaces only a cause's usual words, since a table with its own knows its lines.
NextSteps next_steps_of(const Rule& rule, const Diagnosis& diagnosis, const Catalogue& catalogue) {
    NextSteps steps{rule.fix, rule.check};
    const Rule* usual = catalogue.find(rule.id);
    if (usual == nullptr || diagnosis.sightings.empty()) return steps;
    const Sighting& first = *diagnosis.sightings.front();
    for (const auto* advice : catalogue.advice()) {
        // A box states its reason lines below its first, where the rule has captured it.
        const auto suits = [&](std::string_view text) {
            return pattern_in(text, *advice) != nullptr;
        };
        if (!contains(advice->advises, rule.id) ||
            !(suits(first.text) || suits(first.captures["reason"])))
            continue;
        if (!advice->fix.empty() && (advice->is_a_sites || rule.fix == usual->fix))
            steps.fix = advice->fix;
        if (!advice->check.empty() && (advice->is_a_sites || rule.check == usual->check))
            steps.check = advice->check;
    }
    return steps;
}

std::string value_of(std::string_view name, const Diagnosis& diagnosis, const Finding& finding,
                     const Job& job) {
    if (const auto value = diagnosis.values.find(name); value != diagnosis.values.end())
        return value->second;
    if (name == "hosts") return fold_hostlist(finding.hosts);
    if (name == "host") return finding.hosts.empty() ? "" : finding.hosts.front();
    if (name == "witnesses") return fold_hostlist(finding.witnesses);
    if (name == "sweep_hosts") return hosts_to_sweep(finding);
    if (name == "ranks") return ranks_in_words(diagnosis.ranks);
    auto captured = captured_in(diagnosis.sightings, name);
    if (!captured.empty()) return captured;
    if (name == "job") return job_id_of(diagnosis.sightings);
    // A setting that was given two values may have been overridden, and neither is known to hold.
    std::set<std::string> values;
    for (const auto* setting : job.with_id("job-setting")) values.emplace(setting->captures[name]);
    values.erase("");
    return values.size() == 1 ? *values.begin() : "";
}

/// The analyser's lines, then each host's first line of each wording, numbers aside.
std::vector<Evidence> chosen_evidence(const Diagnosis& diagnosis) {
    Sightings chosen;
    const auto choose = [&](const Sighting* line) {
        const auto is_same = [&](const Sighting* other) { return other->text == line->text; };
        if (chosen.size() < max_evidence_lines && std::ranges::none_of(chosen, is_same))
            chosen.push_back(line);
    };
    std::ranges::for_each(diagnosis.proof, choose);
    std::set<std::string> shapes;
    for (const auto* line : diagnosis.sightings) {
        std::string shape = line->host;
        std::ranges::copy_if(line->text, std::back_inserter(shape),
                             [](char byte) { return byte > 'f'; });
        if (chosen.size() < max_evidence_lines && shapes.insert(shape).second) choose(line);
    }
    std::vector<Evidence> evidence;
    for (const auto* line : chosen) evidence.push_back(evidence_of(*line));
    return evidence;
}

}  // namespace

std::string fill_in(std::string_view wording, const Lookup& lookup) {
    std::string text;
    for (auto open = wording.find('['); open != wording.npos; open = wording.find('[')) {
        const auto close = wording.find(']', open);
        if (close == wording.npos) break;
        text += fill_placeholders(wording.substr(0, open), lookup).text;
        const auto part = fill_placeholders(wording.substr(open + 1, close - open - 1), lookup);
        if (part.complete) text += part.placeholders == 0 ? '[' + part.text + ']' : part.text;
        wording.remove_prefix(close + 1);
    }
    return std::string(trim(text + fill_placeholders(wording, lookup).text));
}

Finding to_finding(const Diagnosis& diagnosis, const Job& job, const Catalogue& catalogue) {
    const Rule* worded =
        diagnosis.variant.empty() ? nullptr : catalogue.find(diagnosis.rule->id, diagnosis.variant);
    const Rule& rule = worded == nullptr ? *diagnosis.rule : *worded;
    Finding finding{
        .id = rule.id,
        .variant = diagnosis.variant.empty() ? rule.variant : diagnosis.variant,
        .confidence = diagnosis.inferred ? Confidence::likely : diagnosis.rule->confidence,
        .hosts = diagnosis.suspects.names(),
        .witnesses = diagnosis.witnesses.names(diagnosis.suspects),
        .ranks = {diagnosis.ranks.begin(), diagnosis.ranks.end()},
        .evidence = chosen_evidence(diagnosis),
    };
    for (auto* hosts : {&finding.hosts, &finding.witnesses}) {
        for (auto& host : *hosts) host = readable(host);
    }
    const auto in_prose = [&](std::string_view name) {
        const auto value = value_of(name, diagnosis, finding, job);
        return readable(value.substr(0, max_worded_value_bytes)) +
               (value.size() > max_worded_value_bytes ? "..." : "");
    };
    const auto in_shell = [&](std::string_view name) {
        const auto value = value_of(name, diagnosis, finding, job);
        // Quoting would not stop a command from reading a leading dash as an option.
        const bool usable =
            !value.empty() && !value.starts_with('-') && value.size() <= max_worded_value_bytes;
        return usable ? shell_quote(readable(value)) : "";
    };
    finding.summary = fill_in(rule.summary, in_prose);
    // A quoted message may bring its own full stop.
    if (finding.summary.ends_with("..") && !finding.summary.ends_with("..."))
        finding.summary.pop_back();
    if (rule.summary.starts_with("{ranks") || rule.summary.starts_with("{process")) {
        finding.summary[0] = capital(finding.summary[0]);
    }
    const auto [fix, check] = next_steps_of(rule, diagnosis, catalogue);
    finding.fix = fill_in(fix, in_prose);
    finding.check = fill_in(check, in_shell);
    return finding;
}

}  // namespace fabscope::diag
