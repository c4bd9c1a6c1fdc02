#include "plan/renumbered.hpp"

#include <cmath>

#include "search/presets.hpp"

namespace toporank {
namespace {

std::vector<Vertex> breadth_first(const Graph& graph) {
  std::vector<Vertex> order;
  std::vector<bool> is_listed(graph.vertex_count());
  const auto list = [&](Vertex v) {
    if (!is_listed[v]) order.push_back(v);
    is_listed[v] = true;
  };
  size_t next = 0;
  for (Vertex root = 0; root < graph.vertex_count(); ++root) {
    for (list(root); next < order.size(); ++next) {
      for (const Vertex v : graph.neighbours(order[next])) list(v);
    }
  }
  return order;
}

Graph in_order(const Graph& graph, const std::vector<Vertex>& original_of) {
  std::vector<Vertex> number_of(original_of.size());
  for (Vertex v = 0; v < graph.vertex_count(); ++v) number_of[original_of[v]] = v;
  std::vector<Edge> edges;
  std::vector<Weight> sent_back;
  bool has_directions = false;
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    auto weight = graph.weights(original_of[v]).begin();
    graph.for_each_flow(original_of[v], [&](Vertex to, double sent, double received) {
      has_directions |= sent != received;
      if (number_of[to] > v) {
        edges.push_back({v, number_of[to], *weight});
        sent_back.push_back(std::min<Weight>(*weight, std::llround(received)));
      }
      ++weight;
    });
  }
  for (size_t i = 0; has_directions && i < sent_back.size(); ++i) {
    edges[i].weight -= sent_back[i];
    edges.push_back({edges[i].to, edges[i].from, sent_back[i]});
  }
  return {graph.vertex_count(), edges, has_directions ? Direction::known : Direction::unknown};
}

Traffic in_order(const Traffic& traffic, const std::vector<Vertex>& original_of) {
  Graph bytes = in_order(traffic.graph(), original_of);
  if (&traffic.on_the_wire() == &traffic) return Traffic(std::move(bytes));
  return {std::move(bytes), in_order(traffic.on_the_wire().graph(), original_of),
          traffic.background()};
}

Placement in_order(const Placement& placement, const std::vector<Vertex>& original_of) {
  std::vector<Slot> slots;
  for (const Vertex v : original_of) slots.push_back(placement.slot_of(v));
  return Placement(std::move(slots));
}

}  // namespace

bool Renumbered::pays_for(const Problem& problem) {
  const int count = problem.traffic.vertex_count();
  if (count < presets::least_ranks_to_renumber || problem.traffic.grid() ||
      problem.constraints.ties_vertices_to_processes())
    return false;
  std::int64_t far = 0;
  problem.traffic.for_each_edge([&](Vertex u, Vertex v, Weight) { far += v - u > count / 16; });
  return 2 * far > problem.traffic.edge_count();
}

Renumbered::Renumbered(const Problem& original)
    : original_of_(breadth_first(original.traffic.graph())),
      traffic_(in_order(original.traffic, original_of_)),
      launch_(in_order(original.launch, original_of_)),
      problem_{traffic_,
               original.machine,
               launch_,
               {original.constraints.pins_first, original.constraints.keeps_nodes}} {}

Placement Renumbered::for_original(const Placement& placement) const {
  std::vector<Slot> slots(original_of_.size());
  for (Vertex v = 0; v < placement.size(); ++v) slots[original_of_[v]] = placement.slot_of(v);
  return Placement(std::move(slots));
}

}  // namespace toporank
