#include "diag/logs/text/pattern.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <mutex>
#include <optional>
#include <vector>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "diag/logs/text/prefixes.hpp"

namespace fabscope::diag {
namespace {

constexpr std::size_t max_value_bytes = 16384;
constexpr std::string_view nothing_or = R"([^\s\S]|)";

std::size_t shortest_of(const Strings& literals) {
    return literals.empty() ? 0 : std::ranges::min(literals, {}, &std::string::size).size();
}

/// RE2 searches for the bytes that all alternatives begin with as if they were UTF-8, even in
/// Latin-1, and so misses those past ASCII. An alternative that matches nothing leaves none in
/// common.
std::string without_common_prefix(const std::string& expression) {
    const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
    return std::ranges::all_of(expression, is_ascii) ? expression
                                                     : std::string(nothing_or) + expression;
}

/// Lets each `^` that is an anchor skip a line's prefixes.
std::string behind_prefixes(std::string_view expression) {
    static const Pattern token(R"((?s)\A(?:[^\\\[^]+|\\Q.*?(?:\\E|\z)|\\[pP]\{.*?\}|\\.|)"
                               R"(\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\\\]])*\]|.))");
    static const auto start = fmt::format("(?:^{}{}{}{})", quotation_prefix, grep_prefix,
                                          collector_prefix, launcher_prefix);
    std::string widened;
    while (mentions(expression, "^")) {
        const auto part = token.up_to_match(expression);
        widened += part == "^" ? start : part;
        expression.remove_prefix(part.size());
    }
    return widened.append(expression);
}

/// Walks a valid expression. Whatever it does not know to be literal ends the current run of text,
/// so it may miss a literal but never invents one. RE2's own FilteredRE2 would need every rule
/// compiled, and yields short words that most lines of a log hold.
class LiteralFinder {
public:
    explicit LiteralFinder(std::string_view expression) : rest_(expression) {}

    Strings alternatives() {
        Strings all;
        bool each_has_one = true;
        do {
            const auto literals = sequence();
            each_has_one = each_has_one && !literals.empty();
            append(all, literals);
        } while (take("|"));
        return each_has_one ? all : Strings{};
    }

private:
    Strings sequence() {
        Strings best;
        std::string run;
        const auto offer = [&](Strings literals) {
            if (shortest_of(literals) > shortest_of(best)) best = std::move(literals);
        };
        while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
            const bool is_group = take("(");
            const auto inner = is_group ? group() : Strings{};
            const auto letter = is_group ? std::nullopt : character();
            const auto repeat = repetition();
            const bool required = repeat.empty() || repeat.front() == '+';
            if (letter && required) run += *letter;
            if (!letter || !repeat.empty()) offer({std::exchange(run, {})});
            if (required) offer(inner);
        }
        offer({run});
        return best;
    }

    Strings group() {
        if (take("?")) skip(rest_.find_first_of(":>)"));
        if (!take(":")) take(">");
        auto literals = alternatives();
        take(")");
        return literals;
    }

    std::optional<char> character() {
        const char first = rest_.front();
        skip(1);
        if (first == '[') skip_class();
        if (mentions("[.^$", {&first, 1})) return std::nullopt;
        if (first != '\\' || rest_.empty()) return first;
        const char escaped = rest_.front();
        skip(1);
        if (std::isalnum(static_cast<unsigned char>(escaped)) == 0) return escaped;
        if (escaped == 'Q') skip(rest_.find("\\E"));
        if (mentions("xpP01234567", {&escaped, 1})) skip(take("{") ? rest_.find('}') + 1 : code());
        return std::nullopt;
    }

    /// The length of the letters and digits that may belong to an escape such as \x41.
    std::size_t code() const {
        std::size_t length = 0;
        while (length < 2 && length < rest_.size() &&
               std::isalnum(static_cast<unsigned char>(rest_[length])) != 0) {
            ++length;
        }
        return length;
    }

    void skip_class() {
        take("^");
        take("]");
        while (!rest_.empty() && !take("]")) {
            const auto named_end = rest_.starts_with("[:") ? rest_.find(":]") : rest_.npos;
            skip(named_end != rest_.npos ? named_end + 2 : rest_.front() == '\\' ? 2 : 1);
        }
    }

    std::string_view repetition() {
        auto length = rest_.find_first_not_of("*+?");
        if (rest_.starts_with('{')) {
            const auto end = rest_.find_first_not_of("0123456789,", 1);
            if (end != rest_.npos && rest_[end] == '}')
                length = rest_.find_first_not_of('?', end + 1);
        }
        const auto repeat = rest_.substr(0, length);
        skip(length);
        return repeat;
    }

