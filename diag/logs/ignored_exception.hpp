#pragma once

// Python prints a whole traceback for an exception in a destructor or at exit, and then goes on.

#include <span>
#include <string_view>

namespace fabscope::diag {

/// The harmless rule for the line that announces one.
inline constexpr std::string_view ignored_exception_id = "ignored-exception";

/// Overwrites with spaces the first traceback in the lines that follow an announcement. What other
/// ranks print among its lines stays.
void blank_first_traceback(std::span<char> following);

}  // namespace fabscope::diag
