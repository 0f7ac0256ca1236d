#include <gmock/gmock.h>

#include "diag/startup/absentees.hpp"
#include "diag/startup/outcome.hpp"
#include "diag/startup/placement.hpp"

namespace fabscope::diag {
namespace {

/// Four ranks, two each on a and b, all of which have reached `stage`.
Roll roll_at(StartupStage stage) {
    Roll roll{.layout = {.hosts = {"a", "b"}, .host_of_rank = {"a", "a", "b", "b"}}};
    for (int rank = 0; rank < 4; ++rank) {
        roll.entries[rank] = {
            .host = roll.layout.host_of_rank[rank],
            .answer = {.stage = stage, .ranks = 4, .ranks_on_host = 2, .links_mpi = true},
            .age = Seconds(1)};
    }
    return roll;
}

std::string in_brief(const std::vector<Finding>& findings) {
    Strings parts;
    for (const auto& finding : findings) {
        auto& part = parts.emplace_back(finding.variant.value_or(finding.id));
        for (const int rank : finding.ranks) part += ' ' + std::to_string(rank);
        for (const auto& host : finding.hosts) part += ' ' + host;
    }
    return join(parts, "; ");
}

TEST(Absentees, NamesEachKindAndNotThoseWhoWait) {
    auto roll = roll_at(StartupStage::in_init);
    roll.entries[1].answer.stage = StartupStage::started;
    roll.entries[2].answer.process_state = "T";
    roll.entries.erase(3);
    const auto findings = find_absentees(roll);
    EXPECT_EQ(in_brief(findings), "called-init 2 b; never-called-init 1 a; never-started 3 b");
    EXPECT_EQ(findings.front().witnesses, Strings{"a"});
}

TEST(Absentees, NamesARankThatIsBlockedDeadOrLost) {
    std::array rolls{roll_at(StartupStage::in_init), roll_at(StartupStage::in_init),
                     roll_at(StartupStage::returned), roll_at(StartupStage::in_init)};
    rolls[0].entries[3].answer.process_state = "D";
    rolls[1].entries[3].answer.exited = true;
    rolls[2].entries[3].answer.stage = StartupStage::in_init;
    rolls[3].entries[3].out_of_touch = true;
    for (const auto& roll : rolls) EXPECT_EQ(in_brief(find_absentees(roll)), "called-init 3 b");
}

TEST(Absentees, NamesASleeperOnlyIfItIsUnlikeTheRest) {
    auto roll = roll_at(StartupStage::in_init);
    for (auto& [rank, entry] : roll.entries) entry.answer.process_state = "S";
    roll.entries[0].answer.wait_channel = "unix_stream_read_generic";
    roll.entries[3].answer.wait_channel = "locks_lock_inode_wait";
    EXPECT_EQ(in_brief(find_absentees(roll)), "called-init 3 b");
    for (auto& [rank, entry] : roll.entries) entry.answer.wait_channel = "hrtimer_nanosleep";
    EXPECT_EQ(in_brief(find_absentees(roll)), "called-init 0 1 2 3 a b");
}

TEST(Absentees, SinglesOutNobodyWhenAllWait) {
    EXPECT_EQ(in_brief(find_absentees(roll_at(StartupStage::in_init))), "called-init 0 1 2 3 a b");
}

TEST(Absentees, DoesNotBlameWhatCannotBeSeen) {
    EXPECT_EQ(in_brief(find_absentees({})), "not-watched");

    auto static_mpi = roll_at(StartupStage::started);
    for (auto& [rank, entry] : static_mpi.entries) entry.answer.links_mpi = false;
    EXPECT_EQ(in_brief(find_absentees(static_mpi)), "not-watched");

    auto under_way = roll_at(StartupStage::returned);
    under_way.entries[2].answer = {};
    under_way.entries.erase(3);
    EXPECT_EQ(in_brief(find_absentees(under_way)), "not-watched");

    auto held_up = roll_at(StartupStage::in_init);
    held_up.entries[2].answer = {.unwatched_program = "solver"};
    held_up.entries.erase(3);
    held_up.preload_obstacle = "solver is linked statically";
    EXPECT_EQ(in_brief(find_absentees(held_up)), "undetermined; not-watched; not-watched");
}

TEST(Placement, TrustsTheCommandOnlyWhileTheRanksAgree) {
    auto roll = roll_at(StartupStage::in_init);
    roll.entries.erase(3);
    roll.layout = {.hosts = {"a-ib", "b-ib"}, .host_of_rank = {"a-ib", "a-ib", "b-ib", "b-ib"}};
    for (auto& [rank, entry] : roll.entries) entry.answer.ranks_on_host.reset();
    EXPECT_EQ(hosts_of_unheard_ranks(roll), Strings{"b"});
    roll.entries[1].host = "b";
    EXPECT_EQ(hosts_of_unheard_ranks(roll), Strings{});
}

TEST(Placement, FallsBackOnCounting) {
    auto roll = roll_at(StartupStage::in_init);
    roll.layout.host_of_rank.clear();
    roll.entries.erase(3);
    EXPECT_EQ(hosts_of_unheard_ranks(roll), Strings{"b"});
    roll.entries.erase(2);
    EXPECT_EQ(hosts_of_unheard_ranks(roll), Strings{"b"});
    roll.layout.hosts.emplace_back("spare");
    EXPECT_EQ(hosts_of_unheard_ranks(roll), Strings{});
}

TEST(FailedJob, BlamesARankOnlyIfItLeftFirstOrKeptTheRestWaiting) {
    auto roll = roll_at(StartupStage::in_init);
    for (auto& [rank, entry] : roll.entries) entry.answer.exited = true;
    roll.entries[1].answer.stage = StartupStage::started;
    EXPECT_EQ(in_brief(absentees_of_failed_job(roll)), "");
    roll.entries[1].exit_age = Seconds(0.9);
    EXPECT_EQ(in_brief(absentees_of_failed_job(roll)), "never-called-init 1 a");
    roll.entries[1].exit_age = Seconds(0);
    roll.entries[0].age = Seconds(30);
    EXPECT_EQ(in_brief(absentees_of_failed_job(roll)), "never-called-init 1 a");
}

TEST(FailedJob, TheOutputWinsOnlyIfItSaysWhy) {
    const auto root_with = [](const char* id) {
        const Finding logged{.id = id};
        return explain_failure({{.id = "rank-missing"}}, {logged, {logged}}, "").root_cause->id;
    };
    EXPECT_EQ(root_with("time-limit"), "rank-missing");
    EXPECT_EQ(root_with("application-crash"), "application-crash");
    EXPECT_EQ(root_with("launcher-unreachable"), "launcher-unreachable");
}

}  // namespace
}  // namespace fabscope::diag
