#include <rapidcheck.h>

#include <numeric>

#include "formats/run_file.hpp"
#include "model/collective_algorithms.hpp"
#include "model/run_traffic.hpp"
#include "support.hpp"

namespace toporank {
namespace {

RunRecord calling(CollectiveStyle style, int ranks, Calls calls) {
  std::vector<int> world(ranks);
  std::iota(world.begin(), world.end(), 0);
  return {{.ranks = ranks, .style = style}, {{}, {{world, {calls}}}, {}}};
}

TEST(Collectives, EveryAlgorithmStaysInItsGroupAndReachesEachRank) {
  for (int algorithm = 1; algorithm <= static_cast<int>(Algorithm::pairwise); ++algorithm) {
    for (const int ranks : {2, 3, 7, 8, 12, 100}) {
      std::vector<int> messages(ranks);
      for_each_message(static_cast<Algorithm>(algorithm), ranks,
                       [&](int from, int to, double size, double) {
                         EXPECT_TRUE(from != to && size > 0) << algorithm << " on " << ranks;
                         ++messages.at(from);
                         ++messages.at(to);
                       });
      EXPECT_THAT(messages, testing::Each(testing::Gt(0))) << algorithm << " on " << ranks;
    }
  }
}

TEST(Collectives, AReductionByNodeIsTheSameInAnyOrderAndOneByRankIsNot) {
  const Calls reductions{Collective::allreduce, 0, 10, 10 << 20};
  const std::vector block{0, 0, 0, 0, 1, 1, 1, 1};
  const std::vector cyclic{0, 1, 0, 1, 0, 1, 0, 1};
  const RunRecord by_node = calling(CollectiveStyle::by_node, 8, reductions);
  EXPECT_EQ(off_node_bytes(by_node, block), off_node_bytes(by_node, cyclic));
  EXPECT_GT(traffic_of(by_node).background(), 20 << 20);
  const RunRecord by_rank = calling(CollectiveStyle::by_rank, 8, reductions);
  EXPECT_NEAR(off_node_bytes(by_rank, cyclic) / off_node_bytes(by_rank, block), 4, 0.01);
}

TEST(Collectives, APlacementThatSlowsTheReductionsMoreThanItSavesIsNotMade) {
  RunRecord run = calling(CollectiveStyle::by_rank, 16, {Collective::allreduce, 0, 1, 1 << 20});
  for (int rank = 0; rank < 16; ++rank) run.counts.flows.push_back({rank, rank ^ 8, 1 << 16, 1});
  EXPECT_EQ(plan_for(traffic_of(run), machine_shaped("4x1x4")).moved, 0);
  run.counts.groups.clear();
  EXPECT_GT(plan_for(traffic_of(run), machine_shaped("4x1x4")).moved, 0);
}

TEST(Collectives, NeverBecomeAllPairs) {
  RunRecord run =
      calling(CollectiveStyle::by_node, 2000, {Collective::reduce_scatter, 0, 1, 1 << 20});
  for (int root = 0; root < 2000; ++root)
    run.counts.groups[0].calls.push_back({Collective::gatherv, root, 1, 8});
  EXPECT_LT(traffic_of(run).edge_count(), 50 * 2000);
}

TEST(RunRecord, ThinningKeepsHeavyFlowsAndTheTotal) {
  std::vector<Flow> flows{{0, 1, 5'000'000, 1}};
  for (int peer = 2; peer < 10'002; ++peer) flows.push_back({0, peer, 1000, 1});
  const RunRecord kept{{.ranks = 10'002}, {thinned(flows, 512, 1), {}, {}}};
  EXPECT_LE(kept.counts.flows.size(), 512U);
  EXPECT_EQ(kept.counts.flows.front().bytes, 5'000'000);
  EXPECT_NEAR(traffic_of(kept).graph().total_weight(), 15e6, 1.5e6);
}

TEST(RunFile, KeepsAnyGroup) {
  EXPECT_TRUE(rc::check([] {
    RunRecord run = calling(CollectiveStyle::by_rank, 200, {Collective::bcast, 0, 2, 64});
    std::vector<int>& members = run.counts.groups[0].members;
    members = *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 4)));
    RC_ASSERT(read_run_file({"f", run_file_text(run)}).counts.groups[0].members == members);
  }));
}

TEST(RunFile, NamesTheLineAndTheCause) {
  const auto error_in = [](const std::string& lines) {
    return error_of([&] { read_run_file({"f", "toporank-run 1\r\nranks 4\r\n" + lines}); });
  };
  EXPECT_THAT(error_in("flow 0 1 5 1\n"), HasSubstr("cut short"));
  EXPECT_THAT(error_in("flow 0 4 5 1\nend"), HasSubstr("f:3:"));
  EXPECT_THAT(error_in("group 0+2x3\nend"), HasSubstr("f:3: '0+2x3' goes beyond"));
  EXPECT_THAT(error_in("group 0 1\ncalls bcast 2 1 8\nend"), HasSubstr("f:4:"));
  EXPECT_THAT(error_in("nodes 0 1\nend"), HasSubstr("each rank a node"));
  EXPECT_THAT(error_of([] { read_run_file({"f", "toporank-run 3\n"}); }), HasSubstr("newer"));
}

}  // namespace
}  // namespace toporank
