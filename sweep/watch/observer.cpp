#include "sweep/watch/observer.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/child_process.hpp"
#include "base/collections.hpp"
#include "base/secrets.hpp"
#include "diag/startup/absentees.hpp"
#include "diag/startup/outcome.hpp"
#include "sweep/site.hpp"
#include "sweep/watch/launch_command.hpp"
#include "sweep/watch/launcher_links.hpp"
#include "sweep/watch/register.hpp"

namespace fabscope::sweep::watch {
namespace {

/// Reading every line at every arrival would take time by the square of the ranks.
constexpr Seconds reading_interval{0.05};
constexpr Seconds idle_interval{60};
/// A longer gap means that this process was suspended, and most likely the job with it.
constexpr Seconds longest_counted_gap{1};
constexpr Seconds reply_limit{3};
constexpr Seconds last_words_limit{0.3};
/// How often to look again at a job that could not be seen at its deadline.
constexpr Seconds shortest_second_look{5};

/// The dynamic linker's complaint about the library, if the output has one.
std::string linker_complaint(const std::vector<diag::LogText>& logs) {
    for (const auto& log : logs) {
        const auto at =
            log.text.find(FABSCOPE_WATCH_LIBRARY "' from LD_PRELOAD cannot be preloaded");
        if (at == std::string::npos) continue;
        const auto start = log.text.rfind('\n', at) + 1;
        return printable(log.text.substr(start, std::min(log.text.find('\n', at) - start, KiB)));
    }
    return "";
}

bool blames_someone(const std::vector<Finding>& findings) {
    return std::ranges::count(findings, Severity::error, &Finding::severity) > 0;
}

class Observer {
public:
    Observer(const WatchRequest& request, const WatchListener& listener, const JobOutput& output,
             EventLoop& loop, Channel& parent)
        : request_(request),
          listener_(listener),
          output_(output),
          loop_(loop),
          parent_(parent),
          server_(loop, request.control),
          ticket_(server_.new_ticket()) {}

    void run() {
        for (const auto& own : addresses_to_offer(request_.control, {})) {
            ticket_.addresses.push_back(own.address);
        }
        parent_.send(fmt::format("{}{}\n", ready_word, ticket_.text()));
        while (!job_has_ended()) {
            if (parent_.has_ended()) return;
            const bool is_idle = phase_ != Phase::starting && !register_.has_callers();
            listen(is_idle ? idle_interval : reading_interval);
            if (!job_has_ended()) take_stock();
        }
        conclude();
    }

private:
    enum class Phase { starting, held_up, aborting, running };

    bool job_has_ended() {
        if (const auto line = parent_.receive()) exit_status_ = to_number<int>(*line);
        return exit_status_.has_value();
    }

    void listen(Seconds longest) {
        const auto start = Clock::now();
        loop_.wait(longest);
        waited_ += std::min<Seconds>(Clock::now() - start, longest_counted_gap);
        register_.admit(server_.take_callers(ticket_.job));
        if (Clock::now() - last_read_ >= reading_interval) read_register();
    }

    void read_register() {
        last_read_ = Clock::now();
        if (!register_.read() || phase_ == Phase::aborting) return;
        phase_ = Phase::starting;
        waited_ = Seconds(0);
        deadline_ = request_.init_timeout;
        absentees_ = diag::as_latecomers(std::move(absentees_));
    }

    template <class Condition>
    void listen_until(Condition done, Seconds longest) {
        const auto end = Clock::now() + longest;
        for (read_register(); !done() && Clock::now() < end; read_register()) listen(Seconds(0.01));
    }

    void give_all_clear() {
        if (phase_ == Phase::held_up) {
            listener_.announce("every rank has now returned from MPI_Init.", {});
        }
        absentees_ = was_blind_ ? std::vector<Finding>{} : diag::as_latecomers(absentees_);
    }

    void take_stock() {
        if (phase_ == Phase::running || phase_ == Phase::aborting) return;
        if (register_.is_complete()) {
            give_all_clear();
            phase_ = Phase::running;
        } else if (phase_ == Phase::starting && !register_.confusion().empty()) {
            phase_ = Phase::running;
            listener_.announce(fmt::format("there is no roll call: {}.", register_.confusion()),
                               {});
        } else if (phase_ == Phase::starting && waited_ >= deadline_) {
            call_roll();
        }
    }

    void call_roll() {
        register_.ask();
        listen_until([&] { return register_.all_have_replied() || job_has_ended(); }, reply_limit);
        if (register_.is_complete() || job_has_ended() || waited_ < deadline_) return;

        const auto logs = job_logs();
        auto roll = current_roll(logs);
        const auto is_over = [&](const auto& each) {
            const auto& answer = each.second.answer;
            return answer.exited && answer.stage == StartupStage::started &&
                   std::ssize(roll.entries) >= answer.ranks.value_or(0);
        };
        // A launch such as `mpirun ./app --version` leaves nobody waiting, and a script goes on.
        if (!roll.entries.empty() && std::ranges::all_of(roll.entries, is_over)) {
            deadline_ = waited_ + std::max(request_.init_timeout, shortest_second_look);
            return;
        }
        if (register_.is_empty() && roll.preload_obstacle.empty()) {
            roll.unreached_hosts = find_unreached_hosts(getppid(), launcher_.kind, roll.layout);
        }
        absentees_ = diag::find_absentees(roll);
        if (!blames_someone(absentees_)) return note_blindness(roll);

        phase_ = request_.abort ? Phase::aborting : Phase::held_up;
        was_blind_ = false;
        stall_ = diag::explain_stall(absentees_, diag::explain_texts(logs, diag::Failure::seen));
        // First, since nothing that the terminal or the report's disk does may hold it up.
        if (request_.abort) parent_.send(fmt::format("{}\n", abort_word));
        listener_.announce(
            fmt::format(
                "start-up is not complete after {}. {}", format_duration(request_.init_timeout),
                request_.abort ? "Ending the job." : "The job is left running; --abort ends it."),
            stall_);
        listener_.record(stall_);
    }

