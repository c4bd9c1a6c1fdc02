#include "model/limits.hpp"
#include "model/text.hpp"
#include "support.hpp"

namespace toporank {
namespace {

TEST(Graph, AddsDuplicatesAndBothDirectionsAndDropsLoopsAndZeros) {
  const Graph graph =
      graph_of(4, {{0, 1, 2}, {1, 0, 3}, {0, 1, 1}, {2, 2, 9}, {2, 3, 0}, {3, 0, 7}});
  EXPECT_EQ(edges_of(graph), (EdgeList{{0, 1, 6}, {0, 3, 7}}));
  EXPECT_EQ(graph.total_weight(), 13);
}

TEST(Graph, RefusesBadEdges) {
  EXPECT_THAT(error_of([] { graph_of(2, {{0, 2, 1}}); }), HasSubstr("outside"));
  EXPECT_THAT(error_of([] { graph_of(2, {{0, 1, -1}}); }), HasSubstr("negative"));
  EXPECT_THAT(error_of([] {
                graph_of(2, {{0, 1, limits::total_weight}, {1, 0, 1}});
              }),
              HasSubstr("limit"));
}

TEST(Machine, NumbersSlotsNodeByNodeThenSocketBySocket) {
  const Machine machine = machine_shaped("1x2x2+1x1x3");
  EXPECT_THAT(machine.nodes().first_slot, ElementsAre(0, 4, 7));
  EXPECT_THAT(machine.levels()[1].first_slot, ElementsAre(0, 2, 4, 7));
  EXPECT_FALSE(machine.is_even());
}

TEST(Machine, LevelsThatDoNotBranchVanish) {
  EXPECT_EQ(machine_shaped("4x1x8").depth(), 1);
  std::vector<Slot> slots;
  const std::vector<Location> locations{{1, 0, 0, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 0, 0, 0}};
  const Machine machine = Machine::over(locations, {{7, 1}, {7, 0}}, slots);
  EXPECT_EQ(machine.describe(), "4 slots in 2 switches, 2 nodes, 3 L3 caches");
  EXPECT_THAT(slots, ElementsAre(Slot{0}, Slot{3}, Slot{1}, Slot{2}));
}

TEST(Machine, AnUnboundRankSharesOnlyItsNode) {
  std::vector<Slot> slots;
  const std::vector<Location> locations{
      {0, Location::unknown}, {0, Location::unknown}, {0, 1}, {0, 1}};
  const Machine machine = Machine::over(locations, {}, slots);
  const auto distance = Distances{}.by_level(machine);
  EXPECT_EQ(distance[machine.parting_level(slots[0], slots[1])], 10);
  EXPECT_EQ(distance[machine.parting_level(slots[2], slots[3])], 1);
}

TEST(Machine, RefusesBadShapes) {
  for (const char* shape : {"", "4x2", "0x1x1", "2x2x2+", "axbxc", "-1x2x2"}) {
    EXPECT_THAT(error_of([&] { machine_shaped(shape); }), HasSubstr("NODESxSOCKETSxRANKS"))
        << shape;
  }
  EXPECT_THAT(error_of([] { machine_shaped("9000000000x9000000000x2"); }), HasSubstr("limit"));
}

TEST(Placement, IsAlwaysAPermutation) {
  EXPECT_THROW(Placement({Slot{0}, Slot{0}}), Error);
  EXPECT_THROW(Placement({Slot{0}, Slot{2}}), Error);
  EXPECT_EQ(Placement({Slot{1}, Slot{2}, Slot{0}}).vertex_in(Slot{0}), 2);
}

TEST(Cost, IsWeightTimesDistance) {
  const Graph graph = graph_of(12, {{0, 1, 2}, {0, 2, 3}, {0, 4, 5}, {4, 8, 1}});
  const Score result = score(graph, machine_shaped("3x2x2"), {}, Placement::in_order(12));
  EXPECT_EQ(result.cost, 2 + 30 + 600);
  EXPECT_THAT(result.traffic, ElementsAre(6, 3, 2));
  EXPECT_THAT(result.node_load, ElementsAre(5, 6, 1));
  EXPECT_EQ(result.busiest_node, 1);
}

TEST(Cost, DoesNotOverflow) {
  const Graph graph = graph_of(2, {{0, 1, limits::total_weight}});
  EXPECT_EQ(score(graph, machine_shaped("2x1x1"), {}, Placement::in_order(2)).cost,
            Cost{limits::total_weight} * 100);
}

TEST(Distances, FitTheOthersAroundThoseGiven) {
  const Distances d = Distances::parse("node=1000, socket=3");
  EXPECT_THAT(d.of_kind, ElementsAre(2000, 1000, 3, 3, 3, 3, 2, 1));
  EXPECT_THAT(error_of([] { Distances::parse("node=5,socket=6"); }), HasSubstr("less than"));
  EXPECT_THAT(error_of([] { Distances::parse("rack=5"); }), HasSubstr("switch, node"));
}

TEST(Options, HaveOneSpellingForEachDoor) {
  const OptionSpec& spec = option_named("min_gain");
  EXPECT_EQ(spec.info_key() + " " + spec.variable() + " " + spec.flag(),
            "toporank_min_gain TOPORANK_MIN_GAIN --min-gain");
  EXPECT_EQ(default_options().min_gain, 0.02);
  EXPECT_TRUE(default_options().guard);
}

TEST(Options, ReportBadValuesAndNamesWithTheChoices) {
  Options options = default_options();
  EXPECT_THAT(error_of([&] {
                apply_info(options, {{"toporank_effort", "max"}});
              }),
              HasSubstr("default, fast, high"));
  EXPECT_THAT(error_of([&] {
                apply_info(options, {{"toporank_min_gain", "nan"}});
              }),
              HasSubstr("0 to 1"));
  EXPECT_THAT(error_of([&] {
                apply_info(options, {{"toporank_efort", "fast"}});
              }),
              HasSubstr("toporank_effort"));
  EXPECT_FALSE(apply_info(options, {{"striping_unit", "4"}}));
}

TEST(Options, ComeFromTheEnvironmentUnlessOverridden) {
  Options options = default_options();
  const auto apply = [&](std::vector<const char*> entries) {
    entries.push_back(nullptr);
    return apply_environment(options, entries.data(),
                             [](const OptionSpec& spec) { return spec.name == "seed"; });
  };
  EXPECT_EQ(
      apply({"TOPORANK_EFFORT=High", "TOPORANK_SEED=bad", "TOPORANK_MODE=", "TOPORANK_HOME=/opt"}),
      "");
  EXPECT_EQ(options.effort, Effort::high);
  EXPECT_THAT(apply({"TOPORANK_SOMETHING=1"}), HasSubstr("not an option"));
  EXPECT_THAT(apply({"TOPORANK_MODULE=x", "TOPORANK_EFFORT=fast"}), HasSubstr("TOPORANK_MODULE"));
  EXPECT_EQ(options.effort, Effort::fast);
  EXPECT_EQ(apply({"TOPORANK_ALLOW=GPUs, environment"}), "");
  EXPECT_TRUE(options.allow.gpus && options.allow.environment && !options.allow.rank_variable);
  EXPECT_THAT(error_of([&] { apply({"TOPORANK_ALLOW=all"}); }), HasSubstr("rank_variable"));
}

TEST(Options, DeclareAProgramThroughAnyInfoKeyButThree) {
  const auto declares = [](const char* key, const char* value) {
    Options options = default_options();
    return apply_info(options, {{key, value}});
  };
  EXPECT_FALSE(declares("toporank_verbose", "2"));
  EXPECT_FALSE(declares("toporank_output", "here"));
  EXPECT_FALSE(declares("toporank_guard", "on"));
  EXPECT_TRUE(declares("toporank_guard", "off"));
  EXPECT_TRUE(declares("toporank_effort", "default"));
}

TEST(Text, FormatsRangesAndAmounts) {
  EXPECT_EQ(as_ranges({0, 1, 2, 5, 7, 8}), "0-2,5,7-8");
  EXPECT_EQ(amount(9999), "9999");
  EXPECT_EQ(amount(33554432), "33.55M");
  EXPECT_EQ(byte_amount(999), "999 bytes");
  EXPECT_EQ(byte_amount(999'600), "1 MB");
  EXPECT_EQ(byte_amount(33554432), "33.6 MB");
  EXPECT_EQ(excerpt("a\x1b[2J\n"), "'a?[2J?'");
}

}  // namespace
}  // namespace toporank
