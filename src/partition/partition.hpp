#pragma once

#include <vector>

#include "model/graph.hpp"

namespace toporank {

/// The question that each branching of the machine asks: divide a graph into parts of exactly these
/// sizes, cutting the least weight.
struct PartitionProblem {
  Graph graph;
  std::vector<int> sizes;
  Vertex locked = -1;             ///< A vertex that refinement must leave in its part, if any.
  std::vector<Weight> outside{};  ///< Each vertex's weight to other problems, if loads matter.
  std::vector<int> widths{};      ///< How many ranks each vertex stands for, if not one.

  int part_count() const { return static_cast<int>(sizes.size()); }
  int width(Vertex v) const { return widths.empty() ? 1 : widths[v]; }
  void serialize(auto& archive) { archive(graph, sizes, locked, outside, widths); }
};

/// The part of each vertex.
using Partition = std::vector<int>;

/// Lower is better: the weight between parts, then the most of it that one part carries.
struct Cut {
  Weight weight = 0;
  Weight busiest = 0;

  bool operator<(const Cut& other) const {
    return weight != other.weight ? weight < other.weight : busiest < other.busiest;
  }
};
Cut cut_of(const PartitionProblem& split, const Partition& parts);

/// Fills the parts one after another with vertices 0, 1, 2, ...
Partition consecutive_parts(const std::vector<int>& sizes);

/// The vertices of each part, in ascending order.
std::vector<std::vector<Vertex>> members_of(const Partition& parts, int part_count);

}  // namespace toporank
