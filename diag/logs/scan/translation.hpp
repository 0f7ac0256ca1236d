#pragma once

// The shell and the C library speak the user's language. Their messages are put back into English,
// so that no rule needs to know another.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "diag/logs/catalogue/catalogue.hpp"

namespace fabscope::diag {

struct Translation {
    /// The whole text, with the same line breaks.
    std::string english;
    /// The last line that was changed, as it was.
    std::string_view original;
};

/// Nothing if the text holds no message that a `[[translation]]` knows. `hits` are those of the
/// prefilter in it. A line that a site's own rule matches stays as that rule expects it.
std::optional<Translation> in_english(std::string_view text, std::span<const LiteralHit> hits,
                                      const Catalogue& catalogue);

}  // namespace fabscope::diag
