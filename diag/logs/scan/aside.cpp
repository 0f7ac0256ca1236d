#include "diag/logs/scan/aside.hpp"

namespace fabscope::diag {

bool only_mentions(std::string_view line, const Pattern& words) {
    static const Pattern aside(
        // A record below the level of an error, or of a printer that goes on.
        R"((?i:\bwarn|\w+warning\b|\b(?:ignor(?:ed|ing)|skipping|retrying|fall(?:ing)? ?back)\b)|)"
        R"((?i:\[(?:info|debug|note)\]|\bnote: |\bcontinuing\b|\bswitching to\b|\boptional\b|, (?:trying|using) )|警告|)"
        R"((?i:(?:using|on) (?:the )?CPU\b|: +(?:0|no|none|false)\s*$)|)"
        R"(\b(?:INFO|DEBUG|DIAG|TRACE)\b|(?:^|[\s\[])[IW]\d{3,4} \d\d:|\d: [IW] \S+:\d+\]|)"
        // An item in a list of what may be wrong.
        R"(^\s*(?:[-*]|\(?\d[.)]) [A-Za-z]|)"
        // Source code.
        R"((?:^|[:\]>|] )\s*(?:raise|if|elif|except|assert|return|print|echo|grep|export)\b|#SBATCH|)"
        // A script's commands, and the shell's start.
        R"(\b(?:cp|mv|rm|rmdir|ln|ls|df|du|stat|find|touch|tee|tar|rsync|scp|curl|wget|xauth): |)"
        R"(\b(?:mkdir|hostname|flock|sacct|squeue|wandb): |NVIDIA-SMI has failed|)"
        R"(rc: line \d|profile\S*: line \d)");
    static const Pattern advice(
        R"((?i)\b(?:if|whether|unless|in case|to (?:avoid|prevent)|(?-i:may)|might|could be|maybe|)"
        R"(perhaps|possibl[ey]|such as|for example|make sure|ensure|check (?:for|that|the|your)),? )");
    // Advice may also follow a plain statement.
    return aside.found_in(line) || advice.found_in(words.up_to_match(line));
}

}  // namespace fabscope::diag
