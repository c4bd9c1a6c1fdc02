#include "random_case.hpp"

namespace toporank {
namespace {

Traffic directed(int ranks, const std::vector<Edge>& edges) {
  return Traffic(Graph(ranks, edges, Direction::known));
}

Times times_of(const Traffic& traffic, const Machine& machine,
               const Options& options = options_with()) {
  const Placement launch = Placement::in_order(machine.slot_count());
  return Objective({traffic, machine, launch}, options).launch().times;
}

TEST(Time, IsThatOfTheBusierDirectionOfTheBusiestCard) {
  const Machine machine = machine_shaped("3x1x2");
  EXPECT_EQ(times_of(directed(6, {{0, 2, 100}, {3, 1, 60}}), machine).cards, 100);
  EXPECT_EQ(times_of(directed(6, {{0, 2, 100}, {1, 3, 60}}), machine).cards, 160);
  EXPECT_EQ(times_of(directed(6, {{2, 0, 100}, {4, 1, 60}, {2, 3, 900}}), machine).cards, 160);
  EXPECT_EQ(times_of(Traffic(graph_of(6, {{0, 2, 100}})), machine).cards, 50);
}

TEST(Time, SharesANodesCardsAmongItsNearestRanks) {
  const Machine machine = machine_shaped("2x2x2");
  const Options two_cards = options_with({{"cards", "2"}});
  EXPECT_EQ(times_of(directed(8, {{0, 4, 10}, {2, 6, 10}}), machine, two_cards).cards, 10);
  EXPECT_EQ(times_of(directed(8, {{0, 4, 10}, {1, 6, 10}}), machine, two_cards).cards, 20);
}

TEST(Time, CountsTheLinkBetweenSockets) {
  const Machine machine = machine_shaped("1x2x2");
  const Plan result = plan_for(directed(4, {{0, 2, 10}, {1, 3, 10}}), machine);
  EXPECT_EQ(result.before.times.cards, 0);
  EXPECT_LT(result.after.times.inside, result.before.times.inside);
  EXPECT_EQ(result.moved, 2);
}

TEST(Time, WaitsForTheBusiestOfTheKnownTiers) {
  // Two leaves under each of two spines, of two nodes each. The swap relieves only the leaves.
  std::vector<Location> locations;
  SwitchPaths switches;
  for (int node = 0; node < 8; ++node) {
    locations.push_back({node});
    switches.push_back({node / 4, node / 2});
  }
  std::vector<Slot> slots;
  const Machine machine = Machine::over(locations, switches, slots);
  const Traffic traffic =
      directed(8, {{0, 4, 10}, {1, 5, 10}, {2, 6, 10}, {3, 7, 10}, {0, 2, 5}, {1, 3, 5}});
  const Placement launch = Placement::in_order(8);
  const Problem problem{traffic, machine, launch};
  const Options options = options_with({{"taper", "4"}});
  Placement swapped = launch;
  swapped.swap(1, 2);
  EXPECT_DOUBLE_EQ(Objective(problem, options).score(swapped).speedup, 1);
}

TEST(Time, KeepsManySmallMessagesOnANodeRatherThanOneLargerOne) {
  const std::vector<Edge> bytes{{0, 1, 9000}, {2, 3, 9000}, {0, 2, 800}, {1, 3, 800}};
  std::vector<Edge> on_the_wire = bytes;
  for (Edge& edge : on_the_wire) edge.weight += (edge.weight == 800 ? 100 : 1) * bytes_per_message;
  const Machine machine = machine_shaped("2x1x2");
  EXPECT_EQ(plan_for(Traffic(Graph(4, bytes)), machine).moved, 0);
  EXPECT_EQ(plan_for(Traffic(Graph(4, bytes), Graph(4, on_the_wire)), machine).after.off_node,
            18000);
}

TEST(Time, DoesNotBuyALowerCostWithABusierNode) {
  int lower_cost_is_slower = 0;
  for (int seed = 0; seed < 60; ++seed) {
    const Traffic traffic(Case::random_graph(8, seed));
    const Machine machine = machine_shaped("4x1x2");
    lower_cost_is_slower += plan_for(traffic, machine, by_cost()).after.least_speedup < 0.99;
    EXPECT_GT(plan_for(traffic, machine).after.least_speedup, 1 - 1e-6) << "seed " << seed;
  }
  EXPECT_GT(lower_cost_is_slower, 0);
}

TEST(Time, IsTheOptimumOfFewRanks) {
  for (int seed = 0; seed < 24; ++seed) {
    const Case problem(3 + seed % 4, seed);
    const Options options = options_with();
    const Problem pinned{problem.traffic, problem.machine, problem.launch, {true}};
    const Objective objective(pinned, options);
    std::vector<Slot> slots = problem.slots;
    std::sort(slots.begin() + 1, slots.end());
    double best = 0;
    do {
      best = std::max(best, objective.gain(objective.score(Placement(slots))));
    } while (std::next_permutation(slots.begin() + 1, slots.end()));
    EXPECT_NEAR(problem.solve(options, true).best_gain, best, 1e-6) << "seed " << seed;
  }
}

TEST(LinkLoads, FollowAShiftAsARecountDoes) {
  EXPECT_TRUE(rc::check([] {
    const Case made(draw(2, 40), draw(0, 1 << 30));
    std::vector<Edge> edges;
    made.traffic.for_each_edge([&](Vertex u, Vertex v, Weight weight) {
      edges.push_back(weight % 2 == 0 ? Edge{u, v, 1 + weight % 97} : Edge{v, u, 1 + weight % 89});
    });
    const Traffic traffic = directed(made.launch.size(), edges);
    const Problem problem{traffic, made.machine, made.launch};
    const Options options = options_with();
    const Objective objective(problem, options);
    std::vector<int> node_of = nodes_of(made.launch, made.machine);
    LinkLoads followed = objective.network_under(node_of);

    const Vertex mover = draw(0, made.launch.size() - 1);
    const int to = draw(0, made.machine.nodes().group_count() - 1);
    Load own;
    traffic.graph().for_each_flow(
        mover, [&](Vertex, double sent, double received) { own = own + Load::of(sent, received); });
    followed.begin_shift(node_of[mover], to, own);
    traffic.graph().for_each_arc(mover, [&](Vertex v, Weight weight) {
      followed.add_partner(node_of[v], static_cast<float>(weight));
    });
    followed.make_shift();
    node_of[mover] = to;
    const LinkLoads recounted = objective.network_under(node_of);
    for (int set = 0; set < followed.set_count(); ++set)
      RC_ASSERT(followed.time(set) == recounted.time(set));
    RC_ASSERT(followed.agrees_with(recounted));
  }));
}

TEST(LeafSurvey, GivesWhatTheLinksOfEachLayoutWould) {
  Random random(5);
  std::vector<Edge> edges(300);
  for (Edge& edge : edges) edge = {random.below(46), random.below(46), 1 + random.below(99)};
  const Traffic traffic = directed(46, edges);
  std::vector<Location> locations;
  std::vector<std::string> hosts;
  for (const int number : random.permutation(23)) {
    locations.insert(locations.end(), 2, {static_cast<int>(hosts.size())});
    hosts.push_back(fmt::format("n{}", number));
  }
  std::vector<Slot> slots;
  const Machine machine = Machine::over(locations, {}, slots, hosts);
  const std::vector<int> node_of = nodes_of(Placement(slots), machine);
  const std::vector<LeafLoad> survey = survey_leaves(machine, traffic, node_of);
  EXPECT_EQ(survey.size(), 2 * (8 + 9 + 10 + 11));
  for (const auto& [leaves, peak] : survey) {
    LinkLoads links =
        network_links(machine, options_with(), 0, std::vector{layout_of(leaves, machine)});
    traffic.for_each_flow([&](Vertex u, Vertex v, double sent, double received) {
      links.add_flow(node_of[u], node_of[v], Load::of(sent, received));
    });
    EXPECT_DOUBLE_EQ(peak, links.time(1) * leaves.nodes)
        << leaves.nodes << " from " << leaves.skipped;
  }
}

TEST(SwitchLayouts, HaveEightNodesOrMoreAndAtMostHalfOfTheJobs) {
  EXPECT_THAT(likely_layouts(machine_shaped("15x1x2")), testing::IsEmpty());
  const std::vector<SwitchLayout> layouts = likely_layouts(machine_shaped("40x1x2"));
  EXPECT_THAT(layouts, testing::Not(testing::IsEmpty()));
  for (const SwitchLayout& layout : layouts)
    EXPECT_THAT(layout.nodes_per_switch, testing::AllOf(testing::Ge(8), testing::Le(20)));
}

TEST(SwitchLayouts, FollowTheNumbersInNames) {
  EXPECT_THAT(order_by_name(std::vector<std::string>{"n10", "n9", "n100", "m2"}),
              ElementsAre(3, 1, 0, 2));
  EXPECT_THAT(order_by_name(std::vector<std::string>{"n9", "n10"}), testing::IsEmpty());
  EXPECT_THAT(order_by_name(std::vector<std::string>{"b", "a", "b"}), testing::IsEmpty());
}

}  // namespace
}  // namespace toporank
