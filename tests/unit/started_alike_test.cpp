#include "runs/started_alike.hpp"

#include "runs/choice.hpp"
#include "support.hpp"

namespace toporank {
namespace {

using Kind = Condition::Kind;

/// Of four ranks on two nodes, which have these values of one condition.
Likeness likeness(Kind kind, const std::vector<ConditionValue>& values) {
  std::vector<StartConditions> starts;
  for (const ConditionValue& value : values) {
    StartConditions& start = starts.emplace_back();
    if (value.digest != 0) start[{kind, "X"}] = value;
  }
  const StartConditions of_root = starts.front();
  for (StartConditions& start : starts) start = differences(start, of_root);
  return likeness_of(starts, std::vector{0, 0, 1, 1});
}

TEST(StartedAlike, AHostsOwnValueCountsOnlyWhereItDiffersInsideANode) {
  EXPECT_THAT(likeness(Kind::variable, {{1}, {1}, {2}, {2}}).classes, ElementsAre(-1, 0, 0, 0));
  EXPECT_THAT(likeness(Kind::variable, {{1}, {1}, {}, {}}).classes, ElementsAre(-1, 0, 0, 0));
  EXPECT_THAT(likeness(Kind::variable, {{1}, {1}, {1}, {2}}).classes, ElementsAre(-1, 0, 0, 1));
}

TEST(StartedAlike, AWrappersValueCountsAlsoIfItFollowsTheNodes) {
  const Likeness found = likeness(Kind::variable, {{1}, {1}, {2, false}, {2, false}});
  EXPECT_THAT(found.classes, ElementsAre(-1, 0, 1, 1));
  EXPECT_THAT(found.difference, HasSubstr("ranks 1 and 2 differ in the variable X"));
  EXPECT_THAT(likeness(Kind::variable, {{1, false}, {1, false}, {}, {}}).classes,
              ElementsAre(-1, 0, 1, 1));
}

TEST(StartedAlike, InputCountsOnlyIfRanksHaveDifferentText) {
  EXPECT_EQ(likeness(Kind::waiting_input, {{7, false}, {5, false}, {}, {5, false}}).difference, "");
  EXPECT_EQ(likeness(Kind::waiting_input, {{}, {5, false}, {6, false}, {5, false}}).difference,
            "ranks 1 and 2 differ in X");
}

TEST(Scramble, KeepsTheRulesAndDiffersFromLaunchOrderAndFromTheLastLaunch) {
  for (const int per_node : {2, 4}) {
    RankLayout layout{std::vector<NodeIdentity>(2), {}};
    for (int rank = 0; rank < 2 * per_node; ++rank)
      layout.bindings.push_back({{.node = rank / per_node}, {}, {}});
    Constraints constraints{.classes = std::vector<int>(2 * per_node)};
    if (per_node == 4) constraints.classes[5] = 1;
    const std::vector<int> launch = nodes_of(layout);
    std::vector<int> last = launch;
    for (int nth = 0; nth < 6; ++nth) {
      const std::vector<int> order =
          scrambled_order(layout, constraints, default_options(), nth).new_rank;
      ASSERT_EQ(order.size(), launch.size());
      EXPECT_EQ(order.front(), 0);
      EXPECT_TRUE(per_node == 2 || order[5] == 5);
      EXPECT_NE(nodes_after(order, launch), launch);
      EXPECT_NE(std::exchange(last, nodes_after(order, launch)), nodes_after(order, launch));
    }
  }
}

}  // namespace
}  // namespace toporank
