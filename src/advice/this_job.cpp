#include "advice/this_job.hpp"

#include <algorithm>
#include <set>

#include "hardware/host_list.hpp"
#include "hardware/own_cpus.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

bool is_this_host(std::string_view name) {
  // Slurm's name for a node need not be its host name.
  const char* slurms = std::getenv("SLURMD_NODENAME");
  return short_name(name) == short_name(own_host_name()) || (slurms && name == slurms);
}

}  // namespace

ThisJob ThisJob::observe() {
  const auto number = [](const char* name) {
    const char* value = std::getenv(name);
    return value ? std::max(0, parse_number<int>(value).value_or(0)) : 0;
  };
  const char* cpus = std::getenv("SLURM_JOB_CPUS_PER_NODE");
  std::vector<Host> hosts = hosts_of_job();
  if (hosts.empty()) return {};
  return {std::move(hosts), std::getenv("SLURM_JOB_NODELIST") || std::getenv("SLURM_NODELIST"),
          number("SLURM_GPUS_ON_NODE"), cpus ? expand_counts(cpus) : std::vector<int>{},
          number("SLURM_CPUS_PER_TASK")};
}

bool ThisJob::has_hosts_of(const std::vector<Host>& others) const {
  std::set<std::string_view> names;
  for (const Host& host : hosts) names.insert(short_name(host.name));
  return std::all_of(others.begin(), others.end(), [&](const Host& host) {
    return host.name.starts_with('+') || names.contains(short_name(host.name));
  });
}

bool ThisJob::has_part_of(size_t host, const NodeHardware& node) const {
  return host < cpus.size() && cpus[host] != node.core_count() && cpus[host] != node.thread_count();
}

int ThisJob::cores_per_task(size_t host, const NodeHardware& node) const {
  const bool counts_cores = host < cpus.size() && cpus[host] == node.core_count();
  const int per_core = counts_cores ? 1 : node.thread_count() / node.core_count();
  return (cpus_per_task + per_core - 1) / per_core;
}

bool ThisJob::made(const RankLayout& recorded) const {
  std::set<std::string_view> names;
  for (const Host& host : hosts) names.insert(short_name(host.name));
  const bool has_same_hosts =
      hosts.size() == recorded.nodes.size() &&
      std::all_of(recorded.nodes.begin(), recorded.nodes.end(), [&](const NodeIdentity& node) {
        return names.contains(short_name(node.host)) ||
               names.contains(short_name(node.launcher_host));
      });
  const std::vector<int> allowed = own_cpus();
  return has_same_hosts &&
         std::all_of(recorded.bindings.begin(), recorded.bindings.end(), [&](const Binding& rank) {
           return std::includes(allowed.begin(), allowed.end(), rank.cpus.begin(),
                                rank.cpus.end()) ||
                  !is_this_host(recorded.nodes[rank.location.node].host);
         });
}

std::optional<ThisJob::Nodes> ThisJob::nodes() const {
  if (std::none_of(hosts.begin(), hosts.end(),
                   [](const Host& host) { return is_this_host(host.name); }))
    return std::nullopt;
  std::vector<int> counts = cpus;
  if (counts.empty()) {
    for (const Host& host : hosts) counts.push_back(host.slots);
  }
  NodeHardware allowed = NodeHardware::of_this_host(false);
  const bool fit_here = std::all_of(hosts.begin(), hosts.end(), [&](const Host& host) {
    return host.slots <= allowed.thread_count();
  });
  if (!fit_here || std::count(counts.begin(), counts.end(), counts.front()) < std::ssize(counts))
    return Nodes{};
  const int threads = NodeHardware::of_this_host(true).thread_count();
  const bool are_whole = allowed.thread_count() == threads && std::ssize(own_cpus()) >= threads &&
                         (cpus.empty() || cpus.front() >= allowed.core_count());
  return Nodes{std::move(allowed), are_whole};
}

}  // namespace toporank
