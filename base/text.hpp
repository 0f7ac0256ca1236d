#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fabscope {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

inline bool mentions(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// The pieces between any of `separators`, trimmed, without the empty ones.
Strings split(std::string_view text, std::string_view separators);
std::string join(const Strings& parts, std::string_view separator);

/// "a", "a and b", "a, b and c".
std::string in_words(const Strings& parts);

/// "1 host", "2 hosts". Give `plural` where an added "s" is wrong.
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = {});

/// Text from outside made safe for a terminal: control characters and invalid UTF-8 become '?',
/// and tabs and line breaks become spaces.
std::string printable(std::string_view text);

/// Breaks `text` at spaces into lines of at most `width`. A longer word stays whole.
Strings wrap(std::string_view text, std::size_t width);

/// The candidate that `word` is most likely a slip for, if any is near.
std::optional<std::string> closest_word(std::string_view word, const Strings& candidates);

/// `text` as a number, if all of it is one and it fits. An integer may be given a base.
template <class Number, class... Base>
std::optional<Number> to_number(std::string_view text, Base... base) {
    Number value{};
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value, base...);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return value;
}

}  // namespace fabscope
