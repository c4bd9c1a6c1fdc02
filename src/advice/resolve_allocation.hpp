#pragma once

#include <optional>

#include "advice/allocation.hpp"
#include "hardware/host_files.hpp"

namespace toporank {

struct MachineFlags {
  std::string machine;
  std::vector<std::string> node;
  std::string hosts;
  std::string hostfile;
  int nodes = 0;
  int ranks_per_node = 0;
  int cores_per_rank = 0;
  int gpus_per_node = 0;
  std::optional<int> gpus_per_rank;
  std::string baseline;

  bool gives_nodes() const {
    return !machine.empty() || !hosts.empty() || !hostfile.empty() || nodes > 0;
  }
};

struct AllocationRequest {
  const MachineFlags& flags;
  const std::optional<RankLayout>& recorded;
  std::string switches;
  int ranks = 0;
  /// What the launcher does with fewer ranks than slots. By default, what the scheduler's own does.
  std::optional<bool> spreads_evenly{};
  /// Those of a placement that is to be scored, for whatever the flags leave open.
  std::vector<Host> placed_hosts{};
};

/// From the flags, else the scheduler's variables, else the recording.
Allocation resolve_allocation(const AllocationRequest& request);

}  // namespace toporank
