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
  const char* gpus = std::getenv("SLURM_GPUS_ON_NODE");
  return {hosts_of_job(), std::getenv("SLURM_JOB_NODELIST") || std::getenv("SLURM_NODELIST"),
          gpus ? parse_number<int>(gpus).value_or(0) : 0};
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
  const char* listed = std::getenv("SLURM_JOB_CPUS_PER_NODE");
  std::vector<int> cpus = listed ? expand_counts(listed) : std::vector<int>{};
  const bool knows_cpus = !cpus.empty();
  if (!knows_cpus) {
    for (const Host& host : hosts) cpus.push_back(host.slots);
  }
  NodeHardware allowed = NodeHardware::of_this_host(false);
  const bool fit_here = std::all_of(hosts.begin(), hosts.end(), [&](const Host& host) {
    return host.slots <= allowed.thread_count();
  });
  if (!fit_here || std::count(cpus.begin(), cpus.end(), cpus.front()) < std::ssize(cpus))
    return Nodes{};
  const int threads = NodeHardware::of_this_host(true).thread_count();
  const bool are_whole = allowed.thread_count() == threads && std::ssize(own_cpus()) >= threads &&
                         (!knows_cpus || cpus.front() >= allowed.core_count());
  return Nodes{std::move(allowed), are_whole};
}

}  // namespace toporank
