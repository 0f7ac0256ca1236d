// Logs that went through a mail, a ticket, a terminal or a container's runtime.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "diag/logs/text/record.hpp"
#include "tests/diag/log_changes.hpp"

namespace fabscope::diag {
namespace {

using ::testing::HasSubstr;

const std::string refused_connection =
    "[1735826843.548901] [node1:4061 :0]            sock.c:325  UCX  ERROR connect(fd=26, "
    "dest_addr=10.77.1.1:54815) failed: Connection refused";

std::string mailed(const std::string& line, std::size_t width, const std::string& quote = "") {
    if (line.size() <= width) return quote + line + '\n';
    std::string pieces;
    for (const auto& piece : wrap(line, width)) pieces.append(quote).append(piece).append("\n");
    return pieces;
}

std::string off_a_terminal(const std::string& line, std::size_t width) {
    std::string pieces = line.substr(0, width) + '\n';
    for (auto at = width; at < line.size(); at += width) pieces += line.substr(at, width) + '\n';
    return pieces;
}

std::string quoted_printable(const std::string& text) {
    return "From: a@example.org\nContent-Transfer-Encoding: quoted-printable\n\n" +
           with_each_line(text, [](const std::string& line, int) {
               constexpr std::size_t width = 25;
               std::string encoded = replacing(line.substr(0, width), '=', "=3D");
               for (auto at = width; at < line.size(); at += width)
                   encoded += "=\r\n" + replacing(line.substr(at, width), '=', "=3D");
               return encoded + "\r\n";
           });
}

std::string docker_entry(const std::string& line, int /*number*/) {
    return json_line(
        {{"log", line + '\n'}, {"stream", "stderr"}, {"time", "2026-01-02T03:04:05Z"}});
}

/// Over the cases that people paste, which a host's folder of plogs is not.
void expect_same_verdicts_pasted(const std::function<std::string(const std::string&)>& change) {
    for (const auto& log_case : log_cases()) {
        auto logs = log_case.logs;
        if (std::ranges::any_of(logs, is_cann_log, &LogText::name)) continue;
        for (auto& log : logs) log.text = change(log.text);
        EXPECT_EQ(verdict_of(explain_texts(logs)), verdict_of(explain_texts(log_case.logs)))
            << log_case.name;
    }
}

void expect_same_verdicts_pasted_by_line(const LineChange& change) {
    expect_same_verdicts_pasted([&](const auto& text) { return with_each_line(text, change); });
}

TEST(Copies, AMailsWrappingChangesNoVerdict) {
    expect_same_verdicts_pasted_by_line([](const auto& line, int) { return mailed(line, 72); });
    expect_same_verdicts_pasted_by_line(
        [](const auto& line, int) { return mailed(line, 78, "> > "); });
}

TEST(Copies, ATerminalsWrappingChangesNoVerdict) {
    expect_same_verdicts_pasted_by_line(
        [](const auto& line, int) { return off_a_terminal(line, 80); });
    expect_same_verdicts_pasted_by_line(
        [](const auto& line, int) { return off_a_terminal(line, 132); });
}

TEST(Copies, DoubleSpacingChangesNoVerdictAndKeepsTheCopysLineNumbers) {
    const auto spaced = [](const std::string& text) { return replacing(text, '\n', "\n\n"); };
    expect_same_verdicts_pasted(spaced);
    const auto root =
        root_of(spaced("terminate called after throwing an instance of 'gloo::Error'\n"
                       "  what():  [pair.cc:498] connect: Connection refused\n"));
    EXPECT_EQ(root.id, "tcp-connect-failed");
    EXPECT_EQ(root.evidence.at(0).line, 3U);
}

TEST(Copies, AQuotedStringIsReadAsItWasPrinted) {
    expect_same_verdicts_pasted([](const std::string& text) {
        return json_line({{"output", text}});
    });
    const auto root = root_of(
        "It says:\n"
        R"(stderr='Warning: added a host\n./a: error while loading shared libraries: libm.so.6: \'x\'\n')"
        "\nThanks\n");
    EXPECT_EQ(root.id, "library-missing");
    EXPECT_EQ(root.evidence.at(0).text,
              "./a: error while loading shared libraries: libm.so.6: 'x'");
    EXPECT_EQ(root.evidence.at(0).line, 2U);
}

TEST(Copies, OneEscapeIsAPartOfItsMessage) {
    const std::string line = R"(FileNotFoundError: [Errno 2] No such file or directory: 'a.npy\n')";
    EXPECT_EQ(root_of(line).evidence.at(0).text, line);
}

TEST(Copies, WhatARecordQuotesIsLeftAlone) {
    const std::string said = R"(a worker said 'it failed\nKeyError: 7\n', and was replaced)";
    EXPECT_EQ(verdict_on(said), "application-crash");
    EXPECT_EQ(verdict_on("WARNING: " + said), "none");
    EXPECT_NE(verdict_on(steps(5) + said), "application-crash");
    EXPECT_EQ(
        verdict_on("a.py:7: UserWarning: " + std::string(300, 'x') + " ImportError: no kernels\n"),
        "none");
    EXPECT_EQ(verdict_on(R"({"level": "INFO", "sample": "a\nERROR: no"})"), "none");
}

TEST(Copies, ALogOnOneLineIsBrokenWhereKnownLinesBegin) {
    const auto log = "Warning: Permanently added 'n2' to the list of known hosts.\n" + steps(9) +
                     script_traceback +
                     "KeyError: 'a'\nsrun: error: n2: task 1: Exited with exit code 1\n";
    const auto root = root_of(replacing(log, '\n', " "));
    EXPECT_EQ(root.id, "application-crash");
    EXPECT_EQ(root.evidence.at(0).text, "KeyError: 'a'");
}

TEST(Copies, AnAssertionIsKnownWithALineGluedToIt) {
    EXPECT_EQ(verdict_on("solver: grid.c:41: split: Assertion `n > 0' failed.step 7 loss 0.25\n"),
              "application-crash");
}

TEST(Copies, AJoinedMessageIsQuotedWholeAtTheLineWhereItBegins) {
    const std::string warning =
        "[1735826843.000001] [node1:4061 :0]   parser.c:1916 UCX  WARN  unused env variable: "
        "UCX_TSL (set UCX_WARN_UNUSED_ENV_VARS=n to suppress this warning)";
    const auto above = "Hello,\n" + off_a_terminal(warning, 80);
    const auto evidence = root_of(above + off_a_terminal(refused_connection, 80)).evidence.at(0);
    EXPECT_EQ(evidence.text, refused_connection);
    EXPECT_EQ(evidence.line, 4U);
}

TEST(Copies, WholeLinesThatFillAWidthStayApart) {
    const std::string error =
        "[n1:00007] UCX  ERROR failed to create the listener on its first try";
    const std::string remark = "notes: a peer's Broken pipe does not matter here\n";
    const auto long_line = std::string(45, 'x') + ' ' + std::string(45, 'y') + '\n';
    EXPECT_EQ(root_of(error + '\n' + remark + long_line).evidence.at(0).text, error);
    EXPECT_EQ(root_of(error + "\n[n1:00008] " + remark).evidence.at(0).text, error);
}

TEST(Copies, RanksLikeLinesBelowAFullOneStayApart) {
    std::string log = "  ranks: 4  grid: 256x256x256  steps: 6  error tolerance: 1e-08\n";
    for (const char rank : {'0', '1'})
        log += fmt::format(
            "solve[{}]: mlock of the 32 MiB halo pool failed: Cannot allocate memory\n", rank);
    const auto root = root_of(log);
    EXPECT_EQ(root.id, "memlock-limit");
    EXPECT_EQ(root.evidence.at(0).line, 2U);
}

TEST(Copies, ALogsLongestLineIsNoTerminalsEdge) {
    const auto from_rank = [](char digit, const std::string& message) {
        return fmt::format("[1735826843.54890{0}] [n1:406{0} :0]  ucp_ep.c:325  UCX  {1} 0x7f{2}\n",
                           digit, message, digit == '1' ? "ab" : "12");
    };
    const auto from_both = [&](const std::string& message) {
        return from_rank('1', message) + from_rank('2', message);
    };
    EXPECT_EQ(root_of(from_both("WARN  object was not returned to mpool") + "ERROR: no mesh\n")
                  .evidence.at(0)
                  .text,
              "ERROR: no mesh");
    EXPECT_EQ(
        root_of(from_both("ERROR could not flush the endpoint") + "tee: out: Broken pipe\n").id,
        "unknown");
}

TEST(Copies, ASavedMailIsDecoded) {
    expect_same_verdicts_pasted(quoted_printable);
    const auto log = quoted_printable(std::string(60, 'x') + '\n' + refused_connection + '\n');
    EXPECT_EQ(root_of(log).evidence.at(0).text, refused_connection);
    EXPECT_EQ(root_of(log).evidence.at(0).line, 7U);
}

TEST(Copies, OnlyAMailsEncodedPartIsDecoded) {
    const auto mail = quoted_printable("See below.\n") + "--part\nContent-Type: text/plain\n\n" +
                      refused_connection + '\n';
    EXPECT_EQ(root_of(mail).evidence.at(0).text, refused_connection);
}

TEST(Copies, AnAttachmentInBase64IsNamedAsUnread) {
    const auto mail_with = [](const std::string& type) {
        return explained("From: a@example.org\nSubject: job\n\n--part\nContent-Type: " + type +
                         "\nContent-Transfer-Encoding: base64\n\nU2VnbWVudGF0aW9u\n");
    };
    const auto explanation = mail_with("application/octet-stream");
    const auto* notice = finding_with(explanation, unreadable_input_id);
    ASSERT_NE(notice, nullptr);
    EXPECT_THAT(notice->evidence.at(0).text, HasSubstr("line 6 is in base64"));
    for (const auto* type : {"image/png", "application/pkcs7-signature"})
        EXPECT_EQ(finding_with(mail_with(type), unreadable_input_id), nullptr) << type;
}

TEST(Copies, SpeltOutColourCodesChangeNoVerdict) {
    for (const std::string escape : {"^[", "#033", "ESC", "\ufffd", ""}) {
        expect_same_verdicts_pasted_by_line([&](const auto& line, int) {
            return replacing(line, 'e', fmt::format("{0}[01;31me{0}[0m", escape)) + "^M\n";
        });
    }
}

TEST(Copies, ANameThatBeginsLikeAColourCodeIsKept) {
    EXPECT_EQ(verdict_on("^[[0m[m01:04021] *** MPI_ERR_RANK: invalid rank\n"),
              "mpi-usage-error on m01");
    EXPECT_EQ(root_of("[0mERROR: took [35ms]\n").evidence.at(0).text, "ERROR: took [35ms]");
}

TEST(Copies, MarkdownsEscapesChangeNoVerdict) {
    expect_same_verdicts_pasted([](const auto& text) {
        return "my\\_job:\n" +
               replacing(replacing(replacing(text, '_', "\\_"), '[', "\\["), '*', "\\*");
    });
}

TEST(Copies, HtmlEntitiesChangeNoVerdict) {
    expect_same_verdicts([](const std::string& text) {
        const auto quoted = replacing(replacing(text, '&', "&amp;"), '\'', "&#39;");
        return replacing(replacing(replacing(quoted, '<', "&lt;"), '>', "&gt;"), '"', "&quot;");
    });
    EXPECT_EQ(root_of("ERROR: bad tag &amp;lt;\n").evidence.at(0).text, "ERROR: bad tag &lt;");
}

TEST(Copies, TheWordsOfACommonLabelChangeNoVerdict) {
    for (const std::string label :
         {"failed/slurm-4711.out:", "debug/warnings.txt:", "[pod/nccl-mpi-worker/main] ",
          "test (mpich)\tRun timeout tests\t2025-03-04T10:00:00.1234567Z "}) {
        SCOPED_TRACE(label);
        expect_same_verdicts_by_line([&](const auto& line, int) { return label + line + '\n'; });
        const auto labelled = with_each_line(
            module_error + steps(5), [&](const auto& line, int) { return label + line + '\n'; });
        EXPECT_EQ(verdict_on("It printed:\n" + labelled), "none");
    }
}

TEST(Copies, ALabelStaysWhereItTellsLinesApart) {
    const auto quoted = [](const auto& log) { return root_of(log).evidence.at(0).text; };
    EXPECT_EQ(quoted("r0.err:one\nr0.err:two\nr0.err:ERROR: no mesh\nr1.err:one\n"),
              "r0.err:ERROR: no mesh");
    const std::string loader = "./a.out: error while loading shared libraries: libmpi.so.40";
    EXPECT_EQ(quoted(loader + '\n'), loader);
    EXPECT_EQ(root_of("results.txt: No space left on device\n").id, "filesystem-unwritable");
}

TEST(Copies, ATasksResultIsReadAsItWasPrinted) {
    const auto result = [](const std::string& text) {
        return nlohmann::json{{"rc", 0}, {"stdout", text}, {"stdout_lines", split(text, "\n")}};
    };
    for (const int indent : {-1, 4}) {
        expect_same_verdicts([&](const std::string& text) {
            return "changed: [login] => " + result(text).dump(indent) + '\n';
        });
    }
    const auto failed = R"(fatal: [n1]: FAILED! => {"stderr": "one\nERROR: no \"mesh\"\n", )"
                        R"("stderr_lines": ["one", "ERROR: no \"mesh\""], "stdout": ""})";
    const auto evidence = root_of(std::string("TASK [run]\n") + failed).evidence.at(0);
    EXPECT_EQ(evidence.text, R"(ERROR: no "mesh")");
    EXPECT_EQ(evidence.line, 2U);
    EXPECT_EQ(verdict_on(R"(INFO sample {"stderr": "ValueError: x\nERROR: no"})"), "none");
    EXPECT_EQ(root_of(R"(ok: [n1] => {"stderr": "one\nSegmentation fault (core dumped) and cu)").id,
              "application-crash");
}

TEST(Copies, AContainersLogIsReadAsItWasPrinted) {
    expect_same_verdicts_by_line(docker_entry);
    expect_same_verdicts_by_line([](const auto& line, int) {
        return "2026-01-02T03:04:05.123456789+08:00 stderr F " + line + '\n';
    });
    const auto log = with_each_line(steps(40'000) + refused_connection + '\n', docker_entry);
    const auto evidence = root_of(log + R"({"log":"cut sh)").evidence.at(0);
    EXPECT_EQ(evidence.text, refused_connection);
    EXPECT_EQ(evidence.line, 40'001U);
}

}  // namespace
}  // namespace fabscope::diag
