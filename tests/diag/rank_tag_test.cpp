#include "diag/logs/text/rank_tag.hpp"

#include <gtest/gtest.h>

namespace fabscope::diag {
namespace {

TEST(RankTag, NamesARankOnlyIfNothingElseLooksTheSame) {
    for (const auto* line :
         {"[rank3]: x", "[1,3]<stderr>:x", " 3: x", "0: [rank3]: x", "[rank0] [rank3]: x",
          "[[7,1],3]<stderr>:x", "[rank3]: (rank 0 in comm 0)", "[prterun-n1-77@1,3]<stdout>: x",
          "Abort(1) on node 0 (rank 3 in comm 0): x"})
        EXPECT_EQ(printing_rank(line).number, "3") << line;
    // grep -n, a shell's job and a pid.
    for (const auto* line : {"3:x", "3:  x", "[3] 4711 segmentation fault", "[n1:3] x"})
        EXPECT_EQ(printing_rank(line).number, "") << line;
}

TEST(RankTag, IsReadBehindTheMarksOfACopy) {
    for (const auto* line : {"> > 3: x", "16:3: x", "    3: x"})
        EXPECT_EQ(printing_rank(line).number, "3") << line;
    // A time, a pid behind one, and a place in its source.
    for (const auto* line :
         {"12:30: x", "> 12:30: x", "2025-03-04T05:06:07Z 4711: x", "a.c:12:3: x"})
        EXPECT_EQ(printing_rank(line).number, "") << line;
}

TEST(RankTag, TellsRanksApartWhateverTheirStream) {
    EXPECT_EQ(rank_label_of("[1,3]<stderr>:a"), rank_label_of("[1,3]<stdout>:b"));
    EXPECT_EQ(rank_label_of("3: a"), rank_label_of("3:   b"));
    EXPECT_NE(rank_label_of("[3] a"), rank_label_of("[4] a"));
    EXPECT_NE(rank_label_of("[n1:3]a"), rank_label_of("[n1:4]a"));
    EXPECT_NE(rank_label_of("0: [rank3]: a"), rank_label_of("0: [rank4]: a"));
    EXPECT_EQ(rank_label_of("a"), "");
}

TEST(RankTag, ALineThatWasWrittenInPiecesIsJoined) {
    EXPECT_EQ(without_inner_tags("[0] T[0] ime = [0] 5\n[n1:1]E[n1:1]nd\nx[0] y"),
              "[0] Time = 5\n[n1:1]End\nx[0] y");
    EXPECT_EQ(without_inner_tags("[1,0]<stdout>:a[1,0]<stdout>:b[1,1]<stdout>:c\n"),
              "[1,0]<stdout>:ab[1,1]<stdout>:c\n");
}

}  // namespace
}  // namespace fabscope::diag
