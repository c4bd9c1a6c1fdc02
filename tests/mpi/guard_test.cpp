#include <array>
#include <functional>

#include "support.hpp"

#if HAVE_MPIX_COLLECTIVES
#include <mpi-ext.h>
#endif

namespace {

/// A ring whose ranks have all moved, in a program that has not asked where to.
class Guard : public testing::Test {
 protected:
  void SetUp() override {
    if (world_size() < 3 || world_size() > 8) GTEST_SKIP() << "needs 3 to 8 ranks";
  }

  static Comm unasked() {
    return drop_in.create(MPI_COMM_WORLD, lists_of(world_rank(), ring(world_size())));
  }
  static int left_of(int rank) { return (rank + world_size() - 1) % world_size(); }
  static int right_of(int rank) { return (rank + 1) % world_size(); }
  static void expect_refused(int status) { EXPECT_EQ(class_of(status), MPI_ERR_TOPOLOGY); }

  int hear(MPI_Comm graph) {
    return MPI_Neighbor_alltoall(&me, 1, MPI_INT, &heard, 1, MPI_INT, graph);
  }
  int start_hearing(MPI_Comm graph) {
    return MPI_Ineighbor_alltoall(&me, 1, MPI_INT, &heard, 1, MPI_INT, graph, &request);
  }
  int shift(MPI_Comm graph, int rank) {
    return MPI_Sendrecv(&rank, 1, MPI_INT, right_of(rank), 0, &heard, 1, MPI_INT, left_of(rank), 0,
                        graph, MPI_STATUS_IGNORE);
  }

  const Variable scramble{"TOPORANK_MODE", "scramble"};
  const int me = world_rank();
  int heard = -1;
  MPI_Request request = MPI_REQUEST_NULL;
};

TEST_F(Guard, StepsAsideForAProgramThatAsksForItsNeighboursAndThenItsRank) {
  const Comm graph = unasked();
  const Lists lists = lists_in(graph);
  const int role = rank_in(graph);
  EXPECT_EQ(role == me, me == 0);
  EXPECT_THAT(lists.sources, ElementsAre(left_of(role)));
  EXPECT_EQ(shift(graph, role), MPI_SUCCESS);
  EXPECT_EQ(heard, left_of(role));
  expect_plays_its_role(graph, ring(world_size()));
}

TEST_F(Guard, StepsAsideForAGroupADerivedCommunicatorAnInfoKeyOrTheOption) {
  const std::vector<std::function<Comm()>> ways{
      [] {
        Comm graph = unasked();
        MPI_Group group = MPI_GROUP_NULL;
        MPI_Comm_group(graph, &group);
        MPI_Group_free(&group);
        return graph;
      },
      [] {
        Comm graph = unasked();
        rank_in(split(duplicate(graph), 0, 0));
        return graph;
      },
      [] {
        return drop_in.create(MPI_COMM_WORLD, lists_of(world_rank(), ring(world_size())),
                              info_with({{"seed", "1"}}));
      },
      [] { return (Variable("TOPORANK_GUARD", "off"), unasked()); }};
  for (const auto& way : ways) {
    const Comm graph = way();
    const std::vector<int> process_of = from_all(graph, me);
    EXPECT_EQ(hear(graph), MPI_SUCCESS);
    EXPECT_EQ(heard, process_of[left_of(rank_in(graph))]);
    EXPECT_NE(process_of[1], 1);
  }
}

TEST_F(Guard, LetsCallsPassThatDoNotDependOnTheOrder) {
  const Comm graph = unasked();
  int value = 1;
  EXPECT_EQ(MPI_Barrier(graph), MPI_SUCCESS);
  EXPECT_EQ(MPI_Bcast(&value, 1, MPI_INT, 0, graph), MPI_SUCCESS);
  EXPECT_EQ(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, graph), MPI_SUCCESS);
  EXPECT_EQ(value, size_of(graph));
  expect_plays_its_role(graph, ring(world_size()));
}

