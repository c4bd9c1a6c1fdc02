#pragma once

#include <string>
#include <vector>

#include "model/binding.hpp"
#include "model/problem.hpp"

namespace toporank {

/// The switches above each node. `option` is the value of the option `switches`; if it is empty,
/// the nodes' own Slurm addresses are used, where all have one. Empty if nothing is known.
SwitchPaths switches_above(const std::vector<NodeIdentity>& nodes, const std::string& option);

inline bool is_xname_option(std::string_view option) {
  return option == "xname" || option.starts_with("xname:");
}

/// The machine that some processes form, and where each is on it.
struct Located {
  Machine machine;
  Placement launch;

  /// Inside MPI rank 0 keeps its slot. The result refers to this and to the traffic.
  Problem problem(const Traffic& traffic, Constraints constraints = {}) const {
    constraints.pins_first = true;
    return {traffic, machine, launch, std::move(constraints)};
  }

  /// Processes stay where they are: each takes the rank that a placement puts in its slot.
  std::vector<int> new_ranks(const Placement& placement) const;
  Placement placement_for(std::span<const int> new_rank) const;
};

/// The one route to a Machine, for the advisor and inside MPI.
Located machine_of(std::span<const Location> locations, const std::vector<NodeIdentity>& nodes,
                   const SwitchPaths& switches);

/// The same for the first `count` ranks of a job.
Located machine_of(const RankLayout& layout, int count, const std::string& switches_option);

/// SLURM_TOPOLOGY_ADDR, or nothing if its pattern shows that a name in it contains a dot.
std::string usable_switch_address(const char* address, const char* pattern);

}  // namespace toporank
