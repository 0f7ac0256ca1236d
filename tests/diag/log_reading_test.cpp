// Logs as people really have them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "diag/logs/reading.hpp"
#include "diag/logs/text/cleaning.hpp"
#include "diag/logs/verdict/verdict.hpp"
#include "tests/diag/log_cases.hpp"
#include "tests/diag/log_changes.hpp"

namespace fabscope::diag {
namespace {

TEST(LogForms, PrefixesChangeNoVerdict) {
    expect_same_verdicts_by_line(
        [](const auto& line, int number) { return fmt::format("{}:{}\n", number, line); });
    expect_same_verdicts_by_line([](const auto& line, int number) {
        return fmt::format("out/job.err:{}:{}\n", number, line);
    });
    expect_same_verdicts_by_line([](const auto& line, int) { return "  3: " + line + '\n'; });
    expect_same_verdicts_by_line(
        [](const auto& line, int) { return "[1,3]<stderr>:" + line + '\n'; });
    expect_same_verdicts_by_line(
        [](const auto& line, int) { return "2025-03-04T05:06:07.1234567Z " + line + '\n'; });
    expect_same_verdicts_by_line([](const auto& line, int) { return "> > " + line + '\n'; });
}

TEST(LogForms, PrefixesChangeNoVerdictOnAnyRulesExample) {
    for (const auto& rule : Catalogue::built_in().rules()) {
        for (const auto& example : rule.tier == Tier::fact ? Strings{} : rule.examples) {
            const auto id_behind = [&](std::string_view prefix) {
                const auto root = explained(with_each_line(example, [&](const auto& line, int) {
                                      return fmt::format("{}{}\n", prefix, line);
                                  })).root_cause;
                return root ? root->id : "none";
            };
            const auto clean = id_behind("");
            for (const auto* prefix :
                 {"> > ", "    ", "123:", "out/job.err:123:", "node1: ", "worker-1  | ",
                  "  3: ", "[3] ", "[1,3]<stderr>:", "2025-03-04T05:06:07.1234567Z ",
                  "[2025-03-04T05:06:07.123Z] ", "Mar  4 05:06:07 "})
                EXPECT_EQ(id_behind(prefix), clean) << prefix << example;
        }
    }
}

TEST(LogForms, EncodingsAndTerminalCodesChangeNoVerdict) {
    using namespace std::string_literals;
    expect_same_verdicts(
        [](const auto& text) { return "\xef\xbb\xbf" + replacing(text, '\n', "\r\n"); });
    expect_same_verdicts([](const auto& text) { return replacing(text, '\n', "\r"); });
    expect_same_verdicts([](const auto& text) { return replacing(text, ' ', "\u00a0"); });
    expect_same_verdicts(
        [](const auto& text) { return replacing(text, 'e', "\033[01;31me\033[m\033[K"); });
    expect_same_verdicts([](const auto& text) { return replacing(text, '\n', "\n\0\0\0"s); });
    expect_same_verdicts([](const auto& text) {
        return "\xc7\xf3\xd6\xfa\xa3\xba\n" + text + "\nAny idea why it fails? Thanks.\n";
    });
    expect_same_verdicts([](const auto& text) {
        std::string wide = "\xff\xfe\x0a\x4e";
        for (const char byte : text) wide += {byte, '\0'};
        return wide;
    });
}

TEST(LogForms, CleaningFindsEachOddityAtAnyOffsetAmongOtherScripts) {
    const std::vector<std::pair<std::string, std::string>> changes{
        {"\u00a0", " "}, {"\u2007", " "}, {"\u202f", " "},  {"\u3000", " "}, {"\u200b", ""},
        {"\ufeff", ""},  {"\u2018", "'"}, {"\u201d", "\""}, {"\u2011", "-"}, {"\r\n", "\n"},
        {"\r", "\r"},    {"\a", ""},      {"a\xa0", "a "},  {"\033[1m", ""}, {"\u2014", "\u2014"}};
    std::string others;
    for (int count = 0; count < 9; ++count) others += "\u2588\u4e2d\u6587\u00e9";
    for (const auto& [from, to] : changes) {
        for (std::size_t offset = 0; offset < 70; ++offset) {
            const auto around = [&](const std::string& middle) {
                return fmt::format("{}{}{}{}", std::string(offset, 'x'), others, middle, others);
            };
            auto text = around(from);
            text.resize(clean_in_place(text));
            EXPECT_EQ(text, around(to)) << offset;
        }
    }
}

TEST(LogForms, LinesGluedAtAHeaderChangeNoVerdict) {
    expect_same_verdicts_by_line([](const auto& line, int) {
        const bool has_header =
            line.starts_with("[1") || line.starts_with("[ERROR]") || line.starts_with("[INFO]");
        return has_header ? line : '\n' + line;
    });
}

TEST(LogForms, SeededNoiseAndFileOrderChangeNoVerdict) {
    const Strings noise{
        "step 1200  residual 3.1e-05",
        "",
        "writing checkpoint 7 to /scratch/run",
        "迭代 12 完成",
        "[1700000000.000001] [zz9:77   :0]  parser.c:1 UCX  WARN  unused env variable: UCX_X",
        "L2 error: 0.0013",
        std::string(900, '=')};
    for (const unsigned seed : {1U, 2U, 3U}) {
        std::mt19937 random(seed);
        for (const auto& log_case : log_cases()) {
            auto logs = log_case.logs;
            for (auto& log : logs) {
                log.text = with_each_line(log.text, [&](const auto& line, int) {
                    return line + '\n' +
                           (random() % 3 == 0 ? noise[random() % noise.size()] + '\n' : "");
                });
            }
            logs.push_back({"logs/other.txt", join(noise, "\n")});
            std::ranges::shuffle(logs, random);
            EXPECT_EQ(verdict_of(explain_texts(logs)), verdict_of(explain_texts(log_case.logs)))
                << log_case.name << ", seed " << seed;
        }
    }
}

TEST(LogForms, EveryPrefilterAndAnyFileOrderGiveTheSameFindings) {
    const auto& catalogue = Catalogue::built_in();
    const auto& prefilter = catalogue.prefilter();
    for (const auto& log_case : log_cases()) {
        for (const auto& search : {prefilter.portable_search(), prefilter.deferred_search()}) {
            Reading reading;
            std::mutex guard;
            LogReader reader(catalogue, search, reading, guard);
            std::for_each(log_case.logs.rbegin(), log_case.logs.rend(), [&](const auto& log) {
                reader.read(stream_of_text(log.text), log.name, log.name);
            });
            EXPECT_EQ(judge(reading.tally, catalogue).findings,
                      explain_texts(log_case.logs).findings)
                << log_case.name;
        }
    }
}

TEST(LogForms, ABoxIsReadWholeWhereverABlockEnds) {
    const std::string box =
        "A request was made to bind to that would result in binding more\r\n\r\n   Node: elk1\r\n";
    for (const std::size_t edge : {124 << 10, 128 << 10}) {
        for (std::size_t lines = (edge - 100) / 8; lines < edge / 8 + 2; ++lines) {
            const auto filler = replacing(std::string(lines, '.'), '.', "filler.\n");
            const auto explanation =
                explain_texts({{"job.log", fmt::format("{0}{1}{0}", filler, box)}});
            ASSERT_EQ(verdict_of(explanation), "binding-failed on elk1");
            ASSERT_EQ(explanation.root_cause->evidence.at(0).line, lines + 1);
        }
    }
}

TEST(LogForms, AFloodIsCountedExactlyAndHidesNothing) {
    std::string text;
    for (int line = 1; line <= 9000; ++line) {
        text += line == 7000 ? "[n3:10001] pipe failed: Too many open files\n"
                             : fmt::format(
                                   "[1700000000.{0:06}] [n{1}:7 :0] ud_ep.c:1 Fatal: UD endpoint "
                                   "0x7f{0:06x}: unhandled timeout error\n",
                                   line, line % 2);
    }
    const auto explanation = explain_texts({{"job.log", text}});
    EXPECT_EQ(verdict_of(explanation), "fd-limit on n3");
    EXPECT_EQ(explanation.root_cause->evidence.at(0).line, 7000);
    EXPECT_EQ(explanation.consequences.at(0).lines, 8999);
    EXPECT_EQ(explanation.findings.at(1).hosts, (Strings{"n0", "n1"}));
}

TEST(LogForms, ALineThatOnlyLooksLikeTheFloodIsStillRead) {
    const auto line = [](std::string_view time, std::string_view pointer) {
        return fmt::format("[{}] [n1:7 :0] ud_ep.c:1 UD endpoint 0x{}: unhandled timeout error\n",
                           time, pointer);
    };
    std::string flood;
    for (int count = 0; count < 4000; ++count) flood += line("1700000005.000000", "7f0000001234");
    const auto after = [&](const std::string& odd) {
        return explain_texts({{"job.log", flood + odd + flood}});
    };
    EXPECT_EQ(after(line("1700000001.000000", "7f0000005678")).root_cause->evidence.at(0).line,
              4001);
    EXPECT_EQ(verdict_of(after(line("1700000005.000000", "7 OOMKilled "))),
              "out-of-memory-kill on n1");
    EXPECT_EQ(after(line("17 OOMKilled 0000", "7f0000001234")).root_cause->id,
              "out-of-memory-kill");
}

TEST(LogForms, ALongLineIsNamedAndStillRead) {
    const auto explanation = explain_texts(
        {{"job.log", "first\n" + std::string(3 << 20, 'x') + " bash: orted: command not found"}});
    EXPECT_EQ(verdict_of(explanation), "launcher-unreachable");
    EXPECT_THAT(explanation.root_cause->evidence.at(0).text,
                ::testing::HasSubstr("orted: command not found"));
    EXPECT_EQ(explanation.findings.back().evidence.at(0).text,
              "line 2 is longer than the limit of 1 MiB");
}

TEST(LogForms, EvidenceIsUtf8WithNoControlCharacters) {
    EXPECT_EQ(readable("\xb4\xed\xce\xf3 ok"), "错误 ok");
    EXPECT_EQ(readable("错误\x7f\xc2\x9b"), "错误???");
    const auto root =
        explain_texts({{"a\033b", "ERROR: \033]0;title\a\033[2Jbad\b\a"}}).root_cause.value();
    EXPECT_EQ(root.evidence.at(0), (Evidence{"ERROR: bad", "a?b", 1}));
}

TEST(LogForms, HostsComeFromTheFoldersAboveAPlog) {
    EXPECT_EQ(host_of_cann_path("job/worker-0/process_log/debug/plog/plog-1_2.log"), "worker-0");
    EXPECT_EQ(host_of_cann_path("n1/home/alice/ascend/log/run/device-0/device-1_2.log"), "n1");
    EXPECT_EQ(host_of_cann_path("log/debug/plog/plog-1_2.log"), "");
    EXPECT_EQ(host_of_cann_path("n1/2025-03-04/debug/plog/plog-1_2.log"), "n1");
    EXPECT_EQ(host_of_cann_path("20250304_101500/debug/plog/plog-1_2.log"), "");
    EXPECT_EQ(host_of_cann_path("saved/plog-1_2.log"), "");
}

TEST(Tally, StaysWithinItsBudgetAndStillSeesALateCause) {
    const auto& catalogue = Catalogue::built_in();
    constexpr std::size_t budget = 20'000;
    Reading reading{.tally = Tally(budget)};
    std::mutex guard;
    std::string text;
    for (int pid = 10000; pid < 12000; ++pid)
        text += fmt::format("[n1:{}] PML ucx cannot be selected\n", pid);
    text += "[n2:10001] pipe failed: Too many open files\n";
    LogReader(catalogue, catalogue.prefilter().fastest_search(), reading, guard)
        .read(stream_of_text(text), "job.log", "");
    EXPECT_TRUE(reading.tally.overflowed());
    EXPECT_LT(reading.tally.bytes(), budget);
    const auto explanation = judge(reading.tally, catalogue);
    EXPECT_EQ(verdict_of(explanation), "fd-limit on n2");
    EXPECT_EQ(explanation.consequences.at(0).lines, 2000);
}

}  // namespace
}  // namespace fabscope::diag
