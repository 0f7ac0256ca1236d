// The format of the rules, and their examples.

#include "diag/logs/catalogue/rules.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "diag/logs/site_rules.hpp"
#include "diag/logs/verdict/wording.hpp"
#include "tests/diag/log_cases.hpp"
#include "tests/support/temp_folder.hpp"

namespace fabscope::diag {
namespace {

std::string rule_error(const std::string& toml) {
    const testing::TempFolder folder;
    try {
        catalogue_with({folder.write("site.toml", toml)});
    } catch (const InputError& error) {
        return std::string(error.what()).substr(folder.path().string().size() + 1);
    }
    return "";
}

TEST(Rules, EachMatchesItsExamplesAndNamesOnlyKnownIds) {
    for (const auto& rule : Catalogue::built_in().rules()) {
        EXPECT_NO_THROW(check_rule(rule, Catalogue::built_in()));
        if (rule.id == translation_id) continue;
        EXPECT_EQ(rule.examples.empty(), rule.match.empty()) << rule.source;
    }
}

TEST(Rules, NameTheLineOfAMistake) {
    const std::string start = "\n[[cause]]\nid = 'x'\nsummary = 'y'\n";
    using ::testing::StartsWith;
    EXPECT_EQ(rule_error(start + "match = ['licen[cs]e']"), "");
    EXPECT_EQ(rule_error(start + "matches = ['abc']"),
              "site.toml:2: 'matches' is not a key of a rule; did you mean 'match'?");
    EXPECT_THAT(rule_error(start + "match = ['abc(']"),
                StartsWith("site.toml:2: 'abc(' is not a valid pattern"));
    EXPECT_THAT(rule_error(start + "match = ['abc|.*']"),
                StartsWith("site.toml:2: 'abc|.*' needs 3 characters"));
    EXPECT_THAT(rule_error(start + "match = 'abc'\nexplains = ['nothing']"),
                StartsWith("site.toml:2: no rule has the id 'nothing'"));
    EXPECT_THAT(rule_error(start + "match = 'abc'\nexamples = ['abd']"),
                StartsWith("site.toml:2: the rule does not match its example"));
    EXPECT_THAT(rule_error(start + "match = ["), StartsWith("site.toml:5: "));
}

TEST(Rules, MayShareAListWithinAFile) {
    const std::string start = "[lists]\nwords = ['abc', 'def']\n[[fact]]\nid = 'x'\n";
    EXPECT_EQ(rule_error(start + "match = [{ list = 'words' }, 'ghi']\nexamples = ['def', 'ghi']"),
              "");
    EXPECT_EQ(rule_error(start + "match = { list = 'wrods' }"),
              "site.toml:3: [lists] has no list 'wrods'");
}

TEST(Rules, OfASiteMayMatchWordsThatHaveATranslation) {
    EXPECT_EQ(rule_error("[[fact]]\nid = 'x'\nmatch = 'Lizenz : Keine Berechtigung'\n"
                         "examples = ['Lizenz : Keine Berechtigung']"),
              "");
}

TEST(Rules, AnAnchorIsWhereThePrintedLineBegins) {
    const auto holds = [](const char* expression, const char* line) {
        return Pattern::of_printed_line(expression).found_in(line);
    };
    EXPECT_TRUE(holds("^Killed$", "> 7:2025-03-04T05:06:07.1Z [1,3]<stderr>:Killed"));
    EXPECT_FALSE(holds("^Killed$", "srun: error: n1: task 0: Killed"));
    // No other caret is one.
    EXPECT_TRUE(holds(R"(^a\^[^b][]^][[:alpha:]^]\Q^\E\p{^Greek}$)", "> a^c^^^d"));
}

TEST(Rules, ASitesAnchorIsTheLinesOwnStart) {
    const std::string fact = "[[fact]]\nid = 'x'\nmatch = '^abc'\n";
    EXPECT_EQ(rule_error(fact + "examples = 'abc'"), "");
    EXPECT_NE(rule_error(fact + "examples = 'n12: abc'"), "");
}

TEST(Rules, MayCompareTwoCaptures) {
    const std::string fact = R"([[fact]]
        id = 'x'
        match = 'wants (?P<asked>\d+) of (?P<free>\d*)'
        greater = ['asked', 'free']
        examples = )";
    EXPECT_EQ(rule_error(fact + "'wants 10 of 9'"), "");
    EXPECT_NE(rule_error(fact + "'wants 9 of 9'"), "");
    EXPECT_NE(rule_error(fact + "'wants 9 of '"), "");
}

TEST(Rules, MayHaveAlternativesThatBeginWithTheSameNonAsciiBytes) {
    EXPECT_EQ(rule_error("[[fact]]\nid = 'x'\nmatch = '许可证过期|许可证无效'\n"
                         "examples = ['a 许可证过期', 'b 许可证无效']"),
              "");
}

TEST(Rules, ASitesWaitsAndCluesGiveTheirCauses) {
    const testing::TempFolder folder;
    const auto rules =
        folder.write("site.toml",
                     "[[cause]]\nid = 'x'\nlast_line = true\nmatch = 'waiting for a seat'\n"
                     "details = 'on (?P<server>\\w+)'\nsummary = 'No seat on {server}.'\n"
                     "[[clue]]\nid = 'job-rejected'\nmatch = 'no credit'\n");
    const auto summary_for = [&](const std::string& log) {
        const auto root = explain_paths({{folder.write("job.log", log)}, {rules}}).root_cause;
        return root ? root->summary : "none";
    };
    EXPECT_EQ(summary_for("waiting for a seat on lic1\n"), "No seat on lic1.");
    EXPECT_EQ(summary_for("waiting for a seat on lic1\ngot one\n"), "none");
    EXPECT_EQ(summary_for("ERROR: no credit\n"), "The scheduler refused the job's request.");
}

TEST(Rules, AClueTakesAKnownCause) {
    using ::testing::HasSubstr;
    const auto clue_for = [](const std::string& id) {
        return "[[clue]]\nid = '" + id + "'\nmatch = 'abc'\n";
    };
    EXPECT_EQ(rule_error(clue_for("fd-limit")), "");
    for (const std::string id : {"nothing", "unknown", "job-ended"})
        EXPECT_THAT(rule_error(clue_for(id)), HasSubstr("a clue needs the id of a known cause"));
    EXPECT_THAT(rule_error(clue_for("fd-limit") + "tier = 'guess'"),
                HasSubstr("reason or symptom"));
}

TEST(Rules, AdviceTakesAKnownCauseAndSomeWords) {
    const std::string start = "[[advice]]\nmatch = 'abc'\n";
    using ::testing::HasSubstr;
    EXPECT_EQ(rule_error(start + "id = ['fd-limit', 'time-limit']\ncheck = 'true'"), "");
    EXPECT_THAT(rule_error(start + "id = 'fd-limit'"), HasSubstr("a fix or a check"));
    EXPECT_THAT(rule_error(start + "id = 'nothing'\nfix = 'x'"), HasSubstr("no rule has the id"));
    EXPECT_THAT(rule_error(start + "id = 'fd-limit'\nfix = 'x'\nexamples = 'abd'"),
                HasSubstr("its example"));
}

TEST(Rules, AFactThatCountsOnceMayHaveSeveralExamples) {
    const std::string fact = "[[fact]]\nid = 'x'\nonce = true\nmatch = 'abc'\n";
    EXPECT_EQ(rule_error(fact + "examples = ['abc 1', 'abc 2']"), "");
    EXPECT_NE(rule_error(fact + "examples = ['abc 1', 'abd 2']"), "");
}

TEST(Rules, YieldOnlyLiteralsThatEveryMatchHolds) {
    EXPECT_EQ(required_literals(R"(ab+cdefg?h \(x\))"), Strings{"h (x)"});
    EXPECT_EQ(required_literals(R"(x(?:alpha|beta)y(?P<n>optional)?)"), (Strings{"alpha", "beta"}));
    EXPECT_EQ(required_literals(R"([]|)long]abc\x41BCDE{0,2})"), Strings{"abc"});
    EXPECT_EQ(required_literals(R"((?i)word|\d+)"), Strings{});
    EXPECT_TRUE(ignores_case("a(?i:b)"));
    EXPECT_FALSE(ignores_case("(?P<pid>i)"));
}

TEST(Rules, LeaveOutWordingThatHasNoValue) {
    const auto lookup = [](std::string_view name) {
        return std::string(name == "host" ? "n1" : "");
    };
    EXPECT_EQ(fill_in("On {host}[ at {port}][, {host}] {rank|any} {file} [sic]", lookup),
              "On n1, n1 any FILE [sic]");
}

}  // namespace
}  // namespace fabscope::diag
