// What the kernel and UCX say of a host.

#include <sys/prctl.h>
#include <unistd.h>

#include <array>

#include "bench/memory.hpp"
#include "diag/inventory_findings.hpp"
#include "diag/live/ucx_log.hpp"
#include "report/inventory_text.hpp"
#include "sweep/watch/processes.hpp"
#include "tests/fuzz/targets.hpp"
#include "transports/counters.hpp"
#include "transports/sysfs.hpp"
#include "transports/ucx_settings.hpp"

namespace fabscope::fuzz {
namespace {

/// Gives each file the next piece of the input. Form feeds divide the pieces.
Path write_tree(const std::string& root, const Strings& files, std::string_view input) {
    auto contents = pieces_of(input, '\f');
    contents.resize(files.size());
    for (std::size_t index = 0; index < files.size(); ++index) {
        scratch().write(root + '/' + files[index], contents[index]);
    }
    return scratch().path() / root;
}

Strings sysfs_attributes() {
    Strings files;
    for (const std::string name :
         {"ports/1/state", "ports/1/link_layer", "ports/1/rate", "ports/1/gids/0",
          "ports/1/gid_attrs/types/0", "ports/1/gid_attrs/ndevs/0",
          "ports/1/counters/port_xmit_data", "fw_ver", "node_type", "tc/1/traffic_class",
          "device/uevent", "device/numa_node", "device/local_cpulist", "device/current_link_width",
          "device/max_link_width", "device/current_link_speed", "device/max_link_speed"}) {
        files.push_back("class/infiniband/mlx5_0/" + name);
    }
    for (const std::string name : {"operstate", "flags", "mtu", "speed", "type", "dev_port",
                                   "statistics/tx_bytes", "device/infiniband/mlx5_0"}) {
        files.push_back("class/net/ens1/" + name);
    }
    return files;
}

void fuzz_sysfs(std::string_view input) {
    const auto root = write_tree("sys", sysfs_attributes(), input);
    Host host{.name = "node1"};
    host.net_devices = transports::read_net_devices(root, {{"ens1", {"10.1.0.1/24"}}});
    host.rdma_ports = transports::read_rdma_ports(root, host.net_devices);
    transports::read_counters({"ens1", "mlx5_0:1"}, root);
    require_safe_for_terminal(report::check_text({host}, diag::inventory_findings({host}), {}));
}

void fuzz_proc(std::string_view input) {
    // A process's name is the one part of /proc/PID/stat that anybody can choose.
    std::array<char, 16> before{};
    prctl(PR_GET_NAME, before.data());
    const std::string name(input.substr(0, std::min(input.find('\0'), before.size() - 1)));
    prctl(PR_SET_NAME, name.c_str());
    const auto self = sweep::watch::running_process(getpid());
    prctl(PR_SET_NAME, before.data());
    require(self && self->parent == getppid(), "a name cannot pass for other fields");

    const Strings files{"proc/meminfo", "proc/self/status", "sys/fs/cgroup/job/memory.max",
                        "sys/fs/cgroup/job/memory.stat", "proc/self/cgroup"};
    // Groups are paths, which must stay inside the tree.
    if (!mentions(input, "..")) bench::free_memory_per_rank(2, write_tree("root", files, input));
}

void fuzz_process_tables(std::string_view input) {
    require(sweep::watch::pending_signals_in(input) == 0 || mentions(input, "ShdPnd:"),
            "signals come from their own line");
    for (const auto& connection : sweep::watch::connections_in(input)) {
        require(Address::parse(connection.peer.text()) == connection.peer, "a peer is an address");
    }
}

void fuzz_ucx_conf(std::string_view input) {
    const auto folder = write_tree("conf", {"ucx.conf"}, input);
    for (const auto& [name, value] : transports::ucx_settings_in_effect({folder})) {
        require(name.starts_with("UCX_"), "only UCX's variables are kept");
    }
}

void fuzz_ucx_log(std::string_view input) {
    diag::UcxLog log;
    log.read({"launch.log", std::string(input)}, {{.name = "n1", .hostname = "node1"}});
    for (const auto& lane : log.lanes) require_safe_for_terminal(lane.transport + lane.device);
    for (const auto& error : log.errors) require_safe_for_terminal(error.evidence.text);
}

}  // namespace

Targets system_targets() {
    return {{"sysfs", fuzz_sysfs},
            {"proc", fuzz_proc},
            {"process-tables", fuzz_process_tables},
            {"ucx-conf", fuzz_ucx_conf},
            {"ucx-log", fuzz_ucx_log}};
}

}  // namespace fabscope::fuzz