    /// A job may wait in a queue, or load MPI late, so one that shows nothing is looked at again.
    void note_blindness(const diag::Roll& roll) {
        const bool is_under_way = std::ranges::any_of(roll.entries, [](const auto& each) {
            return each.second.answer.stage == StartupStage::returned;
        });
        if (is_under_way) phase_ = Phase::running;
        deadline_ = waited_ + std::max(request_.init_timeout, shortest_second_look);
        if (std::exchange(was_blind_, true)) return;
        listener_.announce("the job is left running.", {.findings = absentees_});
        listener_.record({.findings = absentees_});
    }

    void conclude() {
        if (phase_ == Phase::aborting) return;  // The rest of the output tells only of our abort.
        const bool failed = *exit_status_ != 0;
        if (failed) listen_until([&] { return !register_.has_callers(); }, last_words_limit);
        read_register();
        if (register_.is_complete()) give_all_clear();
        if (!failed) return conclude_success();

        const auto logs = job_logs();
        if (phase_ == Phase::starting && register_.confusion().empty()) {
            append(absentees_, diag::absentees_of_failed_job(current_roll(logs)));
            std::ranges::stable_sort(absentees_, {}, &Finding::severity);
        }
        const auto ending = describe_exit(*exit_status_);
        const auto explanation = diag::explain_failure(
            absentees_, diag::explain_texts(logs, diag::Failure::seen), ending);
        const bool is_news = explanation.root_cause != stall_.root_cause;
        listener_.announce(fmt::format("the job ended with {}.", ending),
                           is_news ? explanation : Explanation{});
        listener_.record(explanation);
    }

    void conclude_success() {
        if (absentees_.empty() && !register_.is_complete()) {
            // A job can be over before its sentries have called, so silence alone proves nothing.
            const auto roll = current_roll(job_logs());
            if (register_.is_empty() || !roll.preload_obstacle.empty()) {
                absentees_ = diag::find_absentees(roll);
                std::erase_if(absentees_,
                              [](auto& each) { return each.id != diag::not_watched_id; });
            }
            if (!absentees_.empty() && !roll.preload_obstacle.empty()) {
                listener_.announce("the job succeeded.", {.findings = absentees_});
            }
        }
        listener_.record(diag::explain_success(absentees_));
    }

    std::vector<diag::LogText> job_logs() const {
        const Redactor redacted(own_environment(), {ticket_.worker_secret, ticket_.server_secret});
        return {{"output", redacted(output_.standard.text())},
                {"standard error", redacted(output_.error.text())}};
    }

    diag::Roll current_roll(const std::vector<diag::LogText>& logs) const {
        const auto& command = request_.command;
        const Strings arguments(command.begin() + std::ptrdiff_t(launcher_.index) + 1,
                                command.end());
        diag::Roll roll{.entries = register_.entries(),
                        .layout = read_layout(launcher_.kind, arguments),
                        .waited = waited_,
                        .preload_obstacle = linker_complaint(logs)};
        if (roll.preload_obstacle.empty()) roll.preload_obstacle = find_preload_obstacle(command);
        if (roll.layout.hosts.empty() && !roll.entries.empty())
            roll.layout.hosts = allocated_hosts();
        return roll;
    }

    const WatchRequest& request_;
    const WatchListener& listener_;
    const JobOutput& output_;
    EventLoop& loop_;
    Channel& parent_;
    ControlServer server_;
    ControlTicket ticket_;
    LauncherWord launcher_ = find_launcher(request_.command);
    Register register_;

    Phase phase_ = Phase::starting;
    Seconds waited_{};
    Seconds deadline_ = request_.init_timeout;
    Clock::time_point last_read_;
    /// The last roll call could not see enough of the job to blame anyone.
    bool was_blind_ = false;
    std::vector<Finding> absentees_;
    Explanation stall_;
    std::optional<int> exit_status_;
};

}  // namespace

void observe(const WatchRequest& request, const WatchListener& listener, const JobOutput& output,
             FileDescriptor parent) {
    // Only this process's limit rises: the job inherits its own from the parent.
    rlimit descriptors{};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);

    EventLoop loop;
    Channel channel(loop, std::move(parent));
    std::optional<Observer> observer;
    try {
        observer.emplace(request, listener, output, loop, channel);
        observer->run();
    } catch (const std::exception& error) {
        const bool chose_where = request.control.address || request.control.lowest_port != 0;
        if (!observer && chose_where) {
            channel.send(fmt::format("{}{}\n", refusal_word, error.what()));
        } else {
            listener.announce(fmt::format("the job is no longer watched: {}", error.what()), {});
        }
    }
}

}  // namespace fabscope::sweep::watch
