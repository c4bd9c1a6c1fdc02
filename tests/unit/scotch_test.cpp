#include "search/scotch.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <future>

#include "support.hpp"

namespace toporank {
namespace {

/// Four cliques in a ring, with their vertices shuffled.
Graph ring_of_cliques(int size) {
  std::vector<Edge> edges;
  for (int u = 0; u < 4 * size; ++u) {
    for (int v = u + 1; v / size == u / size; ++v) edges.push_back({u, v, 1});
    if (u % size == 0) edges.push_back({u, (u + size) % (4 * size), 1});
  }
  return shuffled({4 * size, edges}, 1);
}

Partition quarters(const Graph& graph, std::uint64_t seed) {
  return scotch_parts({SharedGraph::borrowing(graph), std::vector(4, graph.vertex_count() / 4)},
                      seed);
}

TEST(Scotch, FindsAnObviousCut) {
  const Graph graph = ring_of_cliques(40);
  const Partition parts = quarters(graph, 1);
  Weight cut = 0;
  graph.for_each_edge([&](Vertex u, Vertex v, Weight w) { cut += parts[u] != parts[v] ? w : 0; });
  EXPECT_EQ(cut, 4);
}

TEST(Scotch, GivesEachThreadTheSameAnswer) {
  Random random(1);
  std::vector<Edge> edges(8000);
  for (Edge& edge : edges) edge = {random.below(2000), random.below(2000), 1};
  const Graph graph(2000, edges);
  const std::vector expected{quarters(graph, mix(0)), quarters(graph, mix(1))};
  EXPECT_NE(expected[0], expected[1]);
  std::vector<std::future<Partition>> results;
  for (int i = 0; i < 8; ++i) {
    results.push_back(std::async(std::launch::async, quarters, std::cref(graph), mix(i % 2)));
  }
  for (int i = 0; i < 8; ++i) EXPECT_EQ(results[i].get(), expected[i % 2]);
}

TEST(Scotch, LeavesTheProgramItsRandAndScotchsNames) {
  std::srand(5);
  const int expected = std::rand();
  std::srand(5);
  quarters(ring_of_cliques(40), 1);
  EXPECT_EQ(std::rand(), expected);
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "SCOTCH_graphMap"), nullptr);
}

}  // namespace
}  // namespace toporank
