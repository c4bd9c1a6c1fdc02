#pragma once

#include <string>
#include <vector>

#include "model/machine.hpp"

namespace toporank {

/// A rank's location, and what a launcher must be told to put it there. No CPUs means unbound.
struct Binding {
  Location location;
  std::vector<int> cpus;   ///< OS ids of hardware threads, ascending.
  std::vector<int> cores;  ///< hwloc's logical ids of their cores, ascending.

  void serialize(auto& archive) { archive(location, cpus, cores); }
};

/// What a node says about itself.
struct NodeIdentity {
  std::string host;
  std::string launcher_host;   ///< What Hydra calls it, if Hydra launched it.
  std::string switch_address;  ///< SLURM_TOPOLOGY_ADDR, if that is set and unambiguous.
  int gpus = 0;                ///< Known only inside a job.

  void serialize(auto& archive) { archive(host, launcher_host, switch_address, gpus); }
};

/// Where the ranks of a job run.
struct RankLayout {
  std::vector<NodeIdentity> nodes;
  std::vector<Binding> bindings;  ///< Of each rank.

  void serialize(auto& archive) { archive(nodes, bindings); }
};

}  // namespace toporank
