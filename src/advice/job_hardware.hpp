#pragma once

#include "advice/machine_flags.hpp"
#include "advice/node_descriptions.hpp"
#include "advice/this_job.hpp"

namespace toporank {

/// What is known of the inside of a job's nodes.
struct JobHardware {
  std::vector<NodeDescription> descriptions;  ///< None if ranks cannot be given fixed CPUs.
  bool binds_relatively = false;              ///< As for LaunchRequest.
  int gpus_per_shared_node = 0;               ///< Of the nodes that it has only a part of.
};

/// From --node, or else from this host if it is one of the scheduler's job.
JobHardware hardware_of(const MachineFlags& flags, const ThisJob& job,
                        const std::vector<Host>& hosts);

}  // namespace toporank
