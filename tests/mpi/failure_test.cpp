#include <toporank/toporank.hpp>

#include <stdexcept>

#include "runtime/phase.hpp"
#include "support.hpp"

namespace {

class Failures : public testing::TestWithParam<Door> {};
ON_BOTH_DOORS(Failures);

bool is_last() { return world_rank() == world_size() - 1; }

/// What rank 0 prints while `action` runs. Other ranks must print nothing.
template <class Action>
std::string said_during(Action action) {
  testing::internal::CaptureStderr();
  action();
  std::string text = testing::internal::GetCapturedStderr();
  if (world_rank() > 0) {
    EXPECT_THAT(text, testing::Not(HasSubstr("toporank")));
  }
  return text;
}

TEST_P(Failures, DisagreementMovesNothingAndIsNamedOnce) {
  NEEDS_RANKS(3);
  const std::vector<Arc> arcs = ring(world_size());
  const auto expect_named = [&](const char* subject, const Lists& lists, const char* seed,
                                int reorder) {
    const std::string said = said_during([&] {
      const Comm graph = GetParam().create(
          MPI_COMM_WORLD, lists, info_with({{"mode", "scramble"}, {"seed", seed}}), reorder);
      EXPECT_EQ(graph.status, MPI_SUCCESS);
      EXPECT_EQ(rank_in(graph), world_rank());
    });
    // A process tells of each problem once, and the drop-in's test comes first.
    if (world_rank() > 0 || GetParam().is_library()) return;
    EXPECT_EQ(
        said,
        std::string(
            "toporank: MPI_Dist_graph_create_adjacent: no rank moved: the ranks disagree on ") +
            subject + "\n");
  };
  expect_named("reorder", lists_of(world_rank(), arcs), "1", !is_last());
  expect_named("the option seed", lists_of(world_rank(), arcs), is_last() ? "2" : "1", 1);
  expect_named("MPI_UNWEIGHTED", lists_of(world_rank(), arcs, !is_last()), "1", 1);
}

TEST_P(Failures, DisagreementOnWeightsInTheGeneralConstructorMovesNothing) {
  NEEDS_RANKS(3);
  const int me = world_rank();
  const int next = (me + 1) % world_size();
  const int one = 1;
  Comm graph;
  EXPECT_EQ(
      GetParam().general(MPI_COMM_WORLD, 1, &me, &one, &next, is_last() ? MPI_UNWEIGHTED : &one,
                         info_with({{"mode", "scramble"}}), 1, &graph.value),
      MPI_SUCCESS);
  EXPECT_EQ(rank_in(graph), me);
}

TEST_P(Failures, ABadOptionOnOneRankMovesNothing) {
  const Comm graph = GetParam().create(
      MPI_COMM_WORLD, lists_of(world_rank(), ring(world_size())),
      info_with({{"mode", "scramble"}, {"effort", is_last() ? "utmost" : "default"}}));
  if (GetParam().is_library()) {
    EXPECT_EQ(graph.status, MPI_ERR_ARG);
    EXPECT_THAT(toporank_last_error(), HasSubstr("default, fast, high"));
  } else {
    EXPECT_EQ(rank_in(graph), world_rank());
  }
}

TEST(Library, ReturnsOneErrorOnAllRanksForOneBadList) {
  for (const bool bad_rank : {true, false}) {
    Lists lists = lists_of(world_rank(), ring(world_size()));
    if (is_last())
      (bad_rank ? lists.destinations : lists.destination_weights)[0] = bad_rank ? world_size() : -5;
    const Comm graph = library.create(MPI_COMM_WORLD, lists);
    EXPECT_EQ(graph.status, bad_rank ? MPI_ERR_RANK : MPI_ERR_ARG);
    EXPECT_EQ(graph.value, MPI_COMM_NULL);
    EXPECT_THAT(toporank_last_error(), HasSubstr("on rank " + std::to_string(world_size() - 1)));
  }
  EXPECT_EQ(library.create(MPI_COMM_NULL, {}).status, MPI_ERR_COMM);
}

TEST(DropIn, LeavesTheVerdictOnABadListToMpi) {
  Lists lists = lists_of(world_rank(), ring(world_size()));
  // Open MPI rejects the list before its collective, so there every rank must have a bad one.
#ifdef OPEN_MPI
  const bool spoil = true;
#else
  const bool spoil = is_last();
#endif
  if (spoil) lists.destination_weights[0] = -5;
  const Comm ours = drop_in.create(MPI_COMM_WORLD, lists, info_with({{"mode", "scramble"}}));
  const Comm stock = drop_in.create(MPI_COMM_WORLD, lists, MPI_INFO_NULL, 0);
  EXPECT_EQ(class_of(ours.status), class_of(stock.status));
  if (ours.status == MPI_SUCCESS) {
    EXPECT_EQ(rank_in(ours), world_rank());
  }
}

/// Fails the n-th piece of local work on one rank.
struct Injection {
  static inline int countdown = -1;
  static inline unsigned phases_hit = 0;

