#pragma once

#include <string>
#include <vector>

#include "model/graph.hpp"
#include "runtime/phase.hpp"

namespace toporank {

struct LevelTraffic {
  std::string name;
  Weight before = 0;
  Weight after = 0;

  void serialize(auto& archive) { archive(name, before, after); }
};

struct Figures {
  double cost = 0;
  Weight off_node = 0;
  Weight busiest_load = 0;
  std::string busiest_host;

  void serialize(auto& archive) { archive(cost, off_node, busiest_load, busiest_host); }
};

/// One call's plan as its caller sees it: by rank, and in words. All ranks hold the same, apart
/// from their own times.
struct Report {
  std::vector<int> new_rank;  ///< By old rank, for the members of the topology.
  std::vector<int> old_rank;  ///< By new rank.
  int moved = 0;
  std::vector<LevelTraffic> levels;
  Figures before;
  Figures after;
  double speedup = 1;
  double least_speedup = 1;
  std::string machine;
  std::string mapper = "none";
  std::string reason;
  double mapping_cpu_seconds = 0;
  double mapping_path_seconds = 0;
  PhaseSeconds phase_seconds{};

  bool was_planned() const { return !levels.empty(); }

  void serialize(auto& archive) {
    archive(new_rank, old_rank, moved, levels, before, after, speedup, least_speedup, machine,
            mapper, reason, mapping_cpu_seconds, mapping_path_seconds);
  }
};

}  // namespace toporank
