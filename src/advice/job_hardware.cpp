#include "advice/job_hardware.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

JobHardware observed(const MachineFlags& flags, const ThisJob& job) {
  std::optional<ThisJob::Nodes> nodes = job.nodes();
  const bool binds_gpus = flags.gpus_per_rank > 0;
  if (!nodes && (flags.cores_per_rank > 0 || binds_gpus)) {
    fail(Fault::usage, "--{}-per-rank needs --node, to know what a node has",
         binds_gpus ? "gpus" : "cores");
  }
  JobHardware result{{}, nodes && !nodes->are_whole};
  if (result.binds_relatively && binds_gpus) {
    fail(Fault::usage,
         "this job may have other CPUs and GPUs on each node; if all are like this one, give "
         "--node this");
  }
  if (nodes && nodes->hardware) {
    if (nodes->hardware->gpu_count() == 0) nodes->hardware->assume_gpus(flags.gpus_per_node);
    result.descriptions.push_back({{}, std::move(*nodes->hardware)});
  }
  return result;
}

/// A description cannot tell which part of a node the job has.
void fit_to_job(JobHardware& given, const MachineFlags& flags, const ThisJob& job,
                const std::vector<Host>& hosts) {
  const bool binds_gpus = flags.gpus_per_rank > 0;
  const std::vector<int> described_by = match_descriptions(given.descriptions, hosts);
  for (size_t host = 0; host < hosts.size(); ++host) {
    const NodeHardware& node = given.descriptions[described_by[host]].hardware;
    if (!job.has_part_of(host, node)) continue;
    if (binds_gpus) {
      fail(Fault::usage,
           "this job has {} CPUs on host {}, but --node has {} cores, so which GPUs it has is "
           "not known; ask for whole nodes, or export the node from inside the job",
           job.cpus[host], excerpt(hosts[host].name), node.core_count());
    }
    given.gpus_per_shared_node = std::max(given.gpus_per_shared_node, node.gpu_count());
    given.binds_relatively = true;
  }
  if (given.binds_relatively) given.descriptions.clear();
  // What this host allows is not what the others do, unless all have the whole node.
  const bool is_from_here = flags.node.front() == "this" && !binds_gpus;
  if (const auto nodes = is_from_here ? job.nodes() : std::nullopt)
    given.binds_relatively |= !nodes->are_whole;
}

}  // namespace

JobHardware hardware_of(const MachineFlags& flags, const ThisJob& job,
                        const std::vector<Host>& hosts) {
  if (flags.node.empty()) return observed(flags, job);
  JobHardware given;
  for (const std::string& value : flags.node)
    given.descriptions.push_back(NodeDescription::load(value, flags.gpus_per_node));
  if (!job.hosts.empty()) fit_to_job(given, flags, job, hosts);
  return given;
}

}  // namespace toporank
