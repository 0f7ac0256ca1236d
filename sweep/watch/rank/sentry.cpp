// fabscope-sentry. It stands beside one rank of a watched job until MPI_Init has returned, and
// speaks for it to the watcher. Being a process of its own, it can answer for a rank that is
// stopped, and its faults are not the job's. It only ever looks at the rank.

#include <poll.h>
#include <sys/socket.h>

#include <cstdio>
#include <future>
#include <thread>

#include "base/control_client.hpp"
#include "base/environment.hpp"
#include "results/messages.hpp"
#include "sweep/watch/processes.hpp"
#include "sweep/watch/rank/link.hpp"

namespace fabscope::sweep::watch {
namespace {

constexpr int look_interval_ms = 100;
/// How long to keep calling the watcher about a rank that has gone.
constexpr Seconds last_call_limit{1};
/// What a process shows counts only if it still does at each of these.
constexpr int further_looks = 5;
constexpr Seconds pause_between_looks{0.05};

std::optional<int> first_number_in(std::initializer_list<const char*> variables) {
    for (const char* name : variables) {
        if (const auto value = environment_value(name)) return to_number<int>(*value);
    }
    return std::nullopt;
}

/// The state that a process is in at each of several looks. One look would catch any disk read.
std::string steady_state_of(pid_t pid) {
    const auto first = running_process(pid);
    for (int look = 0; first && look < further_looks; ++look) {
        std::this_thread::sleep_for(pause_between_looks);
        const auto again = running_process(pid);
        if (!again || again->state != first->state) return "";
    }
    return first ? std::string(1, first->state) : "";
}

/// Changes whenever the process has run.
std::string context_switches_of(pid_t pid) {
    auto lines = split(process_file(pid, "status"), "\n");
    std::erase_if(lines, [](const auto& line) { return !mentions(line, "ctxt_switches"); });
    return join(lines, " ");
}

/// The maps of a set-user-ID program cannot be read, and it is not preloaded either.
bool lacks_library(const Process& process) {
    const auto maps = process_file(process.pid, "maps");
    return maps.size() < MiB / 2 && !mentions(maps, FABSCOPE_WATCH_LIBRARY) &&
           running_process(process.pid);
}

/// The name of one that goes on without the library, or "". Any process lacks it for a moment as it
/// starts and as it exits.
std::string unwatched_program_among(std::vector<Process> processes) {
    for (int look = 0; look <= further_looks && !processes.empty(); ++look) {
        if (look > 0) std::this_thread::sleep_for(pause_between_looks);
        std::erase_if(processes, [](const Process& process) { return !lacks_library(process); });
    }
    return processes.empty() ? "" : processes.back().name;
}

/// The processes that a launcher's one process became: it may be a script that runs the program.
class Rank {
public:
    explicit Rank(pid_t first) : first_(first) {
        state_.pid = first;
        state_.ranks =
            first_number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
        state_.ranks_on_host = first_number_in({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"});
    }

    const RollAnswer& state() const { return state_; }

    void refresh() {
        // Looking first means that the events of a rank which has gone are all in the queue.
        const bool first_has_gone = !running_process(first_);
        const pid_t looked_at = state_.pid;
        const auto program = running_process(looked_at);
        while (take_event()) {
        }
        if (state_.pid != looked_at) return;
        if (program) {
            state_.program = program->name;
        } else if (first_has_gone || state_.stage == StartupStage::in_init) {
            state_.exited = true;
        } else {
            state_.pid = first_;
        }
    }

    RollAnswer examine() const {
        auto answer = state_;
        answer.examined = true;
        const auto switches = context_switches_of(state_.pid);
        answer.process_state = steady_state_of(state_.pid);
        const auto channel = process_file(state_.pid, "wchan");
        if (channel != "0" && context_switches_of(state_.pid) == switches) {
            answer.wait_channel = channel;
        }
        if (state_.stage != StartupStage::started) return answer;
        auto processes = descendants_of(first_);
        if (const auto first = running_process(first_)) processes.push_back(*first);
        answer.unwatched_program = unwatched_program_among(std::move(processes));
        return answer;
    }

private:
    /// Returns false when none is waiting.
    bool take_event() {
        RankEvent event{};
        iovec data{.iov_base = &event, .iov_len = sizeof event};
        alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
        msghdr message{.msg_iov = &data,
                       .msg_iovlen = 1,
                       .msg_control = control.data(),
                       .msg_controllen = control.size()};
        if (recvmsg(event_descriptor, &message, MSG_DONTWAIT) < 0) return false;
        const auto* header = CMSG_FIRSTHDR(&message);
        if (header == nullptr || header->cmsg_type != SCM_CREDENTIALS) return true;
        ucred sender{};
        std::memcpy(&sender, CMSG_DATA(header), sizeof sender);
        // Any user of the host can write to an abstract socket.
        if (sender.uid == getuid()) note(event, sender.pid);
        return true;
    }

    void note(RankEvent event, pid_t sender) {
        if (state_.stage == StartupStage::started) {
            state_.pid = sender;
            state_.links_mpi = true;
            if (event == RankEvent::entered_init) state_.stage = StartupStage::in_init;
        }
        if (event == RankEvent::left_init) state_.stage = StartupStage::returned;
    }

    pid_t first_;
    RollAnswer state_;
};

void wait_for_news(int channel, int longest_ms) {
    std::array sources{pollfd{.fd = event_descriptor, .events = POLLIN},
                       pollfd{.fd = channel, .events = POLLIN}};
    poll(sources.data(), sources.size(), longest_ms);
}

/// Gives up soon after the rank has gone, so that no sentry outlasts its job by long.
FileDescriptor call_watcher(const ControlTicket& ticket, Rank& rank) {
    auto call = std::async(std::launch::async, call_server, ticket);
    auto last_seen = Clock::now();
    while (call.wait_for(Seconds(0.1)) != std::future_status::ready) {
        rank.refresh();
        if (!rank.state().exited) last_seen = Clock::now();
        if (Clock::now() - last_seen > last_call_limit) _exit(0);
    }
    return call.get();
}

void stand_by(Rank& rank, const ControlTicket& ticket) {
    BlockingChannel channel(call_watcher(ticket, rank));
    channel.send(encode(Hello::from_this_process()));
    std::string said;
    while (!channel.has_ended()) {
        rank.refresh();
        if (auto line = encode(rank.state()); line != said) channel.send(said = std::move(line));
        if (rank.state().exited || rank.state().stage == StartupStage::returned) return;
        wait_for_news(channel.descriptor(), look_interval_ms);
        // The one thing that a watcher can say is a RollQuestion.
        if (channel.receive(Seconds(0))) channel.send(encode(rank.examine()));
    }
}

}  // namespace
}  // namespace fabscope::sweep::watch

int main(int argc, char** argv) {
    using namespace fabscope;
    using namespace fabscope::sweep::watch;
    try {
        const auto pid = argc == 2 ? to_number<pid_t>(argv[1]) : std::nullopt;
        const auto ticket =
            ControlTicket::parse(environment_value(watch_ticket_variable).value_or(""));
        if (!pid || !ticket) {
            std::fputs("fabscope-sentry: only `fabscope watch` runs this program\n", stderr);
            return static_cast<int>(ExitStatus::bad_input);
        }
        // A launcher waits for the pipes and sockets that it gave the rank to close.
        close_all_but({event_descriptor});
        Rank rank(*pid);
        stand_by(rank, *ticket);
        return 0;
    } catch (const std::exception&) {
        // The job's output is not ours to write in. The watcher reports the rank as unheard.
        return static_cast<int>(ExitStatus::cannot_continue);
    }
}
