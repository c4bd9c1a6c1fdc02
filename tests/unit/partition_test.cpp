#include "random_case.hpp"
#include "search/coarsening.hpp"
#include "search/districts.hpp"
#include "search/packing.hpp"
#include "search/partition_table.hpp"
#include "search/windows.hpp"

namespace toporank {
namespace {

/// Light weights, which the table need not rescale.
PartitionProblem random_problem(int parts, int size, std::uint64_t seed) {
  Random random(seed);
  const int vertices = parts * size;
  std::vector<Edge> edges(static_cast<size_t>(3) * vertices);
  for (Edge& edge : edges)
    edge = {random.below(vertices), random.below(vertices), 1 + random.below(9)};
  return {Graph(vertices, edges), std::vector(parts, size)};
}

std::vector<int> sizes_of(const Partition& parts, int part_count) {
  std::vector<int> sizes(part_count);
  for (const int part : parts) ++sizes[part];
  return sizes;
}

TEST(PartitionTable, KeepsItsCutThroughMovesAndRestoresSizes) {
  EXPECT_TRUE(rc::check([] {
    const PartitionProblem problem = random_problem(draw(2, 6), draw(1, 8), draw(0, 1 << 30));
    PartitionTable table(problem, consecutive_parts(problem.sizes));
    for (int move = 0; move < 20; ++move) {
      const Vertex v = draw(0, table.vertex_count() - 1);
      const int to = (table.parts()[v] + draw(1, table.part_count() - 1)) % table.part_count();
      const Weight expected = table.cut() + table.loss(v, to);
      table.move(v, to);
      RC_ASSERT(cut_of(problem, table.parts()).weight == expected);
    }
    table.restore_sizes();
    RC_ASSERT(sizes_of(table.parts(), table.part_count()) == problem.sizes);
    RC_ASSERT(cut_of(problem, table.parts()).weight == table.cut());
  }));
}

TEST(Annealer, GivesExactSizesAndLeavesTheLockedVertex) {
  EXPECT_TRUE(rc::check([] {
    PartitionProblem problem = random_problem(draw(2, 6), draw(1, 8), draw(0, 1 << 30));
    problem.locked = 0;
    const Partition parts = anneal(problem, consecutive_parts(problem.sizes), {30, 0.2}, 1);
    RC_ASSERT(sizes_of(parts, problem.part_count()) == problem.sizes);
    RC_ASSERT(parts[0] == 0);
  }));
}

TEST(Annealer, CutsAShuffledMeshIntoSquares) {
  const PartitionProblem problem{shuffled(star_grid({8, 8}).graph(), 2), std::vector(4, 16)};
  const Weight per_edge = problem.graph->weights(0).front();
  const Partition parts = anneal(problem, consecutive_parts(problem.sizes), {4000, 0.2}, 1);
  EXPECT_EQ(cut_of(problem, parts).weight, 16 * per_edge);
}

TEST(Coarsening, KeepsCutsAndWidths) {
  EXPECT_TRUE(rc::check([] {
    const PartitionProblem fine = random_problem(draw(2, 6), draw(1, 12), draw(0, 1 << 30));
    const Partition parts = consecutive_parts(fine.sizes);
    const int max_width = draw(1, 5);
    const Coarsening coarse = coarsen(fine, parts, max_width, 1);
    const std::vector<int>& widths = coarse.problem.widths;
    RC_ASSERT(coarse.finer(coarse.coarser(parts)) == parts);
    RC_ASSERT(cut_of(coarse.problem, coarse.coarser(parts)).weight == cut_of(fine, parts).weight);
    RC_ASSERT(sizes_of(coarse.cluster_of, static_cast<int>(widths.size())) == widths);
    RC_ASSERT(*std::max_element(widths.begin(), widths.end()) <= max_width);
  }));
}

TEST(Multilevel, MovesTightGroupsAsOne) {
  // A ring of 32 groups of four, dealt out in turn. That cuts 128, and no single vertex gains by
  // moving.
  std::vector<Edge> edges;
  Partition dealt;
  for (Vertex v = 0; v < 128; ++v) {
    for (Vertex u = v / 4 * 4; u < v; ++u) edges.push_back({u, v, 100000});
    edges.push_back({v, (v + 4) % 128, 1});
    dealt.push_back(v / 4 % 4);
  }
  const PartitionProblem problem{Graph(128, edges), std::vector(4, 32)};
  for (const Partition& start : {dealt, Partition{}})
    EXPECT_LE(cut_of(problem, multilevel(problem, start, {300}, {100, 0.05}, 1)).weight, 48);
}

TEST(Districts, GiveManyUnevenPartsTheirSizes) {
  PartitionProblem problem = random_problem(1100, 3, 5);
  for (size_t part = 0; part < 600; part += 2) {
    --problem.sizes[part];
    ++problem.sizes[part + 1];
  }
  ThreadWorkers workers;
  const Task task{std::make_shared<PartitionProblem>(problem),
                  {.levels = {12}, .schedule = {30, 0.1}}};
  EXPECT_EQ(sizes_of(divide_afresh({task}, workers).front(), 1100), problem.sizes);
}

TEST(Windows, AreDisjointAndTheirGainsAddUp) {
  const PartitionProblem problem = random_problem(24, 4, 7);
  Partition parts = consecutive_parts(problem.sizes);
  Weight expected = cut_of(problem, parts).weight;
  const Weight before = expected;
  std::vector<int> times_covered(problem.part_count());
  for (const Window& window : cover_with_windows(problem, parts, 5, 1)) {
    EXPECT_LE(window.outer_parts.size(), 5);
    for (const int part : window.outer_parts) ++times_covered[part];
    const Partition better = anneal(*window.problem, window.start, {200, 0.2}, 1);
    expected +=
        cut_of(*window.problem, better).weight - cut_of(*window.problem, window.start).weight;
    window.write_back(better, parts);
  }
  EXPECT_THAT(times_covered, testing::Each(testing::Le(1)));
  EXPECT_EQ(cut_of(problem, parts).weight, expected);
  EXPECT_LT(expected, before);
  EXPECT_THAT(window_around(problem, parts, 3, 20).outer_parts, testing::IsSupersetOf({3, 20}));
}

TEST(Packing, FillsThePartsWithWholeClusters) {
  // A chain pulls neighbours together, but only 7 + 3, 6 + 4 and 5 + 5 fit.
  std::vector<Edge> chain;
  for (Vertex v = 0; v < 5; ++v) chain.push_back({v, v + 1, 1});
  const PartitionProblem clusters{
      .graph = graph_of(6, chain), .sizes = {10, 10, 10}, .widths = {7, 6, 5, 5, 4, 3}};
  const Partition parts = pack(clusters, {0, 0, 1, 1, 2, 2}, 100, 1);
  for (Vertex v = 0; v < 3; ++v) EXPECT_EQ(parts[v], parts[5 - v]);
  EXPECT_EQ(std::set(parts.begin(), parts.end()).size(), 3);
}

}  // namespace
}  // namespace toporank
