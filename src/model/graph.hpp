#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace toporank {

/// A role in the program: the number of a rank in the communication graph.
using Vertex = std::int32_t;
using Weight = std::int64_t;

struct Edge {
  Vertex from;
  Vertex to;
  Weight weight;
};

/// Who talks to whom: sparse and undirected, with positive weights and no loops.
class Graph {
 public:
  Graph() = default;

  /// Adds up duplicates and both directions; drops loops and zero weights. Throws on a vertex out
  /// of range, a negative weight or a total past the limit.
  Graph(int vertex_count, std::span<const Edge> edges);

  int vertex_count() const { return static_cast<int>(first_arc_.size()) - 1; }
  std::int64_t edge_count() const { return first_arc_.back() / 2; }
  Weight total_weight() const { return total_weight_; }
  int degree(Vertex v) const { return first_arc_[v + 1] - first_arc_[v]; }

  /// In ascending order, and parallel to weights(v).
  std::span<const Vertex> neighbours(Vertex v) const { return row(heads_, v); }
  std::span<const Weight> weights(Vertex v) const { return row(weights_, v); }

  /// Calls visit(neighbour, weight).
  template <class Visit>
  void for_each_arc(Vertex v, Visit visit) const {
    for (int arc = first_arc_[v], end = first_arc_[v + 1]; arc < end; ++arc) {
      visit(heads_[arc], weights_[arc]);
    }
  }

  /// Calls visit(u, v, weight) once for each edge.
  template <class Visit>
  void for_each_edge(Visit visit) const {
    for (Vertex u = 0; u < vertex_count(); ++u) {
      for_each_arc(u, [&](Vertex v, Weight weight) {
        if (u < v) visit(u, v, weight);
      });
    }
  }

  /// The graph among `members` (ascending), renumbered from zero. `scratch` holds -1 for every
  /// vertex before and after, so that many small extractions cost no more than one large one.
  Graph induced(std::span<const Vertex> members, std::vector<Vertex>& scratch) const;

  /// Appends silent vertices up to the given count.
  void pad(int vertex_count);

  void serialize(auto& archive) { archive(first_arc_, heads_, weights_, total_weight_); }

 private:
  template <class T>
  std::span<const T> row(const std::vector<T>& arcs, Vertex v) const {
    return {arcs.data() + first_arc_[v], static_cast<size_t>(degree(v))};
  }
  void merge_parallel_arcs();

  std::vector<int> first_arc_{0};
  std::vector<Vertex> heads_;
  std::vector<Weight> weights_;
  Weight total_weight_ = 0;
};

}  // namespace toporank
