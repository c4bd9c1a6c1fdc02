#pragma once

#include <optional>
#include <string>

#include "core/seat.hpp"
#include "mappers/problem.hpp"

namespace toporank {

struct WorkloadFlags {
  std::string graph;
  std::string graph_format;
  std::string grid;
  std::string periods;
  std::string stencil = "star";
  std::string weights;
  int ranks = 0;

  bool given() const { return !graph.empty() || !grid.empty(); }
};

/// The traffic to be placed, from a file, a recording or a grid's shape.
struct Workload {
  Traffic traffic;
  double unit = 1;
  std::string name;
  std::string format;
  std::optional<RankLayout> recorded;  ///< Where the ranks ran, for a recording.
};

Workload load_workload(const WorkloadFlags& flags);
Workload load_recording(const std::string& folder);

}  // namespace toporank
