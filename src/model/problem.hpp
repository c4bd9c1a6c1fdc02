#pragma once

#include <algorithm>

#include "model/machine.hpp"
#include "model/placement.hpp"
#include "model/traffic.hpp"

namespace toporank {

/// What a placement must respect. A slot's process is the vertex that was launched there.
struct Constraints {
  bool pins_first = false;         ///< Vertex 0 keeps its slot.
  bool keeps_nodes = false;        ///< Every vertex keeps its node.
  bool keeps_local_order = false;  ///< The k-th process of a node gets its k-th lowest vertex.
  /// Of each vertex, which only a process of its own class may get. Empty if all are alike.
  std::vector<int> classes{};

  /// Whether some vertices that are free to move may not trade places.
  bool has_classes() const {
    return !classes.empty() && std::adjacent_find(classes.begin() + pins_first, classes.end(),
                                                  std::not_equal_to()) != classes.end();
  }

  /// Whether it matters which process gets a vertex, and not only which slot.
  bool ties_vertices_to_processes() const { return keeps_local_order || has_classes(); }
};

/// As many vertices as slots, and where they are now.
struct Problem {
  const Traffic& traffic;
  const Machine& machine;
  const Placement& launch;
  Constraints constraints{};
};

}  // namespace toporank
