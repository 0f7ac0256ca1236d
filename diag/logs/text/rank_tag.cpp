#include "diag/logs/text/rank_tag.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "diag/logs/text/cleaning.hpp"
#include "diag/logs/text/pattern.hpp"
#include "diag/logs/text/prefixes.hpp"

namespace fabscope::diag {
namespace {

/// For a tag that begins a line of the job's own file, and follows the prefixes of a copy.
Pattern first_in_line(std::string_view tag) {
    return Pattern(fmt::format("^{}{}{}{}", quotation_prefix, grep_prefix, collector_prefix, tag));
}

/// In order of trust. Each captures a `rank` or a `task`, or a `number` where a pid or the line
/// number of grep -n may look the same. A `tag` or `spaced_tag` is repeated before each piece of a
/// line.
const auto& tag_shapes() {
    static const std::array shapes{
        // PyTorch.
        Pattern(R"(\[rank(?P<rank>\d+)\]:)"),
        Pattern(R"(\[rank(?P<number>\d+)\](?:[^:]|$))"),
        // Open MPI's --tag-output.
        Pattern(R"((?P<tag>(?:\[[\w@.-]+)?,(?P<rank>\d+)\]<std(?:err|out)>:))"),
        // srun -l. Behind a time, such a number is more often a pid or CTest's.
        Pattern(fmt::format(R"(^{}(?:\d+:)? *(?:(?P<task>\d+): \S|(?P<number>\d+): ))",
                            quotation_prefix)),
        // Hydra's -prepend-rank, and the usual -prepend-pattern.
        first_in_line(R"((?P<spaced_tag>\[(?P<number>\d+)\]) )"),
        first_in_line(R"((?P<tag>\[[\w.-]+:(?P<number>\d{1,4})\]))"),
    };
    return shapes;
}

Captures tags_in(std::string_view line) {
    Captures captures;
    // One search settles most lines, which have none.
    if (!has_rank_tag(line)) return captures;
    for (const auto& shape : tag_shapes()) shape.capture(line, captures);
    return captures;
}

std::string repeated_tag_of(std::string_view line) {
    // Each such tag holds a bracket, and every file's last lines pass through here.
    if (line.find(']', line.find(']') + 1) == line.npos) return "";
    const auto tags = tags_in(line);
    const auto spaced = tags["spaced_tag"];
    return spaced.empty() ? std::string(tags["tag"]) : std::string(spaced) + ' ';
}

}  // namespace

RankTag printing_rank(std::string_view line) {
    static const Pattern mpich(R"(\(rank (?P<rank>\d+) in comm 0\))");
    static const Pattern cray(R"(\bRank (?P<rank>\d+) \[\w{3} \w{3} [ \d]\d )");
    // grep's number and srun's tag together look the same.
    static const Pattern hour_and_minute(R"(^[> ]*\d+:[0-5]\d: )");
    auto captures = tags_in(line);
    mpich.capture(line, captures);
    cray.capture(line, captures);
    const bool is_a_task = captures["rank"].empty();
    if (is_a_task && hour_and_minute.found_in(line)) return {};
    return {std::string(captures[is_a_task ? "task" : "rank"]), is_a_task};
}

bool has_greps_number(std::string_view lines) {
    // srun always follows its tag with a space, and a time has a digit there.
    static const Pattern number(fmt::format(R"((?m)^{}\d+:[^\s\d])", quotation_prefix));
    return number.found_in(lines);
}

bool is_numbered_by_grep(std::string_view line, std::string_view before, std::string_view after) {
    const auto quotation = line.substr(0, line.find_first_not_of("> "));
    line.remove_prefix(quotation.size());
    const auto number = to_number<std::uint64_t>(line.substr(0, line.find(": ")));
    if (!number) return false;
    // The first of several lines may be cut.
    if (count_newlines(before) > 1) before.remove_prefix(before.find('\n'));
    const auto lines = fmt::format("\n{}\n{}", before, after);
    return has_greps_number(lines) ||
           mentions(lines, fmt::format("\n{}{}-", quotation, *number - 1)) ||
           mentions(lines, fmt::format("\n{}{}-", quotation, *number + 1));
}

bool has_rank_tag(std::string_view line) {
    static const Pattern any_shape = union_of({tag_shapes().begin(), tag_shapes().end()});
    return any_shape.found_in(line);
}

std::string rank_label_of(std::string_view line) {
    std::string label;
    if (!has_rank_tag(line)) return label;
    // One task of srun may be torchrun, with ranks of its own.
    for (const auto& shape : tag_shapes()) {
        Captures tag;
        if (!shape.capture(line, tag)) continue;
        label.append(tag["rank"]).append(tag["task"]).append(tag["number"]).append(" ");
    }
    return label;
}

std::string without_inner_tags(std::string_view text) {
    std::string joined;
    while (!text.empty()) {
        auto line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
        text.remove_prefix(line.size());
        if (const auto tag = repeated_tag_of(line); !tag.empty()) {
            const auto past_first = line.find(tag) + tag.size();
            joined += line.substr(0, past_first);
            line.remove_prefix(past_first);
            for (auto at = line.find(tag); at != line.npos; at = line.find(tag)) {
                joined += line.substr(0, at);
                line.remove_prefix(at + tag.size());
            }
        }
        joined += line;
    }
    return joined;
}

}  // namespace fabscope::diag
