#pragma once

// What a copy or a launcher puts before each line, as parts of RE2 expressions. Each also matches
// nothing.

#include <string_view>

namespace fabscope::diag {

/// A mail's quotation marks, and the indentation that makes a block of code in Markdown.
inline constexpr std::string_view quotation_prefix = R"((?:> ?)*(?:    )?)";

/// The number of grep -n, with the file's name or without. It is tried last, since a date begins
/// like it.
inline constexpr std::string_view grep_prefix =
    R"((?:(?:[\w./+-]+:)?\d+:|(?:[\w./+-]+\.\w+-)?\d+-)??)";

/// A host's name from pdsh or a service's from Docker Compose, and the time from a CI server or
/// `ts`.
inline constexpr std::string_view collector_prefix =
    R"((?:[a-z][\w.-]*\d: |[\w.-]+[-_]\d+ +\| )?(?:\[?(?:\d{4}-\d\d-\d\d[T ]|[A-Z][a-z][a-z] [ \d]\d )?)"
    R"(\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[-+]\d\d:?\d\d)?\]? )?)";

/// A rank's tag from Open MPI, Hydra or srun, and then PyTorch's.
inline constexpr std::string_view launcher_prefix =
    R"((?:\[[\w@.-]+,\d+\]<std(?:out|err)>: ?|\[\d+\] | *\d+: )?(?:\[rank\d+\]: )?)";

}  // namespace fabscope::diag
