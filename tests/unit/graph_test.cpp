#include "model/graph.hpp"

#include <map>

#include "support.hpp"

namespace toporank {
namespace {

/// From, to, sent and received, in the order of the rows.
using Flows = std::vector<std::tuple<Vertex, Vertex, double, double>>;

Flows flows_of(const Graph& graph) {
  Flows flows;
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    int i = 0;
    graph.for_each_flow(v, [&](Vertex to, double sent, double received) {
      flows.emplace_back(v, to, sent, received);
      EXPECT_EQ(graph.sent(v, i++), sent);
    });
  }
  return flows;
}

Flows added_up(const std::vector<Edge>& edges, Direction direction, double least = 1) {
  std::map<std::pair<Vertex, Vertex>, std::pair<double, double>> sums;
  for (const auto& [from, to, weight] : edges) {
    const double sent = static_cast<double>(weight) / (direction == Direction::known ? 1 : 2);
    const double received = static_cast<double>(weight) - sent;
    sums[{from, to}].first += sent;
    sums[{from, to}].second += received;
    sums[{to, from}].first += received;
    sums[{to, from}].second += sent;
  }
  Flows flows;
  for (const auto& [ends, sum] : sums) {
    if (ends.first != ends.second && sum.first + sum.second >= least)
      flows.emplace_back(ends.first, ends.second, sum.first, sum.second);
  }
  return flows;
}

/// Sparse or full, in order or not, one way or both, and with or without loops and zeros.
std::vector<Edge> any_edges(int vertices, Random& random) {
  std::vector<Edge> edges(random.below(2 * vertices * vertices));
  for (Edge& edge : edges) edge = {random.below(vertices), random.below(vertices), random.below(9)};
  if (random.below(2))
    std::erase_if(edges, [](const Edge& edge) { return edge.from == edge.to || edge.weight == 0; });
  const int way = random.below(4);
  std::erase_if(edges, [&](const Edge& edge) { return way == (edge.from < edge.to); });
  if (random.below(2)) {
    std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
      return std::tie(a.from, a.to) < std::tie(b.from, b.to);
    });
  }
  return edges;
}

TEST(Graph, HoldsTheSumsOfAnyEdgesHoweverItIsBuilt) {
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    SCOPED_TRACE(round);
    const int vertices = 1 + random.below(9);
    const std::vector<Edge> edges = any_edges(vertices, random);
    EdgeColumns columns;
    for (const Edge& edge : edges) {
      columns.from.push_back(edge.from);
      columns.to.push_back(edge.to);
      columns.weight.push_back(edge.weight);
    }
    for (const Direction direction : {Direction::known, Direction::unknown}) {
      ASSERT_EQ(flows_of({vertices, edges, direction}), added_up(edges, direction));
      ASSERT_EQ(flows_of(Graph::from_columns(vertices, columns, direction)),
                added_up(edges, direction));
    }
    const Graph heavy = Graph(vertices, edges, Direction::known).heavy_part(6);
    ASSERT_EQ(flows_of(heavy), added_up(edges, Direction::unknown, 6));
    Weight total = 0;
    heavy.for_each_edge([&](Vertex, Vertex, Weight weight) { total += weight; });
    ASSERT_EQ(heavy.total_weight(), total);
  }
}

}  // namespace
}  // namespace toporank
