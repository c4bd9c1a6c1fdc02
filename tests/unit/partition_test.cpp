#include "partition/partition_table.hpp"
#include "partition/windows.hpp"
#include "random_case.hpp"

namespace toporank {
namespace {

/// Light weights, which the table need not rescale.
PartitionProblem random_problem(int parts, int size, std::uint64_t seed) {
  Random random(seed);
  const int vertices = parts * size;
  std::vector<Edge> edges(static_cast<size_t>(3) * vertices);
  for (Edge& edge : edges)
    edge = {random.below(vertices), random.below(vertices), 1 + random.below(9)};
  return {{vertices, edges}, std::vector(parts, size)};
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
    const bool balances = draw(0, 1) == 1;
    if (balances) problem.outside.assign(problem.graph.vertex_count(), 3);
    const Partition parts =
        anneal(problem, consecutive_parts(problem.sizes), {30, 0.2, balances}, 1);
    RC_ASSERT(sizes_of(parts, problem.part_count()) == problem.sizes);
    RC_ASSERT(parts[0] == 0);
  }));
}

TEST(Annealer, CutsAShuffledMeshIntoSquares) {
  const PartitionProblem problem{shuffled(star_grid({8, 8}).graph(), 2), std::vector(4, 16)};
  const Weight per_edge = problem.graph.weights(0).front();
  const Partition parts = anneal(problem, consecutive_parts(problem.sizes), {4000, 0.2}, 1);
  EXPECT_EQ(cut_of(problem, parts).weight, 16 * per_edge);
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
    const Partition better = anneal(*window.split, window.start, {200, 0.2}, 1);
    expected += cut_of(*window.split, better).weight - cut_of(*window.split, window.start).weight;
    window.write_back(better, parts);
  }
  EXPECT_THAT(times_covered, testing::Each(testing::Le(1)));
  EXPECT_EQ(cut_of(problem, parts).weight, expected);
  EXPECT_LT(expected, before);
  EXPECT_THAT(window_around(problem, parts, 3, 20).outer_parts, testing::IsSupersetOf({3, 20}));
}

}  // namespace
}  // namespace toporank
