#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/machine.hpp"

namespace toporank {

/// A rank's location, and what a launcher must be told to put it there. No CPUs means unbound.
struct Binding {
  Location location;
  std::vector<int> cpus;    ///< OS ids of hardware threads, ascending.
  std::vector<int> cores;   ///< hwloc's logical ids of their cores, ascending.
  std::vector<int> gpus{};  ///< Those that the advisor has given it, counted in PCI order.

  void serialize(auto& archive) { archive(location, cpus, cores); }
};

enum class GpuVendor { nvidia, amd, intel };

/// What a node says about itself.
struct NodeIdentity {
  std::string host;
  std::string launcher_host;   ///< What Hydra calls it, if Hydra launched it.
  std::string switch_address;  ///< SLURM_TOPOLOGY_ADDR, if that is set and unambiguous.
  int gpus = 0;
  /// The cores that a cgroup hides, and that Open MPI therefore does not count; if that is known.
  std::optional<std::vector<int>> reserved_cores{};

  void serialize(auto& archive) {
    archive(host, launcher_host, switch_address, gpus, reserved_cores);
  }
};

/// Where the ranks of a job run.
struct RankLayout {
  std::vector<NodeIdentity> nodes;
  std::vector<Binding> bindings;  ///< Of each rank.

  void serialize(auto& archive) { archive(nodes, bindings); }
};

/// The node of each rank.
inline std::vector<int> nodes_of(const RankLayout& layout) {
  std::vector<int> nodes;
  for (const Binding& binding : layout.bindings) nodes.push_back(binding.location.node);
  return nodes;
}

}  // namespace toporank
