#pragma once

#include <string>
#include <vector>

#include "results/explanation.hpp"

namespace fabscope::diag {

struct LogText {
    /// What evidence gives as its file.
    std::string name;
    std::string text;
};

/// Whether the caller saw the job fail or hang, or has only its logs to go by.
enum class Failure { in_question, seen };

/// Explains one job from its output, by the built-in rules. There is no root cause if the logs show
/// no failure; one that no rule explains is `unknown`. Safe to call from several threads.
Explanation explain_texts(const std::vector<LogText>& logs, Failure failure = Failure::in_question);

struct ExplainRequest {
    /// Files, folders, archives, and "-" for standard input.
    Strings paths;
    /// A site's own rules, added to the built-in ones.
    Strings rule_files;
    /// Slurm's id of the job, where the logs cover several. Empty to go by the files' names.
    std::string job;
    /// 0 for as many as help.
    unsigned threads = 0;
};

/// Explains the job whose logs are at these paths. Input that cannot be read becomes a finding, and
/// the rest is still read. Throws InputError for a bad rule file, or if nothing could be read.
Explanation explain_paths(const ExplainRequest& request);

struct CatalogueEntry {
    std::string id;
    /// "cause", "consequence" or "harmless".
    std::string kind;
    std::string title;
};

/// Every id that the rules know, facts aside, in the order of the rule files.
std::vector<CatalogueEntry> list_catalogue(const Strings& rule_files);

/// Plain texts of which every line that a rule matches holds one.
Strings list_signatures(const Strings& rule_files);

}  // namespace fabscope::diag