    bool take(std::string_view text) {
        const bool found = rest_.starts_with(text);
        if (found) skip(text.size());
        return found;
    }
    void skip(std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

    std::string_view rest_;
};

}  // namespace

std::string_view Captures::operator[](std::string_view name) const {
    for (std::string_view rest = packed_; !rest.empty();) {
        const auto entry = rest.substr(0, rest.find('\n'));
        if (entry.starts_with(name) && entry[name.size()] == '=')
            return entry.substr(name.size() + 1);
        rest.remove_prefix(entry.size() + 1);
    }
    return {};
}

void Captures::add(std::string_view name, std::string_view value) {
    value = value.substr(0, std::min(value.find('\n'), max_value_bytes));
    if (value.empty() || !(*this)[name].empty()) return;
    packed_.append(name).append(1, '=').append(value).append(1, '\n');
}

struct Pattern::Compiled {
    const RE2& get() {
        std::call_once(once, [this] {
            RE2::Options options(RE2::Latin1);
            options.set_log_errors(false);
            options.set_max_mem(static_cast<std::int64_t>(memory_bytes));
            regex.emplace(without_common_prefix(plain_expression()), options);
        });
        return *regex;
    }

    std::string plain_expression() const {
        return skips_prefixes ? behind_prefixes(expression) : expression;
    }

    std::string expression;
    bool skips_prefixes = false;
    std::size_t memory_bytes = 0;
    std::once_flag once;
    std::optional<RE2> regex;
};

Pattern::Pattern(std::string expression, std::size_t memory_bytes)
    : compiled_(std::make_shared<Compiled>()) {
    compiled_->memory_bytes = memory_bytes;
    compiled_->expression = std::move(expression);
}

Pattern Pattern::of_printed_line(std::string expression) {
    Pattern pattern(std::move(expression));
    pattern.compiled_->skips_prefixes = true;
    return pattern;
}

const std::string& Pattern::expression() const { return compiled_->expression; }

void Pattern::check() const {
    const RE2& regex = compiled_->get();
    if (regex.ok()) return;
    auto error = regex.error();
    if (const auto at = error.find(nothing_or); at != error.npos)
        error.erase(at, nothing_or.size());
    throw InputError(fmt::format("'{}' is not a valid pattern: {}", expression(), error));
}

bool Pattern::found_in(std::string_view text) const {
    return compiled_->get().Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED,
                                  nullptr, 0);
}

bool Pattern::capture(std::string_view text, Captures& captures) const {
    const RE2& regex = compiled_->get();
    const auto& names = regex.CapturingGroupNames();
    if (names.empty()) return found_in(text);
    const int count = names.rbegin()->first + 1;
    std::vector<re2::StringPiece> groups(count);
    if (!regex.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, groups.data(),
                     count)) {
        return false;
    }
    for (const auto& [index, name] : names) {
        captures.add(name, trim({groups[index].data(), groups[index].size()}));
    }
    return true;
}

std::string_view Pattern::up_to_match(std::string_view text) const {
    re2::StringPiece match;
    if (!compiled_->get().Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, &match,
                                1))
        return {};
    return text.substr(0, match.data() + match.size() - text.data());
}

bool Pattern::replace_in(std::string& text, std::string_view rewrite) const {
    return RE2::GlobalReplace(&text, compiled_->get(), {rewrite.data(), rewrite.size()}) > 0;
}

Pattern union_of(const std::vector<Pattern>& patterns) {
    static const Pattern named_group(R"(\(\?P<\w+>)");
    std::string any = R"([^\s\S])";
    for (const auto& pattern : patterns)
        any += fmt::format("|(?:{})", pattern.compiled_->plain_expression());
    named_group.replace_in(any, "(?:");
    // Its states multiply those of its parts.
    return Pattern(std::move(any), 8 * Pattern::usual_memory_bytes);
}

Strings required_literals(std::string_view expression) {
    return LiteralFinder(expression).alternatives();
}

bool ignores_case(std::string_view expression) {
    for (auto at = expression.find("(?"); at != expression.npos;
         at = expression.find("(?", at + 2)) {
        const auto end = expression.find_first_not_of("imsU-", at + 2);
        if (mentions(expression.substr(at, end - at), "i")) return true;
    }
    return false;
}

}  // namespace fabscope::diag