TEST_F(Guard, GivesTheResultsOfNoReorderToNeighbourhoodCollectivesOfEveryForm) {
  std::vector<std::function<void(MPI_Comm)>> forms{
      [&](MPI_Comm graph) { hear(graph); },
      [&](MPI_Comm graph) { hear(duplicate(graph)); },
      [&](MPI_Comm graph) {
        Comm copy;
        MPI_Comm_idup(graph, &copy.value, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        hear(copy);
      },
      [&](MPI_Comm graph) {
        start_hearing(graph);
        for (int done = 0; done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      },
      [&](MPI_Comm graph) {
        int index = -1;
        start_hearing(graph);
        MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
        EXPECT_EQ(index, 0);
      },
      [&](MPI_Comm graph) {
        int count = 0;
        int index = -1;
        MPI_Status status;
        start_hearing(graph);
        MPI_Waitsome(1, &request, &count, &index, &status);
        EXPECT_EQ(count, 1);
      },
      [&](MPI_Comm graph) {
#if HAVE_PERSISTENT_COLLECTIVES
        MPI_Neighbor_alltoall_init(&me, 1, MPI_INT, &heard, 1, MPI_INT, graph, MPI_INFO_NULL,
                                   &request);
#else
        MPIX_Neighbor_alltoall_init(&me, 1, MPI_INT, &heard, 1, MPI_INT, graph, MPI_INFO_NULL,
                                    &request);
#endif
        for (int i = 0; i < 2; ++i) {
          MPI_Start(&request);
          MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        MPI_Request_free(&request);
      }};
#if HAVE_LARGE_COUNT
  forms.emplace_back([&](MPI_Comm graph) {
    MPI_Neighbor_allgather_c(&me, 1, MPI_INT, &heard, 1, MPI_INT, graph);
  });
#endif
  for (const auto& form : forms) {
    heard = -1;
    form(unasked());
    EXPECT_EQ(heard, left_of(me)) << "form " << &form - forms.data();
  }
}

TEST_F(Guard, RefusesToExposeTheNewRanksAfterARepair) {
  const Comm graph = unasked();
  hear(graph);
  int rank = 0;
  expect_refused(MPI_Comm_rank(graph, &rank));
  expect_refused(shift(graph, me));
  EXPECT_EQ(hear(graph), MPI_SUCCESS);
}

TEST_F(Guard, RefusesAProgramThatReadsItsNeighboursButNotItsRank) {
  const Comm graph = unasked();
  lists_in(graph);
  expect_refused(hear(graph));
}

TEST_F(Guard, TakesADegreeAsAReadingOnlyIfDegreesMoved) {
  std::array<int, 3> degrees{};
  const Comm regular = unasked();
  MPI_Dist_graph_neighbors_count(regular, degrees.data(), &degrees[1], &degrees[2]);
  EXPECT_EQ(hear(regular), MPI_SUCCESS);
  const Comm irregular = drop_in.create(MPI_COMM_WORLD, lists_of(me, {{0, 1, 1}}));
  MPI_Dist_graph_neighbors_count(irregular, degrees.data(), &degrees[1], &degrees[2]);
  expect_refused(hear(irregular));
}

TEST_F(Guard, RefusesCallsThatDependOnTheOrder) {
  std::vector<int> all(world_size());
  MPI_Op first_wins = MPI_OP_NULL;
  MPI_Op_create([](void*, void*, int*, MPI_Datatype*) {}, 0, &first_wins);
  expect_refused(shift(unasked(), me));
  expect_refused(shift(split(unasked(), 0, 0), me));
  expect_refused(MPI_Irecv(&heard, 1, MPI_INT, 0, 0, unasked(), &request));
  expect_refused(MPI_Allgather(&me, 1, MPI_INT, all.data(), 1, MPI_INT, unasked()));
  expect_refused(MPI_Bcast(&heard, 1, MPI_INT, 1, unasked()));
  expect_refused(MPI_Scan(&me, &heard, 1, MPI_INT, MPI_SUM, unasked()));
  expect_refused(MPI_Allreduce(&me, &heard, 1, MPI_INT, first_wins, unasked()));
  MPI_Op_free(&first_wins);
}

TEST_F(Guard, GivesAllRanksAnErrorIfOnlySomeAsked) {
  const auto half_asked = [&] {
    Comm graph = unasked();
    if (me == 0) rank_in(graph);
    return graph;
  };
  std::vector<int> all(world_size());
  expect_refused(hear(half_asked()));
  expect_refused(MPI_Allgather(&me, 1, MPI_INT, all.data(), 1, MPI_INT, half_asked()));
  expect_refused(shift(half_asked(), me));
  expect_refused(MPI_Probe(left_of(me), 0, half_asked(), MPI_STATUS_IGNORE));
  // Its collective can never complete, so this communicator is not freed.
  static int never_heard = 0;
  Comm kept = half_asked();
  MPI_Comm graph = std::exchange(kept.value, MPI_COMM_NULL);
  const int started =
      MPI_Ineighbor_alltoall(&never_heard, 0, MPI_INT, &never_heard, 0, MPI_INT, graph, &request);
  expect_refused(started != MPI_SUCCESS ? started : MPI_Wait(&request, MPI_STATUS_IGNORE));
}

TEST_F(Guard, KeepsANonblockingCallNonblocking) {
  const Comm graph = unasked();
  int token = 0;
  if (me > 0) MPI_Recv(&token, 1, MPI_INT, me - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  start_hearing(graph);
  MPI_Request_get_status(request, &token, MPI_STATUS_IGNORE);
  if (right_of(me) > 0) MPI_Send(&token, 1, MPI_INT, me + 1, 0, MPI_COMM_WORLD);
  EXPECT_EQ(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
  EXPECT_EQ(heard, left_of(me));
}

TEST_F(Guard, LetsKnowingRanksTalkWhileOthersNeverUseTheCommunicator) {
  const int role = rank_in(unasked());
  const Comm graph = unasked();
  if (role < 2) {
    EXPECT_EQ(rank_in(graph), role);
    int value = role;
    MPI_Status status;
    EXPECT_EQ(MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - role, 5, 1 - role, 5, graph, &status),
              MPI_SUCCESS);
    EXPECT_EQ(value, 1 - role);
    EXPECT_EQ(status.MPI_TAG, 5);
    EXPECT_EQ(role == 0 ? MPI_Ssend(&me, 1, MPI_INT, 1, 6, graph)
                        : MPI_Recv(&heard, 1, MPI_INT, 0, 6, graph, &status),
              MPI_SUCCESS);
    EXPECT_EQ(heard, role == 0 ? -1 : 0);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace
