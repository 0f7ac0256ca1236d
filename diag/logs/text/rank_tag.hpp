#pragma once

// What launchers and frameworks put before a rank's output.

#include <string>
#include <string_view>

namespace fabscope::diag {

struct RankTag {
    /// Empty unless a tag gives it beyond doubt.
    std::string number;
    /// Whether only srun gives it, which may have started a launcher of several ranks.
    bool is_a_task = false;
};

RankTag printing_rank(std::string_view line);

/// Whether any of the lines shows by itself that grep -n numbered it.
bool has_greps_number(std::string_view lines);

/// Whether grep -n numbered the line, as the lines beside it show. Its number before an indented
/// line reads like a tag of srun's.
bool is_numbered_by_grep(std::string_view line, std::string_view before, std::string_view after);

bool has_rank_tag(std::string_view line);

/// The numbers in all of its tags, which tell one printer from another. Empty if it has no tag.
std::string rank_label_of(std::string_view line);

/// Hydra and Open MPI tag each piece in which a rank writes a line, so that `printf` on an
/// unbuffered stream gives "[0] T[0] ime = [0] 5". Keeps only the first tag of each line.
std::string without_inner_tags(std::string_view text);

}  // namespace fabscope::diag
