#pragma once

#include <memory>
#include <optional>

#include "model/graph.hpp"
#include "model/grid.hpp"

namespace toporank {

/// A network card takes as long over each message as over this many bytes: about 0.2 us at 100
/// Gbit/s.
inline constexpr Weight bytes_per_message = 2048;

/// Who talks to whom: a graph, or a declared grid whose edges are stored only if a mapper asks.
class Traffic {
 public:
  explicit Traffic(Graph graph) : graph_(std::move(graph)) {}
  explicit Traffic(Grid grid) : grid_(std::move(grid)) {}

  /// `on_the_wire` is `bytes` with bytes_per_message added for each message. `background` is what
  /// each node's link carries besides, wherever the ranks are.
  Traffic(Graph bytes, Graph on_the_wire, double background = 0) : graph_(std::move(bytes)) {
    auto with_messages = std::make_shared<Traffic>(std::move(on_the_wire));
    with_messages->background_ = background;
    on_the_wire_ = std::move(with_messages);
  }

  double background() const { return on_the_wire().background_; }

  /// What takes time: this traffic with the cost of its messages, where those are known.
  const Traffic& on_the_wire() const { return on_the_wire_ ? *on_the_wire_ : *this; }

  /// With silent vertices added, up to the given count.
  Traffic padded(int vertex_count) const {
    const auto pad = [&](Graph copy) {
      copy.pad(vertex_count);
      return copy;
    };
    return on_the_wire_ ? Traffic(pad(graph()), pad(on_the_wire_->graph()), background())
                        : Traffic(pad(graph()));
  }

  int vertex_count() const { return grid_ ? grid_->cell_count() : graph_->vertex_count(); }
  std::int64_t edge_count() const { return grid_ ? grid_->edge_count() : graph_->edge_count(); }
  const std::optional<Grid>& grid() const { return grid_; }

  const Graph& graph() const {
    if (!graph_) graph_ = grid_->graph();
    return *graph_;
  }

  /// The graph whose vertices are the groups.
  Graph contracted(std::span<const int> group_of, int group_count) const {
    return graph_ ? graph_->contracted(group_of, group_count)
                  : grid_->contracted(group_of, group_count);
  }

  template <class Visit>
  void for_each_edge(Visit visit) const {
    if (graph_) {
      graph_->for_each_edge(visit);
    } else {
      grid_->for_each_edge(visit);
    }
  }

  /// Calls visit(u, v, from u to v, from v to u).
  template <class Visit>
  void for_each_flow(Visit visit) const {
    if (!graph_) {
      return grid_->for_each_edge([&](Vertex u, Vertex v, Weight weight) {
        visit(u, v, static_cast<double>(weight) / 2, static_cast<double>(weight) / 2);
      });
    }
    for (Vertex u = 0; u < vertex_count(); ++u) {
      graph_->for_each_flow(u, [&](Vertex v, double sent, double received) {
        if (u < v) visit(u, v, sent, received);
      });
    }
  }

 private:
  mutable std::optional<Graph> graph_;
  std::optional<Grid> grid_;
  std::shared_ptr<const Traffic> on_the_wire_;
  double background_ = 0;
};

}  // namespace toporank
