#include "diag/logs/input/labels.hpp"

#include <algorithm>

#include "diag/logs/input/numbered_text.hpp"
#include "diag/logs/text/pattern.hpp"
#include "diag/logs/text/record.hpp"

namespace fabscope::diag {
namespace {

std::string_view label_of(std::string_view line) {
    static const Pattern label(R"(^(?:[\w./+-]+\.(?:log|txt|(?:std)?(?:out|err)|[oe]\d+|OU|ER):|)"
                               R"(\[pod/[\w./-]+\] |[^\t]+\t[^\t]+\t\d{4}-))");
    auto found = label.up_to_match(line);
    if (found.ends_with('-')) found = found.substr(0, found.rfind('\t') + 1);
    // A plog's path names its host.
    return is_cann_log(found) ? "" : found;
}

}  // namespace

bool remove_common_label(std::string& text) {
    // Prose may stand above and below.
    const auto middle = std::string_view(text).substr(text.rfind('\n', text.size() / 2) + 1);
    const auto label = label_of(middle.substr(0, middle.find('\n')));
    if (label.empty()) return false;
    const auto lines = lines_in(text);
    const auto has_it = [&](std::string_view line) { return line.starts_with(label); };
    const auto has_another = [&](auto line) { return !has_it(line) && !label_of(line).empty(); };
    // A program that names itself or its input goes on with a space or a position.
    static const Pattern own_text(R"(^(?:\d+:)?[^\s\d]|^\d{4}-)");
    const auto is_no_message = [&](std::string_view line) {
        return has_it(line) && own_text.found_in(line.substr(label.size()));
    };
    // Among several, the label says whose line the evidence is.
    if (2 * std::ranges::count_if(lines, has_it) <= std::ssize(lines) ||
        std::ranges::none_of(lines, is_no_message) || std::ranges::any_of(lines, has_another)) {
        return false;
    }
    std::string bare;
    for (const auto line : lines) bare.append(line.substr(has_it(line) ? label.size() : 0)) += '\n';
    text = std::move(bare);
    return true;
}

}  // namespace fabscope::diag
