#pragma once

// Python prints a whole traceback for an exception in a destructor or at exit, and then goes on.

#include <span>
#include <string_view>

namespace fabscope::diag {

/// The harmless rule for the line that announces one.
inline constexpr std::string_view ignored_exception_id = "ignored-exception";

/// Overwrites with spaces the traceback that an announcement has in the lines that follow it. What
/// other ranks print among them stays.
void blank_traceback_of(std::string_view announcement, std::span<char> following);

}  // namespace fabscope::diag
