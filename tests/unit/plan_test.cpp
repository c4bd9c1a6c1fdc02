#include <algorithm>

#include "plan/explain.hpp"
#include "plan/renumbered.hpp"
#include "random_case.hpp"

namespace toporank {
namespace {

TEST(Plan, IsNeverWorseKeepsRankZeroAndDoesNotDependOnTheWorkers) {
  EXPECT_TRUE(rc::check([] {
    const Case problem(draw(1, 90), draw(0, 1 << 30));
    const Options options =
        options_with({{"mapper", std::vector{"auto", "scotch", "grid", "anneal"}[draw(0, 3)]},
                      {"objective", draw(0, 1) == 0 ? "cost" : "time"},
                      {"effort", "fast"}});
    const Plan result = problem.solve(options, true);
    RC_ASSERT(result.placement.size() == problem.launch.size());
    RC_ASSERT(result.placement.slot_of(0) == problem.launch.slot_of(0));
    const bool scored_truly = problem.score_of(result.placement).cost == result.after.cost;
    RC_ASSERT(scored_truly);
    const bool gains = options.objective == Goal::cost
                           ? result.after.cost < result.before.cost
                           : result.after.speedup > 1 && result.after.least_speedup > 1 - 1e-6;
    const bool justified = result.moved > 0 ? gains : result.placement == problem.launch;
    RC_ASSERT(justified);
    RC_ASSERT(problem.solve(options, true, 3).placement.moved_from(result.placement) == 0);
  }));
}

TEST(Plan, KeepsRankZeroWhereGroupsHaveOneRankEach) {
  for (int seed = 0; seed < 1500; ++seed) {
    const Case problem(3 + seed % 5, seed);
    const Plan result =
        problem.solve(options_with({{"mapper", "scotch"}, {"effort", "fast"}}), true);
    EXPECT_EQ(result.placement.slot_of(0), problem.launch.slot_of(0)) << "seed " << seed;
  }
}

TEST(Plan, CanKeepEveryRankOnItsNode) {
  EXPECT_TRUE(rc::check([] {
    const Case problem(draw(1, 60), draw(0, 1 << 30));
    const Plan result = problem.solve(options_with({{"effort", "fast"}}), false, 1, true);
    for (Vertex v = 0; v < problem.launch.size(); ++v) {
      RC_ASSERT(problem.machine.nodes().group(result.placement.slot_of(v)) ==
                problem.machine.nodes().group(problem.launch.slot_of(v)));
    }
  }));
}

TEST(Plan, KeepsClassesAndLocalOrderAndNeverLoses) {
  int moved = 0;
  EXPECT_TRUE(rc::check([&] {
    const Case made(draw(2, 24), draw(0, 1 << 30));
    const int ranks = made.launch.size();
    const Constraints constraints{
        .pins_first = draw(0, 1) == 1,
        .keeps_local_order = draw(0, 1) == 1,
        .classes = *rc::gen::container<std::vector<int>>(ranks, rc::gen::inRange(0, draw(1, 3)))};
    ThreadWorkers alone;
    const Plan result = plan({made.traffic, made.machine, made.launch, constraints},
                             options_with({{"effort", "fast"}, {"min_gain", "0.02"}}), alone);
    RC_ASSERT((result.moved > 0) == (result.reason == Reason::gains));
    if (result.moved == 0) return;
    ++moved;
    RC_ASSERT(result.after.speedup >= 1 / 0.98);
    RC_ASSERT(!constraints.pins_first || result.placement.slot_of(0) == made.launch.slot_of(0));
    std::vector<Vertex> last_on_node(made.machine.nodes().group_count(), -1);
    for (Vertex process = 0; process < ranks; ++process) {
      const Slot slot = made.launch.slot_of(process);
      const Vertex v = result.placement.vertex_in(slot);
      RC_ASSERT(constraints.classes[v] == constraints.classes[process]);
      const Vertex last = std::exchange(last_on_node[made.machine.nodes().group(slot)], v);
      RC_ASSERT(!constraints.keeps_local_order || last < v);
    }
  }));
  EXPECT_GT(moved, 5);
}

TEST(Plan, NamesTheConstraintThatHoldsRanksBack) {
  const Traffic traffic(graph_of(4, {{0, 2, 9}, {1, 3, 9}}));
  const Placement launch = Placement::in_order(4);
  ThreadWorkers alone;
  const auto reason = [&](std::string_view shape, const Constraints& constraints) {
    return plan({traffic, machine_shaped(shape), launch, constraints}, default_options(), alone)
        .reason;
  };
  EXPECT_EQ(reason("2x1x2", {.classes = {0, 0, 1, 1}}), Reason::unlike_ranks);
  EXPECT_EQ(reason("2x1x2", {.classes = {0, 1, 1, 0}}), Reason::gains);
  EXPECT_EQ(reason("1x2x2", {.keeps_local_order = true}), Reason::local_order);
}

TEST(Plan, MovesNoRankForAGainOnAGuessedNetwork) {
  // Each node talks to one in the other half, so only uplinks could gain.
  std::vector<Edge> edges;
  std::vector<Location> locations;
  SwitchPaths switches;
  for (int node = 0; node < 32; ++node) {
    if (node < 16) edges.push_back({node, node + 16, 10});
    locations.push_back({node});
    switches.push_back({node / 8});
  }
  const Traffic traffic(Graph(32, edges));
  std::vector<Slot> slots;
  const Machine known = Machine::over(locations, switches, slots);
  const Plan told = plan_for(traffic, known);
  EXPECT_GT(told.after.speedup, 1.9);
  const Machine guessed = machine_shaped("32x1x1");
  EXPECT_EQ(plan_for(traffic, guessed).moved, 0);
  const Placement launch = Placement::in_order(32);
  EXPECT_EQ(choose({traffic, guessed, launch}, options_with(), {&told.placement, 1}).reason,
            Reason::guessed_gain);
}

TEST(Plan, IsNoSlowerUnderSwitchesOfAnySize) {
  int moved = 0;
  for (const int nodes : {24, 36, 60}) {
    const int ranks = 16 * nodes;
    std::vector<Edge> rings;
    for (Vertex v = 0; v < ranks; ++v) {
      for (const int step : {1, 24}) rings.push_back({v, (v + step) % ranks, 10});
    }
    const Traffic traffic(Graph(ranks, rings));
    const Plan result = plan_for(traffic, machine_shaped(fmt::format("{}x1x16", nodes)));
    moved += result.moved;
    for (int leaf = 8; 2 * leaf <= nodes; ++leaf) {
      const auto time = [&](const Placement& placement) {
        const auto busiest = [&](int slots) {
          std::vector<Weight> load(nodes);
          for (const auto& [u, v, weight] : rings) {
            const int a = index_of(placement.slot_of(u)) / slots;
            const int b = index_of(placement.slot_of(v)) / slots;
            for (const int group : {a, b}) load[group] += a == b ? 0 : weight;
          }
          return static_cast<double>(std::ranges::max(load));
        };
        return std::max(busiest(16), busiest(16 * leaf) / std::ceil(leaf / 4.0));
      };
      EXPECT_LE(time(result.placement), time(Placement::in_order(ranks))) << nodes << ", " << leaf;
    }
  }
  EXPECT_GT(moved, 0);
}

TEST(Plan, GivesUpNoGainForASwitchOfFewNodes) {
  // Slabs of a torus are best under switches of two or four nodes, which nobody builds.
  const Plan result = plan_for(Traffic(star_grid({8, 8, 16}, true)), machine_shaped("8x2x64"));
  EXPECT_GT(result.after.least_speedup, 1.5);
}

TEST(Plan, IsTheOptimumUpToEightRanks) {
  for (int seed = 0; seed < 32; ++seed) {
    const int ranks = 1 + seed % 8;
    const Case problem(ranks, seed);
    const bool pin = seed >= 8;
    const auto merit = [&](const Placement& placement) {
      const Score scored = problem.score_of(placement);
      return std::tuple(scored.cost, scored.busiest_load(), placement.moved_from(problem.launch));
    };
    auto best = merit(problem.launch);
    std::vector<Slot> slots = problem.slots;
    std::sort(slots.begin() + pin, slots.end());
    do {
      best = std::min(best, merit(Placement(slots)));
    } while (std::next_permutation(slots.begin() + pin, slots.end()));
    // Ranks do not move for a lighter busiest node alone.
    if (std::get<0>(best) == std::get<0>(merit(problem.launch))) best = merit(problem.launch);
    EXPECT_EQ(merit(problem.solve(by_cost(), pin).placement), best) << "seed " << seed;
  }
}

/// Cliques of the given sizes, joined in a ring by light edges, with their ranks shuffled.
Graph hidden_cliques(const std::vector<int>& sizes, Weight heavy) {
  std::vector<Edge> edges;
  const int ranks = std::reduce(sizes.begin(), sizes.end());
  int first = 0;
  for (const int size : sizes) {
    for (int u = first; u < first + size; ++u) {
      for (int v = first; v < u; ++v) edges.push_back({u, v, heavy});
    }
    edges.push_back({first, (first + size) % ranks, 1});
    first += size;
  }
  return shuffled({ranks, edges}, 5);
}

TEST(Plan, FindsPlantedGroupsOnUnevenNodes) {
  const Plan result = plan_for(Traffic(hidden_cliques({12, 12, 7, 20, 5}, 9)),
                               machine_shaped("1x1x5+2x1x12+1x1x20+1x1x7"));
  EXPECT_EQ(result.after.off_node, 5);
}

TEST(Plan, MapsWeightsThatOverflowScotchAsWellAsSmallOnes) {
  for (const char* mapper : {"scotch", "anneal"}) {
    const Traffic traffic(hidden_cliques(std::vector(8, 16), Weight{1} << 45));
    EXPECT_EQ(plan_for(traffic, machine_shaped("8x1x16"), options_with({{"mapper", mapper}}))
                  .after.off_node,
              8)
        << mapper;
  }
}

TEST(Plan, UsesEveryLevelOfADeepTree) {
  // Ranks that differ in a lower bit talk more, so each level of the tree should take one bit.
  std::vector<Edge> edges;
  std::vector<Location> locations;
  SwitchPaths switches;
  for (int v = 0; v < 128; ++v) {
    for (int bit = 0; bit < 7; ++bit)
      edges.push_back({v, v ^ (1 << bit), Weight{1} << (12 - 2 * bit)});
    locations.push_back({v >> 4, (v >> 3) & 1, (v >> 2) & 1, (v >> 1) & 1});
    if (v % 16 == 0) switches.push_back({v >> 6, v >> 5});
  }
  std::vector<Slot> slots;
  const Machine machine = Machine::over(locations, switches, slots);
  const Graph graph(128, edges);
  const Cost ideal = score(graph, machine, {}, Placement::in_order(128)).cost;
  for (const char* mapper : {"auto", "anneal"}) {
    EXPECT_EQ(plan_for(Traffic(shuffled(graph, 3)), machine, by_cost({{"mapper", mapper}}), true)
                  .after.cost,
              ideal);
  }
}

TEST(Plan, MovesOnlyTheRanksThatAreOutOfPlace) {
  std::vector<Edge> edges;
  const auto name = [](int v) { return v == 3 ? 40 : v == 40 ? 3 : v; };
  for (int u = 0; u < 64; ++u) {
    for (int v = u / 8 * 8; v < u; ++v) edges.push_back({name(u), name(v), 5});
  }
  const Plan result = plan_for(Traffic(Graph(64, edges)), machine_shaped("4x2x8"));
  EXPECT_EQ(result.after.off_node, 0);
  EXPECT_EQ(result.moved, 2);
}

TEST(Renumbered, ScoresAsTheOriginalDoes) {
  std::vector<Edge> edges;
  Random random(3);
  for (int i = 0; i < 90; ++i)
    edges.push_back({random.below(48), random.below(48), 1 + random.below(99)});
  const Traffic traffic(Graph(48, edges), Graph(48, edges, Direction::known), 7);
  const Machine machine = machine_shaped("8x2x3");
  const Placement launch = Placement::in_order(48);
  const Problem problem{traffic, machine, launch};
  const Options options = options_with();
  const Renumbered renumbered(problem);
  const Score there = Objective(renumbered.problem(), options).score(launch);
  const Score here = Objective(problem, options).score(renumbered.for_original(launch));
  EXPECT_EQ(there.node_load, here.node_load);
  EXPECT_DOUBLE_EQ(there.speedup, here.speedup);
  EXPECT_EQ(renumbered.for_original(renumbered.problem().launch), launch);
}

TEST(Plan, PinningRankZeroCostsNothingOnAnEvenMachine) {
  const Traffic traffic(Case::random_graph(96, 11));
  const Machine machine = machine_shaped("6x2x8");
  EXPECT_EQ(plan_for(traffic, machine, by_cost(), true).after.cost,
            plan_for(traffic, machine, by_cost()).after.cost);
}

TEST(Plan, SaysWhyRanksStay) {
  const Machine machine = machine_shaped("2x1x2");
  const Traffic slight(graph_of(4, {{0, 1, 100}, {2, 3, 100}, {0, 2, 101}, {1, 3, 101}}));
  EXPECT_EQ(plan_for(slight, machine, default_options()).reason, Reason::small_gain);
  EXPECT_EQ(plan_for(slight, machine, default_options()).moved, 0);
  EXPECT_EQ(plan_for(slight, machine).reason, Reason::gains);
  EXPECT_EQ(plan_for(slight, machine_shaped("1x1x4")).reason, Reason::flat_machine);
  EXPECT_EQ(plan_for(Traffic(graph_of(4, {})), machine).reason, Reason::no_traffic);
  EXPECT_EQ(reason_clause(plan_for(Traffic(graph_of(4, {{0, 1, 1}})), machine)),
            "launch order is already best");
}

TEST(Plan, ScramblesEveryRankButTheFirstEvenOnOneNode) {
  const Traffic traffic(graph_of(9, {}));
  const auto scrambled = [&](const char* seed) {
    return plan_for(traffic, machine_shaped("1x1x9"),
                    options_with({{"mode", "scramble"}, {"seed", seed}}), true);
  };
  EXPECT_EQ(scrambled("1").moved, 8);
  EXPECT_EQ(scrambled("1").placement.slot_of(0), Slot{0});
  EXPECT_EQ(scrambled("1").placement, scrambled("1").placement);
  EXPECT_NE(scrambled("1").placement, scrambled("2").placement);
}

TEST(Plan, WorksInWindowsOnManyNodes) {
  const Traffic traffic(hidden_cliques(std::vector(150, 4), 9));
  EXPECT_EQ(plan_for(traffic, machine_shaped("150x1x4")).after.off_node, 150);
}

}  // namespace
}  // namespace toporank
