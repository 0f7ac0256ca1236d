#include "diag/logs/input/task_results.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "diag/logs/text/cleaning.hpp"
#include "diag/logs/text/pattern.hpp"

namespace fabscope::diag {
namespace {

/// Takes the member `key` out of the line, and returns its text. One that is cut or damaged stays.
std::string take_member(std::string& line, std::string_view key) {
    static const Pattern name(R"(^"\w+": ?)");
    static const Pattern quoted(R"(^"(?:[^"\\]|\\.)*")");
    const auto start = line.find(key);
    if (start == line.npos) return "";
    const auto member = std::string_view(line).substr(start);
    const auto name_length = name.up_to_match(member).size();
    const auto value = quoted.up_to_match(member.substr(name_length));
    if (value.empty()) return "";
    try {
        auto text = parse_json(value).get<std::string>();
        const auto end = line.find_first_not_of(", ", start + name_length + value.size());
        line.erase(start, std::min(end, line.size()) - start);
        text.resize(clean_in_place(text));
        return text;
    } catch (const InputError&) {
        return "";
    }
}

}  // namespace

bool unfold_task_results(NumberedText& copy) {
    // A program's own records have such members too, beside a level and a rank that they need.
    static const Pattern heading(
        R"((?:(?:ok|changed|fatal|failed): \[[^\]]+\]|\S \| [A-Z]{6,}).* => \{)");
    // Ansible repeats each text as a list, at -vvv with a line for each element.
    static const Pattern repeat(R"("std(?:out|err)_lines": ?\[(?:"(?:[^"\\]|\\.)*",? ?)*\],? ?)");
    static const Pattern start_of_repeat(R"(^ *"std(?:out|err)_lines": \[$)");
    static const Pattern element(R"(^ *"(?:[^"\\]|\\.)*",? ?$)");
    if (!mentions(copy.text, R"("stdout":)") && !mentions(copy.text, R"("stderr":)")) return false;
    NumberedText unfolded;
    bool has_unfolded = false;
    bool is_in_result = false;
    bool is_in_repeat = false;
    auto source_line = copy.source_lines.begin();
    for (const auto line : lines_in(copy.text)) {
        const auto number = *source_line++;
        const bool is_heading = heading.found_in(line);
        if (!is_heading && !is_in_result) {
            unfolded.add_line(line, number);
            continue;
        }
        is_in_result = is_heading ? line.ends_with('{') : !line.starts_with('}');
        is_in_repeat = is_in_repeat ? element.found_in(line) : start_of_repeat.found_in(line);
        if (is_in_repeat) continue;
        std::string rest(line);
        // Errors come last, as they would in one stream.
        for (const auto* key : {R"("stdout":)", R"("stderr":)"}) {
            const auto text = take_member(rest, key);
            for (const auto printed : lines_in(text)) unfolded.add_line(printed, number);
        }
        if (rest.size() < line.size()) {
            has_unfolded = true;
            repeat.replace_in(rest, "");
        }
        unfolded.add_line(rest, number);
    }
    if (has_unfolded) copy = std::move(unfolded);
    return has_unfolded;
}

}  // namespace fabscope::diag
