#pragma once

#include <memory>
#include <vector>

#include "model/graph.hpp"
#include "search/strain.hpp"

namespace toporank {

/// What lies outside a window of nodes and loads their links.
struct Surroundings {
  struct Arc {
    int place;  ///< A node of `network`, whose first ones are the window's parts.
    float weight;

    void serialize(auto& archive) { archive(place, weight); }
  };
  std::vector<int> first_arc;  ///< Of each vertex, and then the number of arcs.
  std::vector<Arc> arcs;
  std::vector<double> surplus;  ///< Of each vertex: what it sends, less what it receives.
  Strain network;

  std::span<const Arc> arcs_of(Vertex v) const {
    return {arcs.data() + first_arc[v], arcs.data() + first_arc[v + 1]};
  }
  void serialize(auto& archive) { archive(first_arc, arcs, surplus, network); }
};

/// A graph that problems share, since a large one is most of the memory.
class SharedGraph {
 public:
  SharedGraph(Graph&& graph = {})  // NOLINT(google-explicit-constructor)
      : graph_(std::make_shared<const Graph>(std::move(graph))) {}

  /// `graph` must outlive the result and its copies.
  static SharedGraph borrowing(const Graph& graph) {
    SharedGraph result;
    result.graph_ = {std::shared_ptr<void>(), &graph};
    return result;
  }

  const Graph& operator*() const { return *graph_; }
  const Graph* operator->() const { return graph_.get(); }

  void save(auto& archive) const { archive(*graph_); }
  void load(auto& archive) {
    Graph graph;
    archive(graph);
    *this = std::move(graph);
  }

 private:
  std::shared_ptr<const Graph> graph_;
};

/// The question that each branching of the machine asks: divide a graph into parts of exactly these
/// sizes, cutting the least weight.
struct PartitionProblem {
  SharedGraph graph;
  std::vector<int> sizes;
  Vertex locked = -1;         ///< A vertex that refinement must leave in its part, if any.
  Surroundings outside{};     ///< If set, the busiest links are to be relieved instead.
  std::vector<int> widths{};  ///< How many ranks each vertex stands for, if not one.

  int part_count() const { return static_cast<int>(sizes.size()); }
  bool balances() const { return !outside.first_arc.empty(); }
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
