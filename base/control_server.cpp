#include "base/control_server.hpp"

#include <fmt/format.h>
#include <netinet/tcp.h>

#include <list>
#include <map>

#include <sys/resource.h>
#include <algorithm>
#include "base/environment.hpp"
#include "base/interfaces.hpp"
#include "base/text.hpp"
#include "base/uv_handle.hpp"

namespace fabscope {
namespace {

constexpr std::size_t max_greeting_bytes = 64;

/// Beyond this many the longest-waiting stranger is dropped, so that they cannot use up the
/// descriptors that workers and logs need. A worker that is caught by it calls again.
std::size_t max_strangers() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return std::clamp<rlim_t>(limit.rlim_cur / 8, 4, 256);
}

FileDescriptor try_listening(const Address& address, int port) {
    auto local = SocketAddress::of(address, port);
    FileDescriptor listener(
        socket(local.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const int on = 1;
    const int off = 0;
    setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(listener.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(listener.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    const bool listening = listener && bind(listener.get(), local.get(), local.length) == 0 &&
                           listen(listener.get(), SOMAXCONN) == 0;
    return listening ? std::move(listener) : FileDescriptor();
}

FileDescriptor start_listening(const ControlOptions& options) {
    const auto addresses = options.address
                               ? std::vector{*options.address}
                               : std::vector{*Address::parse("::"), *Address::parse("0.0.0.0")};
    for (int port = options.lowest_port; port <= options.highest_port; ++port) {
        for (const auto& address : addresses) {
            if (auto listener = try_listening(address, port)) return listener;
        }
    }
    throw InputError(with_errno("cannot listen where --control-address and --control-ports say"));
}

SocketAddress local_end_of(const FileDescriptor& socket) {
    SocketAddress local;
    getsockname(socket.get(), local.get(), &local.length);
    return local;
}

}  // namespace

struct ControlServer::State {
    EventLoop& loop;
    FileDescriptor listener;
    ControlTicket ticket;
    std::list<Caller> strangers;
    std::map<int, std::vector<Caller>> callers_by_job;
    UvHandle<uv_poll_t> watcher{this};

    /// Takes a quarter of the room at a time, so that each caller has some turns to speak in.
    void accept_waiting() {
        const auto room = max_strangers();
        sort_out_strangers();
        for (std::size_t count = 0; count < room / 4; ++count) {
            FileDescriptor socket(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
            if (!socket) return;
            const auto via = address_in(local_end_of(socket).get()).value_or(Address{});
            strangers.push_back(
                {std::make_unique<Channel>(loop, std::move(socket), max_greeting_bytes), via});
            if (strangers.size() > room) strangers.pop_front();
        }
    }

    void sort_out_strangers() {
        strangers.remove_if([&](Caller& each) { return admit_or_refuse(each); });
    }

    /// Returns false while the stranger has yet to speak.
    bool admit_or_refuse(Caller& stranger) {
        const auto greeting = stranger.channel->receive();
        if (!greeting) return stranger.channel->has_ended();
        const auto job = ticket.job_of_caller(*greeting);
        if (!job) return true;
        stranger.channel->trust();
        stranger.channel->send(ticket.server_secret + '\n');
        callers_by_job[*job].push_back(std::move(stranger));
        return true;
    }
};

ControlServer::ControlServer(EventLoop& loop, const ControlOptions& options)
    : state_(new State{.loop = loop, .listener = start_listening(options)}) {
    auto local = local_end_of(state_->listener);
    state_->ticket = {.worker_secret = new_secret(),
                      .server_secret = new_secret(),
                      .server_hostname = own_hostname(),
                      // The port is at the same place in both families.
                      .port = ntohs(reinterpret_cast<sockaddr_in*>(local.get())->sin_port)};
    check_uv(uv_poll_init(loop.native(), state_->watcher.get(), state_->listener.get()),
             "cannot watch the control port");
    uv_poll_start(state_->watcher.get(), UV_READABLE, [](uv_poll_t* watcher, int, int) {
        try {
            static_cast<State*>(watcher->data)->accept_waiting();
        } catch (const std::exception&) {
            return;  // Out of resources. The connection is closed, and a worker calls again.
        }
    });
}

ControlServer::~ControlServer() = default;

ControlTicket ControlServer::new_ticket() {
    ++state_->ticket.job;
    return state_->ticket;
}

std::vector<Caller> ControlServer::take_callers(int job) {
    state_->sort_out_strangers();
    auto entry = state_->callers_by_job.extract(job);
    return entry ? std::move(entry.mapped()) : std::vector<Caller>{};
}

}  // namespace fabscope
