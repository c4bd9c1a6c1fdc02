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

/// Edges as three lists of one length.
struct EdgeColumns {
  std::vector<Vertex> from;
  std::vector<Vertex> to;
  std::vector<Weight> weight;
};

/// Whether edges run from `from` to `to`. If that is unknown, half of a weight goes each way.
enum class Direction { unknown, known };

/// Who talks to whom: sparse, with positive weights and no loops. A weight has both directions.
class Graph {
 public:
  Graph() = default;

  /// Adds up duplicates and both directions; drops loops and zero weights. Throws on a vertex out
  /// of range, a negative weight or a total past the limit.
  Graph(int vertex_count, std::span<const Edge> edges, Direction direction = Direction::unknown);

  /// The same, in the memory of `edges`. Room to spare in `to` and `weight` saves a copy.
  static Graph from_columns(int vertex_count, EdgeColumns edges, Direction direction);

  int vertex_count() const { return static_cast<int>(first_arc_.size()) - 1; }
  std::int64_t edge_count() const { return first_arc_.back() / 2; }
  Weight total_weight() const { return total_weight_; }
  int degree(Vertex v) const { return first_arc_[v + 1] - first_arc_[v]; }

  /// In ascending order, and parallel to weights(v).
  std::span<const Vertex> neighbours(Vertex v) const { return row(heads_, v); }
  std::span<const Weight> weights(Vertex v) const { return row(weights_, v); }

  /// What `v` sends to neighbours(v)[i].
  double sent(Vertex v, int i) const {
    const int arc = first_arc_[v] + i;
    return sent_.empty() ? static_cast<double>(weights_[arc]) / 2 : static_cast<double>(sent_[arc]);
  }

  /// Calls visit(neighbour, weight).
  template <class Visit>
  void for_each_arc(Vertex v, Visit visit) const {
    for (int arc = first_arc_[v], end = first_arc_[v + 1]; arc < end; ++arc) {
      visit(heads_[arc], weights_[arc]);
    }
  }

  /// Calls visit(neighbour, sent, received).
  template <class Visit>
  void for_each_flow(Vertex v, Visit visit) const {
    for (int arc = first_arc_[v], end = first_arc_[v + 1]; arc < end; ++arc) {
      const auto both = static_cast<double>(weights_[arc]);
      const double sent = sent_.empty() ? both / 2 : static_cast<double>(sent_[arc]);
      visit(heads_[arc], sent, both - sent);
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

  /// The graph among `members` (ascending), renumbered from zero and without directions. `scratch`
  /// holds -1 for every vertex before and after, so that many small extractions cost no more than
  /// one large one.
  Graph induced(std::span<const Vertex> members, std::vector<Vertex>& scratch) const;

  /// The graph of the edges that weigh at least `least`, without directions.
  Graph heavy_part(Weight least) const;

  /// The graph whose vertices are the groups, without directions.
  Graph contracted(std::span<const int> group_of, int group_count) const;

  /// Appends silent vertices up to the given count.
  void pad(int vertex_count);

  void serialize(auto& archive) { archive(first_arc_, heads_, weights_, sent_, total_weight_); }

 private:
  template <class T>
  std::span<const T> row(const std::vector<T>& arcs, Vertex v) const {
    return {arcs.data() + first_arc_[v], static_cast<size_t>(degree(v))};
  }

  // The steps of construction. Until the last, an edge is only in the row of its sender.
  bool count_rows(size_t edge_count, const auto& edge_at);
  void fill_rows(size_t edge_count, const auto& edge_at);
  void complete(Direction direction);
  void merge_parallel_arcs();
  enum class Pairing : char { lone, paired };
  void add_up_opposite_arcs(std::span<Pairing> pairing);
  void add_missing_opposites(std::span<const Pairing> pairing, bool all_ascend);
  void merge_runs(std::span<const int> second_run);

  std::vector<int> first_arc_{0};
  std::vector<Vertex> heads_;
  std::vector<Weight> weights_;
  std::vector<Weight> sent_;  ///< The part of each weight that goes along its arc; empty for half.
  Weight total_weight_ = 0;
};

}  // namespace toporank
