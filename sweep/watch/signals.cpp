#include "sweep/watch/signals.hpp"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sweep/watch/processes.hpp"
#include "sweep/watch/relay.hpp"

namespace fabscope::sweep::watch {
namespace {

constexpr std::array forwarded_signals{SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGUSR1,
                                       SIGUSR2, SIGALRM, SIGTERM, SIGCONT, SIGTSTP,
                                       SIGURG,  SIGXCPU, SIGWINCH};

/// Lets a blocked signal have its usual effect on this process.
void suffer(int signal) {
    sigset_t one;
    sigset_t before;
    sigemptyset(&one);
    sigaddset(&one, signal);
    raise(signal);
    sigprocmask(SIG_UNBLOCK, &one, &before);
    sigprocmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

SignalForwarder::SignalForwarder() {
    sigset_t taken;
    sigemptyset(&taken);
    for (const int signal : forwarded_signals) sigaddset(&taken, signal);
    sigaddset(&taken, SIGCHLD);
    signals_ = FileDescriptor(signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!signals_) throw Error(with_errno("cannot take signals"));
    // If SIGCHLD were left ignored, the job's exit status would be thrown away.
    const struct sigaction usual {};
    sigaction(SIGCHLD, &usual, &inherited_child_action_);
    sigprocmask(SIG_BLOCK, &taken, &inherited_mask_);
    replace_witness();
}

SignalForwarder::~SignalForwarder() {
    dismiss_witness();
    // What came as the job ended was meant for the job.
    for (signalfd_siginfo late{}; read(signals_.get(), &late, sizeof late) > 0;) {
    }
    sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
}

void SignalForwarder::restore() const {
    sigaction(SIGCHLD, &inherited_child_action_, nullptr);
    sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
}

void SignalForwarder::dismiss_witness() {
    if (witness_ == 0) return;
    kill(witness_, SIGKILL);
    waitpid(std::exchange(witness_, 0), nullptr, 0);
}

void SignalForwarder::replace_witness() {
    dismiss_witness();
    try {
        auto ends = connected_pair();
        // Another program, so that a signal to every fabscope by name does not look like one to
        // the group. It ends with its input, and so with this process.
        witness_ = start_helper({ends[1].get()}, [&] {
            dup2(ends[1].get(), STDIN_FILENO);
            dup2(ends[1].get(), STDOUT_FILENO);
            execlp("cat", "cat", nullptr);
        });
        witness_input_ = std::move(ends[0]);
    } catch (const Error&) {
        // Without a witness every signal is passed on: twice is better than never.
    }
}

std::uint64_t SignalForwarder::witnessed() const {
    return pending_signals_in(process_file(witness_, "status"));
}

void SignalForwarder::forward_to(pid_t job) {
    bool witness_is_spent = false;
    for (signalfd_siginfo info{}; read(signals_.get(), &info, sizeof info) > 0;) {
        const int signal = static_cast<int>(info.ssi_signo);
        if (signal == SIGCHLD) continue;
        const bool went_to_group = (witnessed() >> (signal - 1) & 1) != 0;
        witness_is_spent = witness_is_spent || went_to_group;
        if (!went_to_group) kill(job, signal);
        if (signal == SIGTSTP) suffer(signal);  // So that the shell gets its terminal back.
    }
    if (witness_is_spent) replace_witness();
}

void die_likewise(int wait_status) {
    if (!WIFSIGNALED(wait_status)) return;
    prctl(PR_SET_DUMPABLE, 0);  // A core of this process would overwrite the job's.
    std::signal(WTERMSIG(wait_status), SIG_DFL);
    suffer(WTERMSIG(wait_status));
}

}  // namespace fabscope::sweep::watch
