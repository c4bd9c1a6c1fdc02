#include <numeric>

#include "model/collective_algorithms.hpp"
#include "model/run_traffic.hpp"
#include "runs/run_file.hpp"
#include "support.hpp"

namespace toporank {
namespace {

using enum Collective;
using enum CollectiveStyle;

constexpr Weight mib = 1 << 20;
constexpr std::array all_styles{by_node, by_rank, by_even_nodes, by_block};
constexpr std::array block{0, 0, 0, 0, 1, 1, 1, 1};
constexpr std::array pairs{0, 0, 1, 1, 0, 0, 1, 1};
constexpr std::array cyclic{0, 1, 0, 1, 0, 1, 0, 1};

RunRecord calling(CollectiveStyle style, int ranks, Calls calls) {
  std::vector<int> world(ranks);
  std::iota(world.begin(), world.end(), 0);
  return {{.ranks = ranks, .style = style}, {{}, {{world, {calls}}}, {}}};
}

/// How many times the buffer or block crosses between nodes in one long call, in a placed job.
double crossings(CollectiveStyle style, Collective kind, unsigned traits,
                 std::span<const int> nodes) {
  const RunRecord run = calling(style, 8, {kind, 0, 1, mib, traits});
  return std::round(10 * wire_load(run, nodes, block).total / mib) / 10;
}

TEST(Collectives, EveryAlgorithmStaysInItsGroupAndReachesEachRank) {
  for (int index = 0; index <= static_cast<int>(Algorithm::all_pairs); ++index) {
    const auto algorithm = static_cast<Algorithm>(index);
    if (algorithm == Algorithm::first_to_root) continue;
    for (const int ranks : {2, 3, 7, 8, 12, 100}) {
      if (algorithm == Algorithm::ordered_reduce_scatter && ranks != 8) continue;
      for (const int root : {0, 1, ranks - 1}) {
        std::vector<int> messages(ranks);
        for_each_message(algorithm, ranks, root, [&](int from, int to, double size, double) {
          EXPECT_TRUE(from != to && size > 0) << index << " on " << ranks;
          ++messages.at(from);
          ++messages.at(to);
        });
        EXPECT_THAT(messages, testing::Each(testing::Gt(0))) << index << " on " << ranks;
      }
    }
  }
}

TEST(Collectives, EveryAllgatherBringsEachRankAllOtherBlocks) {
  using enum Algorithm;
  for (const auto algorithm :
       {doubling_allgather, bruck_allgather, neighbour_exchange, ring, all_pairs}) {
    for (const int ranks : {2, 6, 7, 8, 100}) {
      std::vector<double> blocks(ranks);
      for_each_message(algorithm, ranks, 0,
                       [&](int, int to, double size, double) { blocks[to] += size; });
      EXPECT_THAT(blocks, testing::Each(testing::DoubleNear(ranks - 1, 1e-9)));
    }
  }
}

TEST(Collectives, EveryCallHasARule) {
  for (const CollectiveStyle style : all_styles) {
    for (int kind = 0; kind <= static_cast<int>(alltoall); ++kind) {
      for (unsigned traits = 0; traits < 16; ++traits) {
        for (const int ranks : {3, 4, 11, 32, 200, 4096, 100'000}) {
          for (Weight bytes = 1; bytes < Weight{1} << 36; bytes *= 8) {
            const Calls calls{static_cast<Collective>(kind), 0, 1, bytes, traits};
            for (const GroupShape shape :
                 {GroupShape{ranks, ranks}, {ranks, 2}, {ranks, 2, false, false}})
              ASSERT_FALSE(stages_of(style, calls, shape).empty()) << kind << " on " << ranks;
          }
        }
      }
    }
  }
}

TEST(Collectives, TheStyleFollowsFromTheLibrarysBanner) {
  EXPECT_EQ(style_of_library("Open MPI v4.1.4, package: Debian OpenMPI"), by_rank);
  EXPECT_EQ(style_of_library("Open MPI v5.0.11, package: Open MPI"), by_even_nodes);
  EXPECT_EQ(style_of_library("MPICH Version:\t4.0.2\nMPICH Release date"), by_node);
  EXPECT_EQ(style_of_library("MPICH Version:      4.1.2\n"), by_node);
  for (const char* other : {"MPICH Version:      4.3.0\n", "MPICH Version:      5.0.2\n", "",
                            "MVAPICH Version:\t4.0", "Intel(R) MPI Library 2021.17"})
    EXPECT_EQ(style_of_library(other), by_block) << other;
}

TEST(Collectives, EveryStyleIsStored) {
  for (const CollectiveStyle style : all_styles) {
    const std::string text = run_file_text(calling(style, 2, {barrier, 0, 1, 0}));
    EXPECT_EQ(read_run_file({"f", text}).header.style, style);
  }
}

TEST(Collectives, AReductionByNodeIsTheSameInAnyOrderAndOneByRankIsNot) {
  EXPECT_EQ(crossings(by_node, allreduce, 0, block), 2);
  EXPECT_EQ(crossings(by_node, allreduce, 0, cyclic), 2);
  EXPECT_GT(traffic_of(calling(by_node, 8, {allreduce, 0, 10, 10 * mib})).background(), 20 * mib);
  EXPECT_EQ(crossings(by_rank, allreduce, on_world, block), 2);
  EXPECT_EQ(crossings(by_rank, allreduce, on_world, cyclic), 8);
}

TEST(Collectives, AScanNeedsConsecutiveRanks) {
  EXPECT_EQ(crossings(by_node, scan, on_world, block), 3);
  EXPECT_EQ(crossings(by_node, scan, on_world, std::array{1, 1, 1, 1, 0, 0, 0, 0}), 3);
  EXPECT_EQ(crossings(by_node, scan, on_world, pairs), 8);
}

TEST(Collectives, OnlyWhatIsFreeOfOrderRunsOnTheRealWorld) {
  EXPECT_EQ(crossings(by_node, allreduce, nonblocking, block), 2);
  EXPECT_EQ(crossings(by_node, allreduce, nonblocking, cyclic), 8);
  EXPECT_EQ(crossings(by_node, allreduce, nonblocking | on_world, cyclic), 2);
  EXPECT_FALSE(runs_on_real_world(by_node, {allreduce, 0, 1, 8, on_world | noncommutative}));
  EXPECT_FALSE(runs_on_real_world(by_node, {allgather, 0, 1, 8, on_world}));
}

TEST(Collectives, OnTheRealWorldTheRootIsWhereItWasPlaced) {
  // MPICH reduces to rank 0, which sends the result on.
  const RunRecord run = calling(by_node, 8, {reduce, 1, 1, mib, on_world});
  EXPECT_NEAR(wire_load(run, cyclic, block).total - wire_load(run, block, block).total, mib, 1000);
}

TEST(Collectives, TheSearchIsFreeOfWhatRunsOnTheRealWorld) {
  const RunRecord run = calling(by_node, 8, {allreduce, 0, 1, mib, nonblocking | on_world});
  EXPECT_GT(traffic_of(run).edge_count(), 0);
  EXPECT_EQ(traffic_of(run, block).edge_count(), 0);
  EXPECT_EQ(traffic_of(run, block).background(), wire_load(run, block, block).busiest);
}

TEST(Collectives, AnUnknownLibraryIsTakenToNeedConsecutiveRanks) {
  for (const Collective kind : {allreduce, scan, allgather, allgatherv})
    EXPECT_GT(crossings(by_block, kind, 0, pairs), 1.5 * crossings(by_block, kind, 0, block));
  EXPECT_EQ(crossings(by_block, allreduce, on_world, pairs), 2);
}

TEST(Collectives, AnOrderIsNotCreditedWithAFastPathThatIsOnlyAssumed) {
  for (const auto& [assumed, known] : {std::pair(by_block, by_node), {by_even_nodes, by_rank}}) {
    const Calls calls{allgatherv, 0, 1, 4096};
    EXPECT_EQ(wire_load(calling(assumed, 8, calls), block, cyclic).total,
              wire_load(calling(known, 8, calls), block, cyclic).total);
  }
  const RunRecord run = calling(by_block, 8, {allreduce, 0, 1, mib});
  EXPECT_EQ(wire_load(run, block, cyclic).total, wire_load(run, cyclic, cyclic).total);
}

TEST(Collectives, HanNeedsEquallyManyRanksOnEachNode) {
  EXPECT_EQ(crossings(by_even_nodes, bcast, 0, cyclic), 1);
  EXPECT_EQ(crossings(by_even_nodes, allgather, 0, pairs), 8);
  constexpr std::array uneven{0, 0, 0, 1, 1, 1, 1, 1};
  for (const Collective kind : {bcast, reduce, allgather})
    EXPECT_GT(crossings(by_even_nodes, kind, 0, uneven), crossings(by_even_nodes, kind, 0, block));
}

TEST(Collectives, AnAlltoallIsCountedOnce) {
  const auto total = [](CollectiveStyle style, Weight bytes, std::span<const int> nodes) {
    RunRecord run = calling(style, 8, {alltoall, 0, 1, bytes});
    const Weight messages = relays_alltoall(style, 0, 8, static_cast<double>(bytes)) ? 0 : 1;
    for (int pair = 0; pair < 64; ++pair)
      run.counts.flows.push_back({pair / 8, pair % 8, bytes, messages});
    return off_node_bytes(run, nodes);
  };
  EXPECT_EQ(total(by_node, 1000, block), 32 * (1000 + header_bytes));
  // In Bruck's steps of 1, 2 and 4, that many ranks of each node send four blocks to the other.
  EXPECT_EQ(total(by_node, 100, block), 14 * (400 + header_bytes));
  EXPECT_EQ(total(by_block, 1000, block), 32'000 + 2 * header_bytes);
  EXPECT_EQ(total(by_block, 1000, pairs), 32 * (1000 + header_bytes));
}

TEST(Collectives, AllPairsSendTheSameInAnyOrder) {
  const RunRecord run = calling(by_rank, 1000, {allgather, 0, 1, 888, nonblocking});
  std::vector<int> in_blocks(1000);
  std::vector<int> in_turn(1000);
  for (int rank = 0; rank < 1000; ++rank) {
    in_blocks[rank] = rank / 100;
    in_turn[rank] = rank % 10;
  }
  for (const std::vector<int>& nodes : {in_blocks, in_turn})
    EXPECT_EQ(wire_load(run, nodes, nodes).busiest, 100 * 900 * (888 + header_bytes));
}

TEST(Collectives, TheBusiestLinkMayBeOneThatReceives) {
  const RunRecord run = calling(by_rank, 4, {gatherv, 0, 1, mib});
  constexpr std::array nodes{0, 1, 2, 3};
  EXPECT_EQ(wire_load(run, nodes, nodes).busiest, 3 * (mib + header_bytes));
}

TEST(Collectives, APlacementThatSlowsThemMoreThanItSavesIsNotMade) {
  for (RunRecord run :
       {calling(by_rank, 16, {allreduce, 0, 1, mib}), calling(by_node, 16, {scan, 0, 1, mib}),
        calling(by_block, 16, {allgather, 0, 1, mib})}) {
    for (int rank = 0; rank < 16; ++rank) run.counts.flows.push_back({rank, rank ^ 8, 1 << 16, 1});
    EXPECT_EQ(plan_for(traffic_of(run), machine_shaped("4x1x4")).moved, 0);
    run.counts.groups.clear();
    EXPECT_GT(plan_for(traffic_of(run), machine_shaped("4x1x4")).moved, 0);
  }
}

TEST(Collectives, NeverBecomeAllPairs) {
  RunRecord run = calling(by_node, 2000, {reduce_scatter, 0, 1, mib});
  for (int root = 0; root < 2000; ++root)
    run.counts.groups[0].calls.push_back({gatherv, root, 1, 2000});
  EXPECT_LT(traffic_of(run).edge_count(), 50 * 2000);
}

TEST(Collectives, TheWireLoadOfALargeJobIsQuick) {
  constexpr int ranks = 100'000;
  RunRecord run = calling(by_rank, ranks, {allgather, 0, 1, 8, nonblocking});
  for (int root = 0; root < ranks; ++root)
    run.counts.groups[0].calls.push_back({bcast, root, 1, 8});
  EXPECT_DOUBLE_EQ(total_bytes(run), 2.0 * ranks * (ranks - 1) * (8 + header_bytes));
}

}  // namespace
}  // namespace toporank
