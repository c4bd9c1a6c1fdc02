#include "runs/back_off.hpp"

#include "support.hpp"

namespace toporank {
namespace {

/// Ranks 0 and 2 talk, and so do 1 and 3.
RunRecord run(bool is_placed, double seconds, Weight bytes = 1'000'000) {
  RunRecord record{{.ranks = 4, .nodes = {0, 0, 1, 1}, .launch_nodes = {0, 0, 1, 1}},
                   {{{0, 2, bytes, 1}, {1, 3, bytes, 1}}, {}, {{0, seconds, 0, 1}}}};
  if (is_placed) record.header.nodes = {0, 1, 0, 1};
  record.header.moved = is_placed ? 2 : 0;
  return record;
}

bool is_held(const RunRecord& placed, const std::vector<RunRecord>& earlier) {
  return setback_of(placed, earlier).has_value();
}

TEST(BackOff, NeedsOneRunThatIsFarSlowerOrTwoThatAreSlower) {
  EXPECT_TRUE(is_held(run(true, 130), {run(false, 100)}));
  EXPECT_FALSE(is_held(run(true, 110), {run(false, 100)}));
  EXPECT_TRUE(is_held(run(true, 110), {run(true, 108), run(false, 100)}));
  EXPECT_FALSE(is_held(run(true, 110), {run(true, 90), run(false, 100)}));
  EXPECT_FALSE(is_held(run(true, 130), {run(false, 100), run(false, 125)}));
  EXPECT_FALSE(is_held(run(true, 0.4), {run(false, 0.1)}));
}

TEST(BackOff, ComparesOnlyRunsOfTheSameWorkOnTheSameShape) {
  EXPECT_FALSE(is_held(run(true, 200, 2'000'000), {run(false, 100)}));
  RunRecord elsewhere = run(false, 100);
  elsewhere.header.nodes = {0, 0, 0, 1};
  EXPECT_FALSE(is_held(run(true, 200), {elsewhere}));
  RunRecord cut_short = run(false, 100);
  cut_short.is_partial = true;
  EXPECT_FALSE(is_held(run(true, 200), {cut_short}));
}

TEST(BackOff, HoldsNoRunsInMemoryOnceAllWerePlaced) {
  EXPECT_EQ(runs_to_compare({run(true, 1), run(false, 1)}, {0, 0, 1, 1}).size(), 2U);
  EXPECT_TRUE(runs_to_compare({run(true, 1), run(true, 1)}, {0, 0, 1, 1}).empty());
  EXPECT_TRUE(runs_to_compare({run(false, 1)}, {0, 1, 0, 1}).empty());
}

TEST(BackOff, TellsTrafficThatFollowsTheNodesFromTrafficThatHasChanged) {
  RunRecord placed = run(true, 100);
  placed.counts.flows = {{0, 1, 1'000'000, 1}, {2, 3, 1'000'000, 1}};
  EXPECT_EQ(setback_of(placed, std::vector{run(false, 100)}).value().hold, Hold::follows_nodes);
  placed.counts.flows = {{0, 3, 1'000'000, 1}, {1, 2, 1'000'000, 1}};
  EXPECT_FALSE(is_held(placed, {run(false, 100)}));
}

}  // namespace
}  // namespace toporank
