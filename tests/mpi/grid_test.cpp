#include <toporank/toporank.hpp>

#include <functional>

#include "support.hpp"

namespace {

Comm owned(MPI_Comm comm) {
  Comm result;
  result.value = comm;
  return result;
}

int error_class_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const toporank::Error& error) {
    return error.error_class();
  }
  return MPI_SUCCESS;
}

TEST(Cart, IsAnOrdinaryCartesianCommunicatorInSquareTiles) {
  if (world_size() != 16) GTEST_SKIP() << "needs four nodes of four";
  const Comm grid = owned(toporank::cart_create(MPI_COMM_WORLD, {4, 4}));
  const std::vector<int> place_of = from_all(grid, place());
  for (int cell = 0; cell < 16; ++cell) EXPECT_EQ(place_of[cell], place_of[cell & 0b1010]);
  int below = 0;
  int above = 0;
  MPI_Cart_shift(grid, 0, 1, &below, &above);
  EXPECT_EQ(above, rank_in(grid) < 12 ? rank_in(grid) + 4 : MPI_PROC_NULL);
  EXPECT_EQ(toporank::report(grid).before.off_node, 24);
  EXPECT_EQ(toporank::report(grid).after.off_node, 16);
}

TEST(Cart, FollowsItsStencil) {
  if (world_size() != 16) GTEST_SKIP() << "needs four nodes of four";
  using toporank::Stencil;
  for (const Stencil& stencil : {Stencil::star(2, 2, {9, 1}), Stencil::box(2, 1, {50, 1}),
                                 Stencil::lines(2, {2, 1}), Stencil({{1, 0}}, {3})}) {
    const Comm grid = owned(toporank::cart_create(MPI_COMM_WORLD, {4, 4}, {}, stencil));
    const std::vector<int> place_of = from_all(grid, place());
    for (int cell = 0; cell < 16; ++cell)
      EXPECT_EQ(place_of[cell], place_of[cell % 4]) << "columns should be nodes";
  }
}

TEST(Cart, IsWeighedByABlocksExtentsInTheCallersAxisOrder) {
  if (world_size() != 16) GTEST_SKIP() << "needs four nodes of four";
  // Eight blocks along x, which wraps round, and two along y. The faces across x are the large
  // ones.
  for (const int order : {MPI_ORDER_C, MPI_ORDER_FORTRAN}) {
    const Comm grid = owned(toporank::cart_create(
        MPI_COMM_WORLD, {8, 2}, {1, 0}, toporank::Stencil::block({3, 100}, 2, false, order)));
    const std::vector<int> place_of = from_all(grid, place());
    const auto at = [&](int x, int y) {
      return place_of[order == MPI_ORDER_C ? 2 * x + y : x + 8 * y];
    };
    std::int64_t cells = 0;
    for (int x = 0; x < 8; ++x) {
      for (int y = 0; y < 2; ++y)
        cells += 2 * (at(x, y) != at((x + 1) % 8, y)) * 200 + (at(x, y) != at(x, 1 - y)) * 6;
    }
    EXPECT_EQ(cells, 4 * 2 * 200 + 16 * 6);
    EXPECT_EQ(toporank::report(grid).after.off_node, cells);
  }
  EXPECT_EQ(error_class_of([] { toporank::Stencil::block({3, 0}); }), MPI_ERR_ARG);
}

TEST(Cart, SmallerThanItsCommunicatorKeepsTheFirstRanks) {
  NEEDS_RANKS(4);
  const Comm whole = owned(toporank::cart_create(MPI_COMM_WORLD, {world_size()}, {1}));
  const Comm part = owned(toporank::cart_create(whole, {1, world_size() - 1, 1}, {1, 1, 0}, {},
                                                info_with({{"mode", "scramble"}})));
  EXPECT_EQ(part.value == MPI_COMM_NULL, rank_in(whole) == world_size() - 1);
  if (part.value != MPI_COMM_NULL) {
    EXPECT_EQ(rank_in(part) == rank_in(whole), rank_in(whole) == 0);
  }
}

TEST(Cart, FailsOnAllRanksIfOneIsWrong) {
  NEEDS_RANKS(2);
  const int size = world_size();
  EXPECT_EQ(error_class_of([&] {
              toporank::cart_create(MPI_COMM_WORLD, {world_rank() == 1 ? size + 1 : size});
            }),
            MPI_ERR_DIMS);
  EXPECT_EQ(error_class_of([&] { toporank::cart_create(MPI_COMM_WORLD, {size}, {world_rank()}); }),
            MPI_ERR_ARG);
  EXPECT_EQ(error_class_of([&] {
              toporank::cart_create(MPI_COMM_WORLD, {size}, {}, toporank::Stencil::star(2));
            }),
            MPI_ERR_ARG);
}

TEST(Dims, SuitTheMeshAndHonourFixedSides) {
  const int size = world_size();
  EXPECT_THAT(toporank::dims_create(MPI_COMM_WORLD, {4, 1000 * size, 4}), ElementsAre(1, size, 1));
  EXPECT_THAT(toporank::dims_create(MPI_COMM_WORLD, {100 * size, 1000 * size}, {}, {0, 1}),
              ElementsAre(size, 1));
  EXPECT_EQ(error_class_of([&] {
              toporank::dims_create(MPI_COMM_WORLD, {99, 99}, {}, {size + 1, 0});
            }),
            MPI_ERR_ARG);
}

TEST(DropIn, LeavesCartesianGridsAloneByDefault) {
  const Variable scramble("TOPORANK_MODE", "scramble");
  const int size = world_size();
  const int periodic = 1;
  Comm grid;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 1, &grid.value);
  EXPECT_EQ(rank_in(grid), world_rank());
}

}  // namespace
