#include "search/refiners.hpp"

#include "random_case.hpp"

namespace toporank {
namespace {

/// A problem launched in order, on which one refiner runs alone.
struct Bench {
  Traffic traffic;
  Machine machine;
  Options options = options_with();
  Placement launch = Placement::in_order(machine.slot_count());

  std::pair<Placement, Score> refine(Refiner refiner, const Placement& start) const {
    const Problem problem{traffic, machine, launch};
    const Objective objective(problem, options);
    ThreadWorkers workers;
    const Placement refined =
        refiner({objective, presets_for(options.effort, launch.size()), workers}, start);
    return {refined, objective.score(refined)};
  }
};

Placement with_swaps(Placement placement, const std::vector<std::pair<Vertex, Vertex>>& swaps) {
  for (const auto& [a, b] : swaps) placement.swap(a, b);
  return placement;
}

TEST(Refiners, KeepThePinnedVertexAndTheNodesWhenToldTo) {
  EXPECT_TRUE(rc::check([] {
    const Case made(draw(2, 50), draw(0, 1 << 30));
    const Problem problem{made.traffic, made.machine, made.launch, {true, draw(0, 1) == 1}};
    const Options options = options_with({{"effort", "fast"}});
    const Objective objective(problem, options);
    const Level& nodes = made.machine.nodes();
    ThreadWorkers workers;
    for (const Refiner refiner :
         {align, align_inside_nodes, balance_nodes, order_nodes, relieve_links}) {
      const Placement refined = refiner(
          {objective, presets_for(options.effort, made.launch.size()), workers}, made.launch);
      RC_ASSERT(refined.slot_of(0) == made.launch.slot_of(0));
      for (Vertex v = 0; problem.constraints.keeps_nodes && v < refined.size(); ++v)
        RC_ASSERT(nodes.group(refined.slot_of(v)) == nodes.group(made.launch.slot_of(v)));
    }
  }));
}

TEST(Align, UndoesExchangesOfWholeGroups) {
  const Bench bench{Traffic(graph_of(8, {{0, 1, 1}})), machine_shaped("2x2x2")};
  const Placement sockets = with_swaps(bench.launch, {{0, 3}, {1, 2}});
  const Placement nodes = with_swaps(bench.launch, {{0, 4}, {1, 5}, {2, 6}, {3, 7}});
  EXPECT_EQ(bench.refine(align, sockets).first, bench.launch);
  EXPECT_EQ(bench.refine(align, nodes).first, bench.launch);
  EXPECT_EQ(bench.refine(align_inside_nodes, sockets).first, bench.launch);
  EXPECT_EQ(bench.refine(align_inside_nodes, nodes).first.moved_from(bench.launch), 8);
}

TEST(BalanceNodes, LightensTheBusiestNode) {
  // The four ranks that talk most are launched on one node.
  std::vector<Edge> edges;
  for (int hub = 0; hub < 4; ++hub) {
    for (int v = 4; v < 32; ++v) edges.push_back({hub, v, 10});
  }
  const Bench bench{Traffic(Graph(32, edges)), machine_shaped("8x1x4")};
  // At best a node has one hub, with 25 partners elsewhere, and three ranks with three each.
  EXPECT_EQ(bench.refine(balance_nodes, bench.launch).second.busiest_load(), 10 * (25 + 3 * 3));
}

TEST(BalanceNodes, EvensOutTheTwoDirections) {
  // Each rank of one node sends to all of the other. Mixed nodes send half as much each way.
  std::vector<Edge> edges;
  for (int v = 0; v < 64; ++v) edges.push_back({v / 8, 8 + v % 8, 10});
  const Bench bench{Traffic(Graph(16, edges, Direction::known)), machine_shaped("2x1x8")};
  EXPECT_EQ(bench.refine(balance_nodes, bench.launch).second.times.cards, 10 * 4 * 4);
}

TEST(RelieveLinks, SharesTheTrafficAmongCardsAndSockets) {
  const Bench cards{Traffic(graph_of(8, {{0, 4, 10}, {1, 5, 10}})), machine_shaped("2x1x4"),
                    options_with({{"cards", "2"}})};
  EXPECT_EQ(cards.refine(relieve_links, cards.launch).second.speedup, 2);
  const Bench sockets{Traffic(graph_of(4, {{0, 2, 10}, {1, 3, 10}})), machine_shaped("1x2x2")};
  EXPECT_EQ(sockets.refine(relieve_links, sockets.launch).second.traffic.at(1), 0);
}

TEST(OrderNodes, LaysAShuffledChainSoThatNoUplinkLimits) {
  const Bench bench{Traffic(shuffled(star_grid({32}).graph(), 3)), machine_shaped("32x1x1")};
  const Score before = bench.refine(align, bench.launch).second;
  const Score after = bench.refine(order_nodes, bench.launch).second;
  // The first layout has switches of eight nodes, with two uplinks.
  EXPECT_GT(4 * before.times.uplinks.front(), 2 * before.times.cards);
  EXPECT_LE(4 * after.times.uplinks.front(), after.times.cards);
}

TEST(OrderNodes, GathersPartnersUnderKnownSwitches) {
  std::vector<Slot> slots;
  const Machine machine = Machine::over(std::vector<Location>{{0}, {1}, {2}, {3}, {4}, {5}},
                                        {{0}, {0}, {1}, {1}, {2}, {2}}, slots);
  const Bench bench{Traffic(graph_of(6, {{0, 2, 10}, {1, 4, 10}, {3, 5, 10}})), machine};
  EXPECT_THAT(bench.refine(order_nodes, bench.launch).second.times.uplinks, ElementsAre(0));
}

}  // namespace
}  // namespace toporank
