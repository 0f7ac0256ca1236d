#include "tests/diag/log_cases.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/collections.hpp"
#include "base/files.hpp"
#include "base/json.hpp"

namespace fabscope::diag {
namespace {

std::string case_text(const Path& path) { return read_text_file(path, 1 << 20); }

std::set<Path> files_under(const Path& folder) {
    std::set<Path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) files.insert(entry.path());
    }
    return files;
}

LogCase expecting(std::string name, const Json& expected) {
    LogCase log_case{.name = std::move(name),
                     .hosts = expected.value("hosts", Strings{}),
                     .ranks = expected.value("ranks", std::vector<int>{})};
    if (expected.at("root_cause").is_string()) log_case.id = expected["root_cause"];
    if (expected.contains("variant") && expected["variant"].is_string())
        log_case.variant = expected["variant"];
    return log_case;
}

std::vector<LogCase> load_log_cases() {
    const Path top = Path(FABSCOPE_SOURCE_DIR) / "tests/diag/cases";
    std::vector<LogCase> cases;
    for (const auto& file : files_under(top / "reports")) {
        if (file.filename() != "expect.json") continue;
        const auto folder = file.parent_path();
        cases.push_back(expecting(folder.filename(), parse_json(case_text(file))));
        for (const auto& log : files_under(folder / "logs")) {
            cases.back().logs.push_back({log.lexically_relative(folder), case_text(log)});
        }
    }
    const auto answers = parse_json(case_text(top / "lab/expect.json"));
    for (const auto& log : files_under(top / "lab")) {
        if (log.extension() != ".log") continue;
        const std::string name = log.parent_path().filename() / log.stem();
        cases.push_back(
            expecting(name, answers.at(answers.contains(name) ? name : log.stem().string())));
        cases.back().logs.push_back({"job.log", case_text(log)});
    }
    return cases;
}

}  // namespace

const std::vector<LogCase>& log_cases() {
    static const auto cases = load_log_cases();
    return cases;
}

std::string verdict_of(const Explanation& explanation) {
    if (!explanation.root_cause) return "none";
    const Finding& root = *explanation.root_cause;
    return root.id + (root.variant ? '/' + *root.variant : "") +
           (root.hosts.empty() ? "" : " on " + join(root.hosts, ","));
}

const Finding* finding_with(const Explanation& explanation, std::string_view id) {
    return find_where(explanation.findings, [&](const Finding& one) { return one.id == id; });
}

Explanation explained(const std::string& text) { return explain_texts({{"job.log", text}}); }
Finding root_of(const std::string& text) { return explained(text).root_cause.value(); }
std::string verdict_on(const std::string& text) { return verdict_of(explained(text)); }

std::string verdict_on_two_files(const std::string& errors, const std::string& output) {
    return verdict_of(explain_texts({{"j.err", errors}, {"j.out", output}}));
}

std::string steps(int count) {
    std::string text;
    for (int step = 1; step <= count; ++step) text += fmt::format("step {} loss 0.25\n", step);
    return text;
}

std::string cause_of_effect(const Explanation& explanation, std::string_view id) {
    const auto* mark =
        find_where(explanation.consequences, [&](const auto& other) { return other.id == id; });
    return mark == nullptr ? "" : mark->follows;
}

std::string ucx_line(std::string_view process, std::string_view message) {
    return fmt::format("[1700000000.100000] [{}:0]  file.c:12  UCX  {}\n", process, message);
}

}  // namespace fabscope::diag
