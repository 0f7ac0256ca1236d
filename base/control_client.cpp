#include "base/control_client.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/collections.hpp"
#include "base/environment.hpp"
#include "base/interfaces.hpp"
#include "base/text.hpp"

namespace fabscope {
namespace {

constexpr unsigned unacknowledged_limit_ms = 15'000;
constexpr Seconds calling_limit{20};
constexpr Seconds answer_limit{10};
constexpr Seconds first_connect_limit{0.25};

FileDescriptor connect_within(const Address& address, int port, Seconds longest) {
    auto remote = SocketAddress::of(address, port);
    FileDescriptor socket(
        ::socket(remote.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!socket) return {};
    if (connect(socket.get(), remote.get(), remote.length) != 0 && errno != EINPROGRESS) return {};
    pollfd connected{.fd = socket.get(), .events = POLLOUT};
    poll(&connected, 1, static_cast<int>(longest.count() * 1000));
    if (connected.revents != POLLOUT) return {};

    const int on = 1;
    fcntl(socket.get(), F_SETFL, 0);
    setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(socket.get(), IPPROTO_TCP, TCP_USER_TIMEOUT, &unacknowledged_limit_ms,
               sizeof unacknowledged_limit_ms);
    return socket;
}

FileDescriptor try_calling(const ControlTicket& ticket, const Address& address, Seconds longest) {
    auto socket = connect_within(address, ticket.port, longest);
    if (!socket) return {};
    BlockingChannel channel(std::move(socket));
    channel.send(ticket.greeting() + '\n');
    const auto answer = channel.receive(answer_limit);
    if (!answer || !secrets_match(*answer, ticket.server_secret)) return {};
    return channel.release();
}

std::vector<Address> addresses_to_call(const ControlTicket& ticket) {
    auto addresses = ticket.addresses;
    if (ticket.server_hostname == own_hostname()) {
        addresses.insert(addresses.begin(), *Address::parse("127.0.0.1"));
        return addresses;
    }
    // A container bridge has one address on every host. A call to it would stay on this host, and
    // give the secret to whichever user listens there.
    for (const auto& own : own_addresses()) std::erase(addresses, own.address);
    // None is left if only the name differs, as in a container on the host's network.
    return addresses.empty() ? ticket.addresses : addresses;
}

/// Whether the parent is a daemon that a launcher started for this one job.
bool parent_is_job_daemon() {
    const Path parent = fmt::format("/proc/{}", getppid());
    const auto name = read_attribute(parent / "comm").value_or("");
    return contains(Strings{"orted", "prted", "hydra_pmi_proxy"}, name);
}

}  // namespace

FileDescriptor call_server(const ControlTicket& ticket) {
    const auto addresses = addresses_to_call(ticket);
    // Short tries first, so that a dead address at the front of the list costs little.
    const auto deadline = Clock::now() + calling_limit;
    for (Seconds patience = first_connect_limit; patience < calling_limit / 2; patience *= 3) {
        for (const auto& address : addresses) {
            if (Clock::now() > deadline) break;
            if (auto socket = try_calling(ticket, address, patience)) return socket;
        }
        std::this_thread::sleep_for(first_connect_limit);
    }
    Strings tried;
    for (const auto& address : addresses) tried.push_back(address.text());
    throw Error(fmt::format("{} cannot call back to {} on port {} at {}", own_hostname(),
                            ticket.server_hostname, ticket.port, in_words(tried)));
}

void leave_job(bool cut) {
    if (cut && parent_is_job_daemon()) kill(getppid(), SIGKILL);
    _exit(static_cast<int>(ExitStatus::cannot_continue));
}

}  // namespace fabscope