  Injection(int victim, int n) {
    countdown = world_rank() == victim ? n : -1;
    toporank::before_local_work = [](toporank::Phase phase) {
      if (countdown < 0 || countdown-- > 0) return;
      phases_hit |= 1U << static_cast<int>(phase);
      throw std::bad_alloc();
    };
  }
  ~Injection() { toporank::before_local_work = nullptr; }
};

TEST_P(Failures, InEveryStepEndAlikeOnAllRanks) {
  if (world_size() < 3 || world_size() > 7) GTEST_SKIP() << "needs 3 to 7 ranks";
  const Variable scramble("TOPORANK_MODE", "scramble");
  const Variable quiet("TOPORANK_VERBOSE", "0");
  const std::vector<Arc> arcs = ring(world_size());
  for (const int victim : {0, world_size() - 1}) {
    Injection::phases_hit = 0;
    for (int step = 0, fired = 1; fired != 0; ++step) {
      Comm fresh;
      MPI_Comm_dup(MPI_COMM_WORLD, &fresh.value);
      const Comm graph =
          (Injection(victim, step), GetParam().create(fresh, lists_of(world_rank(), arcs)));
      fired = from_all(MPI_COMM_WORLD, Injection::countdown < 0)[victim];
      EXPECT_TRUE(same_on_all(graph.status));
      if (graph.status == MPI_SUCCESS) {
        expect_plays_its_role(graph, arcs);
        if (fired && !GetParam().is_library()) {
          EXPECT_EQ(rank_in(graph), world_rank());
        }
      } else {
        EXPECT_TRUE(fired && GetParam().is_library());
        EXPECT_EQ(graph.status, MPI_ERR_NO_MEM);
      }
      // Whatever the failed call has left with the communicator, the next one works.
      const Comm next = GetParam().create(fresh, lists_of(world_rank(), arcs));
      expect_plays_its_role(next, arcs);
      EXPECT_EQ(rank_in(next) == world_rank(), world_rank() == 0);
    }
    if (world_rank() == victim) {
      EXPECT_EQ(Injection::phases_hit, (1U << toporank::phase_names.size()) - 1);
    }
  }
}

TEST(Migration, WorksAfterAFailureInEachStep) {
  NEEDS_RANKS(2);
  const Info info = info_with({{"mode", "scramble"}});
  for (const int step : {0, 1}) {
    const Comm graph =
        library.create(MPI_COMM_WORLD, lists_of(world_rank(), ring(world_size())), info);
    const std::vector<int> own{world_rank()};
    {
      const Injection injection(1, step);
      EXPECT_THROW(toporank::migrate(graph, own), toporank::Error);
    }
    EXPECT_THAT(toporank::migrate(graph, own), ElementsAre(rank_in(graph)));
  }
}

TEST(Library, LetsTheRootRedoTheWorkOfAHelperThatFails) {
  NEEDS_RANKS(16);
  const Info info = info_with({{"effort", "high"}, {"mapper", "anneal"}});
  std::vector<Arc> arcs;
  for (int i = 0; i < 40; ++i) arcs.push_back({i % 16, (i * i + i / 16) % 16, 1 + i % 5});
  const int expected = rank_in(library.create(MPI_COMM_WORLD, lists_of(world_rank(), arcs), info));
  Comm fresh;
  MPI_Comm_dup(MPI_COMM_WORLD, &fresh.value);
  static bool failed = false;
  toporank::before_local_work = [](toporank::Phase phase) {
    if (phase == toporank::Phase::plan && world_rank() == 1 && !std::exchange(failed, true))
      throw std::bad_alloc();
  };
  const Comm graph = library.create(fresh, lists_of(world_rank(), arcs), info);
  toporank::before_local_work = nullptr;
  ASSERT_EQ(graph.status, MPI_SUCCESS);
  EXPECT_EQ(rank_in(graph), expected);
  EXPECT_EQ(failed, world_rank() == 1);
}

}  // namespace
