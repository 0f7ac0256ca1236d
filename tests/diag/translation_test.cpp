// The lines are those that bash and perror printed under each locale.

#include <gtest/gtest.h>

#include "tests/diag/log_cases.hpp"

namespace fabscope::diag {
namespace {

TEST(Translation, GivesTheCauseOfTheEnglishLineAndQuotesTheLog) {
    for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
             {"job.sh: 第 1 行： 3675 段错误               ./solver", "application-crash"},
             {"job.sh: 行 7: 4711 段错误    (核心已转储) solver", "application-crash"},
             {"Speicherzugriffsfehler (Speicherabzug geschrieben)", "application-crash"},
             {"job.sh : ligne 1 :  3927 Exception en point flottant   solver", "application-crash"},
             {"job.sh : ligne 1 :  3935 Instruction non permise ./solver", "illegal-instruction"},
             {"job.sh: línea 1:  4060 Terminado (killed)      ./solver", "out-of-memory-kill"},
             {"job.sh : ligne 1 :  7599 Temps UCT limite expiré./solver", "time-limit"},
             {"job.sh: 1 行:  8019 中止                  ./solver", "unknown"},
             {"job.sh: Zeile 1: ibrun: Kommando nicht gefunden.", "executable-not-found"},
             {"job.sh: строка 1: ./solver: Нет такого файла или каталога", "executable-not-found"},
             {"Error: write: Débordement du quota d'espace disque", "filesystem-unwritable"}}) {
        const auto root = explained("start\n" + line + '\n').root_cause;
        ASSERT_TRUE(root) << line;
        EXPECT_EQ(root->id, cause) << line;
        EXPECT_EQ(root->evidence.front().text, line);
    }
}

TEST(Translation, HoldsForAnException) {
    EXPECT_EQ(verdict_on(script_traceback + "OSError: [Errno 28] 设备上没有空间\n"),
              "filesystem-unwritable");
}

TEST(Translation, HoldsForLastWords) {
    const std::string line = "solver: Verbindungsaufbau abgelehnt (Port 7)";
    EXPECT_EQ(root_of(steps(3) + line + '\n').evidence.front().text, line);
}

TEST(Translation, HoldsForWhatAJobGoesOnFrom) {
    EXPECT_EQ(verdict_on("job.sh: 行 4: module: 未找到命令\n" + steps(9)), "none");
    EXPECT_EQ(verdict_on(steps(9) + "job.sh: Zeile 9:  4711 Getötet       nvidia-smi -l\n"),
              "none");
}

TEST(Translation, LeavesRemarksAloneWhoseOtherWordsItDoesNotKnow) {
    for (const auto* line :
         {"rm: 无法删除'core.*': 没有那个文件或目录", "job.sh: fork: 重试: 资源暂时不可用",
          "Warnung: cache: Keine Berechtigung"})
        EXPECT_EQ(verdict_on(steps(2) + line + '\n'), "none") << line;
}

TEST(Translation, QuotesTheMessageBehindAProgressBar) {
    const auto root = root_of(std::string(900, '#') + "\r段错误 (核心已转储)\n");
    EXPECT_EQ(root.id, "application-crash");
    EXPECT_EQ(root.evidence.front().text, "段错误 (核心已转储)");
}

TEST(Translation, LeavesWordsInASentenceAlone) {
    for (const auto* line : {"这不是段错误，而是警告", "段错误已经修好了", "status: Abandoned"})
        EXPECT_EQ(verdict_on(steps(2) + line + '\n'), "none") << line;
}

TEST(Translation, IsNotNeededToSeeThatASignalEndedTheJob) {
    EXPECT_EQ(verdict_on("job.sh, linha 1:  8276 Falha de segmentação  ./solver\n"), "unknown");
}

}  // namespace
}  // namespace fabscope::diag
