#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/graph.hpp"
#include "runtime/phase.hpp"

namespace toporank {

struct LevelTraffic {
  std::string name;
  Weight before = 0;
  Weight after = 0;

  static void fields(auto& self, auto& visit) { visit(self.name, self.before, self.after); }
};

struct Figures {
  double cost = 0;
  Weight off_node = 0;
  Weight busiest_load = 0;
  std::string busiest_host;

  static void fields(auto& self, auto& visit) {
    visit(self.cost, self.off_node, self.busiest_load, self.busiest_host);
  }
};

/// What one call decided. All ranks hold the same, apart from their own times.
struct Report {
  std::vector<int> new_rank;  ///< By old rank, for the members of the topology.
  std::vector<int> old_rank;  ///< By new rank.
  int moved = 0;
  std::vector<LevelTraffic> levels;
  Figures before;
  Figures after;
  std::string machine;
  std::string mapper = "none";
  std::string reason;
  double mapping_cpu_seconds = 0;
  double mapping_path_seconds = 0;
  std::array<double, phase_names.size()> phase_seconds{};

  static void fields(auto& self, auto& visit) {
    visit(self.new_rank, self.old_rank, self.moved, self.levels, self.before, self.after,
          self.machine, self.mapper, self.reason, self.mapping_cpu_seconds,
          self.mapping_path_seconds);
  }
};

}  // namespace toporank
