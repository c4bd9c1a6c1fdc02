#pragma once

#include <string>
#include <vector>

#include "core/machine.hpp"

namespace toporank {

/// A rank's site, and what a launcher must be told to put it there. No CPUs means unbound.
struct Seat {
  Site site;
  std::vector<int> cpus;   ///< OS ids of hardware threads, ascending.
  std::vector<int> cores;  ///< hwloc's logical ids of their cores, ascending.

  static void fields(auto& self, auto& visit) { visit(self.site, self.cpus, self.cores); }
};

/// What a node says about itself.
struct NodeIdentity {
  std::string host;
  std::string launcher_host;   ///< What Hydra calls it, if Hydra launched it.
  std::string switch_address;  ///< SLURM_TOPOLOGY_ADDR, if that is set and unambiguous.
  int gpus = 0;                ///< Known only inside a job.

  static void fields(auto& self, auto& visit) {
    visit(self.host, self.launcher_host, self.switch_address, self.gpus);
  }
};

/// Where the ranks of a job run.
struct RankLayout {
  std::vector<NodeIdentity> nodes;
  std::vector<Seat> seats;  ///< Of each rank.

  static void fields(auto& self, auto& visit) { visit(self.nodes, self.seats); }
};

}  // namespace toporank
