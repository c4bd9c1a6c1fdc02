#pragma once

#include <optional>

#include "advice/allocation.hpp"
#include "advice/machine_flags.hpp"
#include "hardware/host_files.hpp"

namespace toporank {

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
