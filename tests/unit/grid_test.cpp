#include "plan/dims.hpp"
#include "search/grid_recognition.hpp"
#include "search/tiles.hpp"
#include "support.hpp"

namespace toporank {
namespace {

using testing::UnorderedElementsAreArray;

TEST(BlockStencil, HoldsEveryCellOfTheHaloOnce) {
  for (const bool diagonals : {false, true}) {
    Weight cells = 0;
    for (const Offset& offset : block_stencil(std::vector{2, 100}, 5, diagonals))
      cells += offset.weight;
    EXPECT_EQ(cells, 12 * 110 - 2 * 100 - (diagonals ? 0 : 4 * 5 * 5));
  }
}

TEST(Grid, CountsBothDirectionsAndWrapsShortSides) {
  EXPECT_EQ(edges_of(star_grid({3}).graph()), (EdgeList{{0, 1, 2}, {1, 2, 2}}));
  EXPECT_EQ(edges_of(star_grid({3}, true).graph()), (EdgeList{{0, 1, 2}, {0, 2, 2}, {1, 2, 2}}));
  EXPECT_EQ(edges_of(star_grid({2, 1}, true).graph()), (EdgeList{{0, 1, 4}}));
}

TEST(Grid, HasReadyMadeStencils) {
  EXPECT_EQ(star_stencil(3, 2).size(), 12U);
  EXPECT_EQ(box_stencil(3, 1).size(), 26U);
  const std::vector sides{2, 3};
  const Graph lines = Grid(sides, {false, false}, lines_stencil(sides)).graph();
  EXPECT_THAT(std::vector(lines.weights(0).begin(), lines.weights(0).end()), ElementsAre(4, 4, 6));
  EXPECT_THAT(error_of([] { box_stencil(20, 3); }), HasSubstr("limit"));
  EXPECT_THAT(error_of([] { star_grid({100000, 100000}); }), HasSubstr("limit"));
}

TEST(Tiling, PredictsItsCostWithoutLookingAtEdges) {
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    Stencil stencil(4);
    for (Offset& offset : stencil)
      offset = {{random.below(9) - 4, random.below(9) - 4, random.below(5) - 2},
                1 + random.below(9)};
    const Grid grid({6, 4, 2}, {random.below(2) == 0, random.below(2) == 0, random.below(2) == 0},
                    stencil);
    const Machine machine = machine_shaped("4x2x6");
    const auto levels = tile_levels(machine, {});
    const Tiling tiling = best_tilings(grid, levels, 1).front();
    EXPECT_EQ(tiling_cost(grid, levels, tiling, 100),
              score(grid.graph(), machine, {}, Placement(tile_order(grid, tiling))).cost);
  }
}

TEST(Recognition, FindsShuffledGridsAndTori) {
  for (const std::vector<int>& sides : {std::vector{5, 7}, {3, 6, 5}, {2, 5, 3, 6}}) {
    for (const bool periodic : {false, true}) {
      const auto found = recognise_grid(shuffled(star_grid(sides, periodic).graph(), 9));
      ASSERT_TRUE(found);
      EXPECT_THAT(found->grid.sides(), UnorderedElementsAreArray(sides));
      EXPECT_TRUE(found->regular);
    }
  }
}

TEST(Recognition, FindsWideStencilsInRowMajorOrder) {
  for (const Stencil& stencil : {box_stencil(3, 1), star_stencil(3, 2)}) {
    const auto found = recognise_grid(Grid({6, 8, 10}, {true, false, true}, stencil).graph());
    ASSERT_TRUE(found);
    EXPECT_THAT(found->grid.sides(), ElementsAre(6, 8, 10));
  }
}

TEST(Recognition, FindsAShuffledGridUnderLightDiagonals) {
  Stencil stencil = box_stencil(2, 1);
  for (Offset& offset : stencil) offset.weight = offset.step[0] * offset.step[1] == 0 ? 16 : 1;
  const auto found = recognise_grid(shuffled(Grid({7, 9}, {false, false}, stencil).graph(), 2));
  ASSERT_TRUE(found);
  EXPECT_THAT(found->grid.sides(), UnorderedElementsAreArray({7, 9}));
}

TEST(Recognition, SeesNoGridInARandomGraph) {
  Random random(4);
  std::vector<Edge> edges(600);
  for (Edge& edge : edges) edge = {random.below(200), random.below(200), 1};
  EXPECT_FALSE(recognise_grid({200, edges}));
}

TEST(GridMapper, TilesLevelByLevelDeclaredOrShuffled) {
  const Grid grid = star_grid({8, 8, 8});
  for (const Traffic& traffic : {Traffic(grid), Traffic(shuffled(grid.graph(), 1))}) {
    const Plan result = plan_for(traffic, machine_shaped("8x2x32"));
    EXPECT_EQ(result.mapper, "grid");
    EXPECT_THAT(result.after.traffic, ElementsAre(2 * 3 * 64, 2 * 8 * 16, 2 * (1344 - 192 - 128)));
  }
}

TEST(GridMapper, FollowsTheWeights) {
  const std::vector<Weight> weights{100, 1};
  const Plan result = plan_for(Traffic(Grid({8, 8}, {false, false}, star_stencil(2, 1, weights))),
                               machine_shaped("8x1x8"));
  EXPECT_EQ(result.after.off_node, 2 * 7 * 8);
}

TEST(GridMapper, CopesWithPrimeSidesAndUnevenNodes) {
  const Plan result = plan_for(Traffic(star_grid({23, 29})), machine_shaped("17x1x36+1x1x55"),
                               options_with({{"mapper", "grid"}}));
  // Square tiles would cut half of their perimeters, less the grid's own: 17 x 12 + 15 - 52 edges.
  EXPECT_LT(result.after.off_node, 2 * 167 * 1.2);
}

TEST(Dims, FollowTheMeshAndKeepFixedSides) {
  const Machine machine = machine_shaped("4x1x4");
  EXPECT_THAT(choose_process_grid({400, 400}, {false, false}, {0, 0}, machine, {}),
              ElementsAre(4, 4));
  EXPECT_THAT(choose_process_grid({100, 1600}, {false, false}, {0, 0}, machine, {}),
              ElementsAre(1, 16));
  EXPECT_THAT(choose_process_grid({100, 1600}, {false, false}, {2, 0}, machine, {}),
              ElementsAre(2, 8));
  EXPECT_THAT(error_of([&] {
                choose_process_grid({9, 9}, {false, false}, {3, 0}, machine, {});
              }),
              HasSubstr("no grid"));
}

TEST(Dims, FollowTheMachine) {
  // 4 x 5 has the least surface, but two nodes could only split it along the long axis.
  const auto dims = [](const char* shape) {
    return choose_process_grid({360, 540}, {false, false}, {0, 0}, machine_shaped(shape), {});
  };
  EXPECT_THAT(dims("1x1x20"), ElementsAre(4, 5));
  EXPECT_THAT(dims("2x1x10"), ElementsAre(5, 4));
}

}  // namespace
}  // namespace toporank
