#include "diag/live/log_cause.hpp"

#include <fmt/format.h>

#include "base/collections.hpp"
#include "base/hostlist.hpp"

namespace fabscope::diag {

void use_run_names(Strings& names, const std::vector<Host>& hosts) {
    for (auto& name : names) {
        const auto* host =
            find_where(hosts, [&](const Host& each) { return same_host(each.hostname, name); });
        if (host != nullptr) name = host->name;
    }
}

std::optional<Finding> logged_cause(const std::vector<LogText>& logs,
                                    const std::vector<Host>& hosts) {
    auto cause = explain_texts(logs, Failure::seen).root_cause;
    if (cause) {
        use_run_names(cause->hosts, hosts);
        use_run_names(cause->witnesses, hosts);
    }
    return cause;
}

bool is_specific(const Finding& logged) {
    constexpr std::array general{"application-abort",
                                 "application-crash",
                                 "device-unavailable",
                                 "job-cancelled",
                                 "no-common-transport",
                                 "peer-died",
                                 "rank-missing",
                                 "rdma-peer-unreachable",
                                 "tcp-connect-failed",
                                 "transport-unavailable",
                                 "unknown"};
    // From a bare SIGKILL, a log can only guess at the kernel.
    const bool guessed_kill =
        logged.id == "out-of-memory-kill" && logged.confidence == Confidence::likely;
    return !guessed_kill && !contains(general, logged.id);
}

Status status_for(const Finding& cause, bool timed_out) {
    constexpr std::array absences{"device-unavailable", "gid-invalid", "rdma-link-down",
                                  "transport-unavailable"};
    if (contains(absences, cause.id)) return Status::unavailable;
    return timed_out ? Status::timeout : Status::failed;
}

Finding data_corruption(const Strings& hosts, const std::string& detail) {
    Finding finding{.id = "data-corruption",
                    .fix =
                        "Keep jobs off this path. Try it with checksum offload off, then suspect "
                        "the driver, the firmware and the hosts' memory.",
                    .evidence = {{.text = detail}}};
    for (const auto& host : hosts) add_once(finding.hosts, host);
    finding.summary = fmt::format("A payload arrived changed on {}.", fold_hostlist(finding.hosts));
    return finding;
}

}  // namespace fabscope::diag
