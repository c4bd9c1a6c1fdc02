#pragma once

#include "model/machine.hpp"
#include "model/placement.hpp"
#include "model/traffic.hpp"

namespace toporank {

/// As many vertices as slots, and where they are now.
struct Problem {
  const Traffic& traffic;
  const Machine& machine;
  const Placement& launch;
  bool pin_first = false;                ///< Vertex 0 keeps its slot.
  bool keep_nodes = false;               ///< Every vertex keeps its node.
  std::span<const int> nodes_by_name{};  ///< Empty if the names say no more than launch order.
};

}  // namespace toporank
