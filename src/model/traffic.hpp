#pragma once

#include <optional>

#include "model/graph.hpp"
#include "model/grid.hpp"

namespace toporank {

/// Who talks to whom: a graph, or a declared grid whose edges are stored only if a mapper asks.
class Traffic {
 public:
  explicit Traffic(Graph graph) : graph_(std::move(graph)) {}
  explicit Traffic(Grid grid) : grid_(std::move(grid)) {}

  int vertex_count() const { return grid_ ? grid_->cell_count() : graph_->vertex_count(); }
  std::int64_t edge_count() const { return grid_ ? grid_->edge_count() : graph_->edge_count(); }
  const std::optional<Grid>& grid() const { return grid_; }

  const Graph& graph() const {
    if (!graph_) graph_ = grid_->graph();
    return *graph_;
  }

  template <class Visit>
  void for_each_edge(Visit visit) const {
    if (graph_) {
      graph_->for_each_edge(visit);
    } else {
      grid_->for_each_edge(visit);
    }
  }

 private:
  mutable std::optional<Graph> graph_;
  std::optional<Grid> grid_;
};

}  // namespace toporank
