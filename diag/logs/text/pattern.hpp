#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace fabscope::diag {

/// The named values that patterns captured. Packed into one string, since a cluster's logs leave
/// a hundred thousand of these in memory.
class Captures {
public:
    /// Empty if there is no such value.
    std::string_view operator[](std::string_view name) const;
    /// Keeps the first value given for a name, and ignores an empty one.
    void add(std::string_view name, std::string_view value);
    const std::string& packed() const { return packed_; }

private:
    std::string packed_;
};

/// An RE2 expression over bytes. It is compiled at first use: a log calls on few of the rules, and
/// compiling them all would take longer than reading it.
class Pattern {
public:
    /// Bounds the program and its cache of states. A cache that fills is emptied and built again.
    static constexpr std::size_t usual_memory_bytes = 1 << 20;

    explicit Pattern(std::string expression, std::size_t memory_bytes = usual_memory_bytes);
    /// Its `^` is where the printed line begins, and so also matches behind those of prefixes.hpp.
    static Pattern of_printed_line(std::string expression);

    /// As it was written.
    const std::string& expression() const;
    /// Throws InputError if the expression is not valid.
    void check() const;
    bool found_in(std::string_view text) const;
    /// Like `found_in`, and adds the named groups to `captures`.
    bool capture(std::string_view text, Captures& captures) const;
    /// `text` up to the end of the first match. Empty if there is none.
    std::string_view up_to_match(std::string_view text) const;
    /// Replaces every match by `rewrite`, in which \1 is the first group. Returns whether any was.
    bool replace_in(std::string& text, std::string_view rewrite) const;

private:
    friend Pattern union_of(const std::vector<Pattern>& patterns);

    struct Compiled;
    std::shared_ptr<Compiled> compiled_;
};

/// Matches where any of `patterns` does, in one pass over a text. With none, it matches nowhere.
Pattern union_of(const std::vector<Pattern>& patterns);

/// Literal texts of which every match of `expression` holds at least one, chosen to be as long as
/// possible. Empty if there is no such set.
Strings required_literals(std::string_view expression);

/// Whether any part of `expression` ignores case.
bool ignores_case(std::string_view expression);

}  // namespace fabscope::diag
