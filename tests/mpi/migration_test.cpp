#include <toporank/toporank.hpp>

#include <array>

#include "support.hpp"

namespace {

Comm scrambled() {
  return library.create(MPI_COMM_WORLD, lists_of(world_rank(), ring(world_size())),
                        info_with({{"mode", "scramble"}}));
}

/// Of a different size for each role, and none for every third.
std::vector<double> data_of(int role) {
  return std::vector<double>(static_cast<size_t>(role % 3) * 20000 * role, role + 0.5);
}

TEST(Migration, TakesDataToItsRoleAndBack) {
  const Comm graph = scrambled();
  const std::vector<double> arrived = toporank::migrate(graph, data_of(world_rank()));
  EXPECT_TRUE(arrived == data_of(rank_in(graph)));
  EXPECT_TRUE(toporank::migrate_back(graph, arrived) == data_of(world_rank()));
}

TEST(Migration, HandlesADatatypeWithGapsThatReachesBelowItsBuffer) {
  const Comm graph = scrambled();
  const std::array displacements{-2, 1};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_indexed_block(2, 1, displacements.data(), MPI_INT, &type);
  MPI_Type_commit(&type);
  const int me = world_rank();
  const std::array items{me, -1, -1, me + 1, me + 2, -1, -1, me + 3};
  void* received = nullptr;
  MPI_Count count = 0;
  ASSERT_EQ(toporank_migrate(graph, &items[2], 2, type, &received, &count), MPI_SUCCESS);
  const int* got = static_cast<int*>(received);
  const int role = rank_in(graph);
  EXPECT_EQ(count, 2);
  EXPECT_THAT((std::array{got[-2], got[1], got[2], got[5]}),
              ElementsAre(role, role + 1, role + 2, role + 3));
  toporank_free(received);
  MPI_Type_free(&type);
}

TEST(Migration, FailsOnAllRanksIfOneIsWrong) {
  NEEDS_RANKS(2);
  const Comm graph = scrambled();
  const bool wrong = world_rank() == 1;
  const double item = 1;
  void* received = nullptr;
  MPI_Count count = 0;
  EXPECT_EQ(toporank_migrate(graph, &item, wrong ? -1 : 1, MPI_DOUBLE, &received, &count),
            MPI_ERR_COUNT);
  EXPECT_EQ(toporank_migrate(graph, &item, 1, wrong ? MPI_INT : MPI_DOUBLE, &received, &count),
            MPI_ERR_TYPE);
  double room = 0;
  const auto given = [](MPI_Count, void* context) { return context; };
  EXPECT_EQ(toporank_migrate_into(graph, 0, &item, 1, MPI_DOUBLE, given, wrong ? nullptr : &room),
            MPI_ERR_NO_MEM);
  EXPECT_EQ(toporank_migrate_into(graph, wrong, &item, 1, MPI_DOUBLE, given, &room), MPI_ERR_ARG);
  EXPECT_EQ(toporank_migrate(MPI_COMM_WORLD, &item, 1, MPI_DOUBLE, &received, &count),
            MPI_ERR_COMM);
  EXPECT_TRUE(toporank::migrate(graph, data_of(world_rank())) == data_of(rank_in(graph)));
}

}  // namespace
