#include "sweep/watch/launcher_links.hpp"

#include <fmt/format.h>

#include <set>

#include "base/collections.hpp"
#include "base/environment.hpp"
#include "base/hostlist.hpp"
#include "base/interfaces.hpp"
#include "sweep/watch/processes.hpp"

namespace fabscope::sweep::watch {
namespace {

/// Past these, daemons report to each other in a tree, and not all to the launcher.
constexpr std::size_t open_mpi_fan_out = 64;
constexpr std::size_t hydra_fan_out = 16;

std::vector<Address> tcp_peers_of(pid_t pid) {
    const auto folder = fmt::format("/proc/{}/fd", pid);
    std::set<std::string> open_files;
    for (const int descriptor : numbered_entries(folder)) {
        std::error_code closed;
        open_files.insert(
            std::filesystem::read_symlink(fmt::format("{}/{}", folder, descriptor), closed));
    }
    std::vector<Address> peers;
    for (const char* table : {"net/tcp", "net/tcp6"}) {
        for (const auto& connection : connections_in(process_file(pid, table))) {
            if (open_files.contains(connection.file)) add_once(peers, connection.peer);
        }
    }
    return peers;
}

bool is_launcher_process(const Process& process) {
    constexpr std::array names{"mpirun", "mpiexec", "orterun", "prterun", "prte"};
    return contains(names, process.name.substr(0, process.name.find('.')));
}

}  // namespace

Strings find_unreached_hosts(pid_t ancestor, LauncherKind kind, const diag::LaunchLayout& layout) {
    // Hydra leaves out the hosts that get no rank.
    auto hosts = layout.hosts;
    if (kind == LauncherKind::hydra) {
        std::erase_if(hosts, [&](auto& host) { return !contains(layout.host_of_rank, host); });
    }
    if (hosts.size() > (kind == LauncherKind::hydra ? hydra_fan_out : open_mpi_fan_out)) return {};
    auto launchers = descendants_of(ancestor);
    std::erase_if(launchers, [](const Process& each) { return !is_launcher_process(each); });
    if (kind == LauncherKind::slurm || launchers.empty()) return {};

    const auto is_own = [own = own_addresses()](const Address& address) {
        return address.is_loopback() ||
               std::ranges::count(own, address, &InterfaceAddress::address) > 0;
    };
    std::vector<Address> peers;
    for (const auto& launcher : launchers) append(peers, tcp_peers_of(launcher.pid));
    std::erase_if(peers, is_own);

    auto strangers = peers;
    Strings unreached;
    for (const auto& host : hosts) {
        const auto addresses = resolve(host);
        if (same_host(host, own_hostname()) || std::ranges::any_of(addresses, is_own)) continue;
        const auto is_its = [&](const Address& peer) { return contains(addresses, peer); };
        if (std::ranges::none_of(peers, is_its)) unreached.push_back(host);
        std::erase_if(strangers, is_its);
    }
    // A daemon may have called from another of its host's addresses.
    return strangers.empty() ? unreached : Strings{};
}

}  // namespace fabscope::sweep::watch
