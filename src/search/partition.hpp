#pragma once

#include <vector>

#include "model/graph.hpp"

namespace toporank {

/// One way in which switches may join the parts, whose uplinks are to be spared.
struct Uplinks {
  std::vector<int> switch_of;  ///< For each part, and then for each part of the surroundings.
  std::vector<Weight> loads;   ///< Of each switch, at the start.
  double capacity = 1;         ///< Of a switch's uplinks, over that of a part's link.
  double peak = 0;             ///< The highest load at the start, also outside this problem.
  double ceiling = 0;          ///< The load above which the exchange is slower than at launch.

  void serialize(auto& archive) { archive(switch_of, loads, capacity, peak, ceiling); }
};

/// What lies outside a problem and loads the links of its parts.
struct Surroundings {
  struct Arc {
    int part;  ///< Counted on from the problem's own.
    Weight weight;

    void serialize(auto& archive) { archive(part, weight); }
  };
  std::vector<int> first_arc;  ///< Of each vertex, and then the number of arcs.
  std::vector<Arc> arcs;
  std::vector<Uplinks> uplinks;

  std::span<const Arc> arcs_of(Vertex v) const {
    return {arcs.data() + first_arc[v], arcs.data() + first_arc[v + 1]};
  }
  void serialize(auto& archive) { archive(first_arc, arcs, uplinks); }
};

/// The question that each branching of the machine asks: divide a graph into parts of exactly these
/// sizes, cutting the least weight.
struct PartitionProblem {
  Graph graph;
  std::vector<int> sizes;
  Vertex locked = -1;         ///< A vertex that refinement must leave in its part, if any.
  Surroundings outside{};     ///< Only if loads matter.
  std::vector<int> widths{};  ///< How many ranks each vertex stands for, if not one.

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
Cut cut_of(const PartitionProblem& problem, const Partition& parts);

/// Fills the parts one after another with vertices 0, 1, 2, ...
Partition consecutive_parts(const std::vector<int>& sizes);

/// The vertices of each part, in ascending order.
std::vector<std::vector<Vertex>> members_of(const Partition& parts, int part_count);

}  // namespace toporank
