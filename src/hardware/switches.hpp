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

/// The nodes in the order of their names, with numbers taken as numbers. Empty if that is the order
/// that they are in, or if the names do not tell them apart.
std::vector<int> order_by_name(const std::vector<std::string>& names);

/// The machine that the first `count` ranks form, and their launch order on it.
struct Located {
  Machine machine;
  Placement launch;
  std::vector<std::string> node_names;  ///< In the order of the machine.
  std::vector<int> nodes_by_name;

  /// In which vertex 0 keeps its slot. It refers to this and to the traffic.
  Problem problem(const Traffic& traffic) const {
    return {traffic, machine, launch, true, false, nodes_by_name};
  }
};
Located machine_of(const RankLayout& layout, int count, const std::string& switches_option);

/// SLURM_TOPOLOGY_ADDR, or nothing if its pattern shows that a name in it contains a dot.
std::string usable_switch_address(const char* address, const char* pattern);

}  // namespace toporank
