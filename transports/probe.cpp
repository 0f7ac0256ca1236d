#include "transports/probe.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <random>

#include "base/hex.hpp"
#include "results/messages.hpp"
#include "transports/link_timer.hpp"
#include "transports/ucp_link.hpp"

namespace fabscope::transports {
namespace {

using Bytes = std::vector<std::byte>;

/// Differs by size and by direction, so that a stale or echoed buffer does not pass.
Bytes payload_of(std::uint64_t size, bool from_leader) {
    std::minstd_rand generator(2 * size + (from_leader ? 1 : 0));
    Bytes payload(size);
    for (auto& byte : payload) byte = static_cast<std::byte>(generator() >> 8U);
    return payload;
}

/// The next message, which must be of this kind. The agent holds the deadline.
template <class Expected>
Expected await(BlockingChannel& agent) {
    for (;;) {
        if (const auto line = agent.receive(Seconds(3600)))
            return std::get<Expected>(decode(*line));
        if (agent.has_ended()) _exit(0);
    }
}

class ProbeSide {
public:
    explicit ProbeSide(BlockingChannel& agent)
        : agent_(agent), order_(await<StartProbe>(agent)), state_{.id = order_.id} {}

    void run() {
        try {
            connect();
            exchange_payloads();
            if (order_.timed && state_.corruption.empty()) time_link();
            // The peer may still need this side to finish its last message.
            link_->progress_until([] { return false; });
        } catch (const UcxFailure& failure) {
            if (state_.passed || !state_.corruption.empty()) return;
            state_.error = failure.what();
            state_.error_source = failure.source;
            report();
        }
    }

private:
    void report() const { agent_.send(encode(state_)); }

    void connect() {
        state_.stage = Stage::init;
        report();
        link_.emplace();
        agent_.send(encode(ProbeAddress{.id = order_.id, .hex = to_hex(link_->own_address())}));
        state_.stage = Stage::connect;
        report();
        link_->connect(from_hex(await<ProbeAddress>(agent_).hex), order_.peer_errors);
        // UCX's own timeout starts only now, and its callback must come before the deadline.
        report();
    }

    void exchange_payloads() {
        for (std::uint64_t size = 1; size <= order_.max_bytes; size *= 2) {
            outgoing_ = payload_of(size, order_.leads);
            if (order_.leads) link_->send(outgoing_);
            if (!receive_and_check(size)) return report();
            if (!order_.leads) link_->send(outgoing_);
            state_.stage = Stage::transfer;
            state_.largest_ok_bytes = size;
            state_.passed = !order_.timed && 2 * size > order_.max_bytes;
            report();
        }
    }

    void time_link() {
        state_.stage = Stage::benchmark;
        state_.timing = timer_.measure(*link_, order_.leads, [this] { report(); });
        state_.passed = true;
        report();
    }

    bool receive_and_check(std::uint64_t size) {
        incoming_.assign(size, std::byte{0});
        incoming_.resize(link_->receive(incoming_));
        const auto expected = payload_of(size, !order_.leads);
        if (incoming_ == expected) return true;
        const auto offset = std::ranges::mismatch(incoming_, expected).in1 - incoming_.begin();
        state_.stage = Stage::transfer;
        state_.corruption =
            fmt::format("a payload of {} differs at byte {}", format_bytes(size), offset);
        return false;
    }

    BlockingChannel& agent_;
    StartProbe order_;
    ProbeState state_;
    std::optional<UcpLink> link_;
    // Members, because UCX may still hold them after a failure.
    Bytes outgoing_;
    Bytes incoming_;
    LinkTimer timer_;
};

}  // namespace

void run_probe(BlockingChannel agent) {
    // UCX logs to standard output, and this process ends by SIGKILL.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    ProbeSide side(agent);
    side.run();
    while (!agent.has_ended()) agent.receive(Seconds(3600));
    _exit(0);
}

}  // namespace fabscope::transports
