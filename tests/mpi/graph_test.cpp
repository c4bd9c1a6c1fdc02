#include <algorithm>
#include <climits>
#include <thread>

#include "plan/plan.hpp"
#include "support.hpp"

namespace {

class Graphs : public testing::TestWithParam<Door> {};
ON_BOTH_DOORS(Graphs);

/// Groups of the sizes of the places, each talking within itself and lying across the places.
std::vector<Arc> crossing_groups(int weight) {
  const std::vector<int> places = from_all(MPI_COMM_WORLD, place());
  const int size = world_size();
  // A rotation of all ranks but 0, which must be able to stay.
  const auto group = [&](int rank) { return places[rank == 0 ? 0 : 1 + rank % (size - 1)]; };
  std::vector<Arc> arcs;
  for (int u = 0; u < size; ++u) {
    for (int v = 0; v < size; ++v) {
      if (u != v && group(u) == group(v)) arcs.push_back({u, v, weight});
    }
  }
  return arcs;
}

void expect_talkers_together(MPI_Comm graph, const std::vector<Arc>& arcs) {
  EXPECT_EQ(rank_in(graph) == 0, world_rank() == 0);
  const std::vector<int> place_of_role = from_all(graph, place());
  for (const Arc& arc : arcs) EXPECT_EQ(place_of_role[arc.from], place_of_role[arc.to]);
}

TEST_P(Graphs, FourRankCase) {
  if (world_size() != 4) GTEST_SKIP() << "needs 4 ranks";
  const std::vector<Arc> arcs{{0, 2, 1}, {2, 0, 1}, {1, 3, 1}, {3, 1, 1}};
  const std::vector<int> before = from_all(MPI_COMM_WORLD, place());
  EXPECT_NE(before[0], before[2]);
  const Comm graph = GetParam().create(MPI_COMM_WORLD, lists_of(world_rank(), arcs));
  expect_talkers_together(graph, arcs);
  expect_plays_its_role(graph, arcs);
}

TEST_P(Graphs, BringHeavyTalkersTogether) {
  for (const int weight : {1, INT_MAX}) {
    const std::vector<Arc> arcs = crossing_groups(weight);
    const Comm graph = GetParam().create(MPI_COMM_WORLD, lists_of(world_rank(), arcs));
    expect_talkers_together(graph, arcs);
    expect_plays_its_role(graph, arcs);
  }
}

TEST_P(Graphs, MayBeUnweighted) {
  const std::vector<Arc> arcs = crossing_groups(1);
  const Comm graph = GetParam().create(MPI_COMM_WORLD, lists_of(world_rank(), arcs, false));
  expect_talkers_together(graph, arcs);
  expect_plays_its_role(graph, arcs, false);
  expect_plays_its_role(duplicate(graph), arcs, false);
}

TEST_P(Graphs, MayComeWholeFromOneRank) {
  const std::vector<Arc> arcs = crossing_groups(3);
  std::vector<int> sources;
  std::vector<int> destinations;
  for (const Arc& arc : world_rank() == world_size() - 1 ? arcs : std::vector<Arc>{}) {
    sources.push_back(arc.from);
    destinations.push_back(arc.to);
  }
  const std::vector<int> ones(sources.size(), 1);
  Comm graph;
  ASSERT_EQ(GetParam().general(MPI_COMM_WORLD, static_cast<int>(sources.size()), sources.data(),
                               ones.data(), destinations.data(),
                               ones.empty() ? MPI_WEIGHTS_EMPTY : ones.data(), MPI_INFO_NULL, 1,
                               &graph.value),
            MPI_SUCCESS);
  expect_talkers_together(graph, arcs);
  EXPECT_THAT(lists_in(graph).destinations,
              testing::UnorderedElementsAreArray(lists_of(rank_in(graph), arcs).destinations));
}

TEST_P(Graphs, KeepOddListsExactlyThroughRepeatedCalls) {
  const int last = world_size() - 1;
  // Directed, with duplicates, a self edge, a zero weight, a huge degree, and silent ranks.
  std::vector<Arc> arcs{{last, last, 4}, {0, last, 0}, {last / 2, last, INT_MAX}};
  for (int i = 0; i < 3 * world_size() + 40; ++i) arcs.push_back({last, i % 2 * (last / 2), i});
  for (const char* mode : {"reorder", "scramble", "scramble"}) {
    const Comm graph = GetParam().create(MPI_COMM_WORLD, lists_of(world_rank(), arcs),
                                         info_with({{"mode", mode}}));
    expect_plays_its_role(graph, arcs);
    arcs.push_back({0, last, 7});
  }
}

TEST_P(Graphs, MayListTheNullProcess) {
  NEEDS_RANKS(3);
  const auto lists = [](int rank) {
    return Lists{{MPI_PROC_NULL}, {rank}, {MPI_PROC_NULL}, {rank}};
  };
  const Comm graph =
      GetParam().create(MPI_COMM_WORLD, lists(world_rank()), info_with({{"mode", "scramble"}}));
  EXPECT_EQ(rank_in(graph) == world_rank(), world_rank() == 0);
  EXPECT_TRUE(lists_in(graph) == lists(rank_in(graph)));
}

TEST_P(Graphs, WorkOnReversedPartialAndTopologyCommunicators) {
  const Comm reversed = split(MPI_COMM_WORLD, 0, -world_rank());
  const Comm partial = split(MPI_COMM_WORLD, world_rank() == 1, world_rank());
  const Comm with_graph =
      GetParam().create(MPI_COMM_WORLD, lists_of(world_rank(), ring(world_size())));
  for (MPI_Comm comm : {reversed.value, partial.value, with_graph.value}) {
    for (const char* mode : {"reorder", "scramble"}) {
      const std::vector<Arc> arcs = ring(size_of(comm));
      const Comm graph =
          GetParam().create(comm, lists_of(rank_in(comm), arcs), info_with({{"mode", mode}}));
      EXPECT_EQ(rank_in(graph) == 0, rank_in(comm) == 0);
      expect_plays_its_role(graph, arcs);
    }
  }
}

TEST_P(Graphs, AreTheSameOnEveryCallAndInADuplicate) {
  const std::vector<Arc> arcs = crossing_groups(2);
  const Comm first = GetParam().create(MPI_COMM_WORLD, lists_of(world_rank(), arcs));
  const Comm second = GetParam().create(MPI_COMM_WORLD, lists_of(world_rank(), arcs));
  const Comm copy = duplicate(second);
  EXPECT_EQ(rank_in(copy), rank_in(first));
  expect_plays_its_role(copy, arcs);
}

TEST_P(Graphs, StayPutIfAskedTo) {
  const Lists lists = lists_of(world_rank(), crossing_groups(5));
  EXPECT_EQ(rank_in(GetParam().create(MPI_COMM_WORLD, lists, info_with({{"mode", "scramble"}}), 0)),
            world_rank());
  for (const auto& [name, value] :
       {std::pair{"mode", "off"}, {"mode", "advise"}, {"min_gain", "1"}, {"max_edges", "1"}}) {
    const Comm graph = GetParam().create(MPI_COMM_WORLD, lists, info_with({{name, value}}));
    EXPECT_EQ(rank_in(graph), world_rank()) << name;
    EXPECT_TRUE(lists_in(graph) == lists);
  }
}

TEST_P(Graphs, LetAnInfoKeyBeatTheEnvironment) {
  const Variable off("TOPORANK_MODE", "off");
  const std::vector<Arc> arcs = crossing_groups(5);
  expect_talkers_together(GetParam().create(MPI_COMM_WORLD, lists_of(world_rank(), arcs),
                                            info_with({{"mode", "reorder"}})),
                          arcs);
}

int errors = 0;
void count_error(MPI_Comm* /*comm*/, int* /*code*/, ...) { ++errors; }

TEST_P(Graphs, InheritTheErrorHandlerAndRunNoAttributeCallback) {
  static int copies = 0;
  errors = copies = 0;
  const Comm parent = duplicate(MPI_COMM_WORLD);
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  int key = 0;
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(parent, handler);
  MPI_Errhandler_free(&handler);
  MPI_Comm_create_keyval(
      [](MPI_Comm, int, void*, void*, void*, int* flag) { return ++copies, *flag = 0; },
      MPI_COMM_NULL_DELETE_FN, &key, nullptr);
  MPI_Comm_set_attr(parent, key, nullptr);
  const Comm graph = GetParam().create(parent, lists_of(world_rank(), ring(world_size())),
                                       info_with({{"mode", "scramble"}}));
  MPI_Comm_call_errhandler(graph, MPI_ERR_OTHER);
  EXPECT_EQ(errors, 1);
  if (world_size() > 2) {
    EXPECT_EQ(copies, 0);
  }
}

TEST_P(Graphs, CanBeMadeByTwoThreadsAtOnce) {
  const std::vector<Arc> arcs = crossing_groups(5);
  const int expected = rank_in(GetParam().create(MPI_COMM_WORLD, lists_of(world_rank(), arcs)));
  const auto work = [&](const Comm& parent) {
    for (int i = 0; i < 3; ++i) {
      const Comm graph = GetParam().create(parent, lists_of(world_rank(), arcs));
      EXPECT_EQ(rank_in(graph), expected);
      expect_plays_its_role(graph, arcs);
    }
  };
  const Comm first = duplicate(MPI_COMM_WORLD);
  const Comm second = duplicate(MPI_COMM_WORLD);
  const std::jthread other([&] { work(second); });
  work(first);
}

TEST(Library, ComputesTheRankThatTheConstructorGives) {
  const Lists lists = lists_of(world_rank(), crossing_groups(5));
  int rank = -1;
  EXPECT_EQ(toporank_compute_rank(MPI_COMM_WORLD, static_cast<int>(lists.destinations.size()),
                                  lists.destinations.data(), lists.destination_weights.data(),
                                  MPI_INFO_NULL, &rank),
            MPI_SUCCESS);
  EXPECT_EQ(rank, rank_in(library.create(MPI_COMM_WORLD, lists)));
}

TEST(Library, ReportsOnACommunicatorAndItsDuplicates) {
  NEEDS_RANKS(4);
  const std::vector<Arc> arcs = crossing_groups(5);
  const std::vector<int> places = from_all(MPI_COMM_WORLD, place());
  const Comm graph = duplicate(library.create(MPI_COMM_WORLD, lists_of(world_rank(), arcs)));
  const toporank_report* report = nullptr;
  ASSERT_EQ(toporank_get_report(graph, &report), MPI_SUCCESS);
  EXPECT_EQ(report->new_rank[world_rank()], rank_in(graph));
  EXPECT_EQ(report->old_rank[rank_in(graph)], world_rank());
  const auto crossing = std::count_if(
      arcs.begin(), arcs.end(), [&](const Arc& arc) { return places[arc.from] != places[arc.to]; });
  const toporank_level& level = report->levels[report->before.off_node > 0 ? 0 : 1];
  EXPECT_EQ(level.before, 5 * crossing);
  EXPECT_EQ(level.after, 0);
  EXPECT_EQ(report->after.busiest_load, 0);
  EXPECT_GT(report->moved, 0);
  EXPECT_GT(report->seconds, 0);
  EXPECT_THAT(report->reason, HasSubstr("is predicted to run"));
  EXPECT_EQ(toporank_get_report(MPI_COMM_WORLD, &report), MPI_ERR_COMM);
}

TEST(Library, GivesThePlacementOfOneProcessThoughRanksShareTheWork) {
  if (world_size() != 16) GTEST_SKIP() << "needs four nodes of four";
  std::vector<Arc> arcs;
  std::vector<toporank::Edge> edges;
  for (int i = 0; i < 60; ++i) {
    arcs.push_back({i % 16, (i * i + i / 16) % 16, 1 + i * 7 % 11});
    edges.push_back({arcs.back().from, arcs.back().to, arcs.back().weight});
  }
  // Only the distance between nodes counts, so that this machine's own sockets do not.
  const Info info = info_with({{"effort", "high"}, {"distances", "socket=1"}});
  const Comm graph = library.create(MPI_COMM_WORLD, lists_of(world_rank(), arcs), info);
  toporank::Options options = toporank::default_options();
  options.effort = toporank::Effort::high;
  toporank::ThreadWorkers alone;
  std::vector<toporank::Location> locations(16);
  for (int rank = 0; rank < 16; ++rank) locations[rank].node = rank / 4;
  std::vector<toporank::Slot> slots;
  const toporank::Machine machine = toporank::Machine::over(locations, {}, slots);
  const toporank::Traffic traffic(toporank::Graph(16, edges, toporank::Direction::known));
  const toporank::Plan expected =
      toporank::plan({traffic, machine, toporank::Placement(slots), {true}}, options, alone);
  EXPECT_EQ(rank_in(graph), expected.placement.vertex_in(toporank::Slot{world_rank()}));
  const toporank_report* report = nullptr;
  toporank_get_report(graph, &report);
  EXPECT_LT(report->mapping_path_seconds, report->mapping_cpu_seconds);
  double speedup = 0;
  EXPECT_EQ(toporank_get_figure(graph, "speedup", &speedup), MPI_SUCCESS);
  EXPECT_NEAR(speedup, expected.after.speedup, 1e-6);
  EXPECT_EQ(toporank_get_figure(graph, "speed", &speedup), MPI_ERR_ARG);
}

}  // namespace
