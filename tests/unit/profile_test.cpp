#include <filesystem>
#include <fstream>
#include <set>

#include "model/random.hpp"
#include "runs/chance.hpp"
#include "runs/choice.hpp"
#include "runs/job_folder.hpp"
#include "runs/stored_run.hpp"
#include "runs/trials.hpp"
#include "support.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

RankLayout block_layout(int nodes, int ranks_per_node) {
  RankLayout layout{std::vector<NodeIdentity>(nodes), {}};
  for (int rank = 0; rank < nodes * ranks_per_node; ++rank)
    layout.bindings.push_back({{rank / ranks_per_node, rank % ranks_per_node % 2, 0, 0}, {}, {}});
  return layout;
}

Traffic matching(int ranks, std::uint64_t seed, Weight weight = 1000) {
  const std::vector<int> order = Random(seed).permutation(ranks);
  std::vector<Edge> edges;
  for (int i = 0; i + 1 < ranks; i += 2) edges.push_back({order[i], order[i + 1], weight});
  return Traffic(Graph(ranks, edges));
}

PlacementFile planned(const std::vector<Traffic>& runs,
                      const std::optional<PlacementFile>& cached = {}) {
  ThreadWorkers alone;
  return replan(cached, runs, block_layout(4, 8), {}, default_options(), alone);
}

TEST(Choice, UsesAnOrderOnlyIfItGainsOnEachRun) {
  const std::vector steady{matching(32, 1), matching(32, 1, 900), matching(32, 1, 7)};
  EXPECT_EQ(objection_to(planned(steady), steady, default_options()), std::nullopt);
  for (int seed = 0; seed < 60; seed += 3) {
    const std::vector random{matching(32, seed), matching(32, seed + 1), matching(32, seed + 2)};
    EXPECT_NE(objection_to(planned(random), random, default_options()), std::nullopt);
  }
}

/// Each rank talks to those in some random rings, and with `local` to its neighbours in launch
/// order.
Traffic rings(int ranks, std::uint64_t seed, int count = 8, Weight local = 2000) {
  std::vector<Edge> edges;
  for (int rank = 0; rank < ranks; ++rank) edges.push_back({rank, (rank + 1) % ranks, local});
  for (int ring = 0; ring < count; ++ring) {
    const std::vector<int> order = Random(mix(seed, ring)).permutation(ranks);
    for (int i = 0; i < ranks; ++i) edges.push_back({order[i], order[(i + 1) % ranks], 1000});
  }
  return Traffic(Graph(ranks, edges));
}

/// On nodes of eight ranks.
PlacementFile planned_after(const Traffic& run) {
  ThreadWorkers alone;
  return replan({}, {&run, 1}, block_layout(run.vertex_count() / 8, 8), {}, default_options(),
                alone);
}

std::string objection_over(const PlacementFile& placement, const std::vector<Traffic>& runs) {
  return objection_to(placement, runs, default_options()).value_or("none");
}

std::string objection_after(const std::vector<Traffic>& runs) {
  return objection_over(planned_after(runs.front()), runs);
}

TEST(Choice, UsesAGainThatMayBeChanceOnlyIfTheTrafficRepeats) {
  ThreadWorkers alone;
  int tempting = 0;
  for (int seed = 0; seed < 40; ++seed) {
    const int nodes = 2 + seed % 3;
    const int ranks = nodes * (4 + seed % 5);
    const Traffic run = rings(ranks, seed);
    const PlacementFile placement =
        replan({}, {&run, 1}, block_layout(nodes, ranks / nodes), {}, default_options(), alone);
    if (placement.new_rank.empty()) continue;
    ++tempting;
    const auto objection = [&](const std::vector<Traffic>& runs) {
      return objection_to(placement, runs, default_options()).value_or("none");
    };
    EXPECT_THAT(objection({run}), HasSubstr("may be chance")) << seed;
    EXPECT_THAT(objection({run, rings(ranks, seed + 100)}), HasSubstr("changes")) << seed;
    EXPECT_EQ(objection({run, run}), "none") << seed;
  }
  EXPECT_GT(tempting, 20);
}

TEST(Choice, DoubtsOnlyASmallGainAmongManyPartners) {
  const std::vector<int> nodes(512);
  const Traffic stencil(Grid({8, 8, 8}, {true, true, true}, star_stencil(3, 1)));
  EXPECT_EQ(doubt_about(0.05, stencil, nodes, nodes), "");
  EXPECT_EQ(doubt_about(0.5, rings(32, 1), nodes, nodes), "");
  EXPECT_THAT(doubt_about(0.05, rings(32, 1), nodes, nodes), HasSubstr("many partners"));
}

TEST(Choice, PartsNeighboursForAFewRandomPartnersOnlyIfThoseRepeat) {
  for (int seed = 0; seed < 12; ++seed) {
    const Traffic run = rings(64 << seed % 3, seed, 1 + seed % 2, 500);
    const PlacementFile placement = planned_after(run);
    EXPECT_THAT(objection_over(placement, {run}), HasSubstr("may be chance")) << seed;
    EXPECT_EQ(objection_over(placement, {run, run}), "none") << seed;
  }
}

TEST(Choice, TrustsOneRunOfAStencilOrWhereLaunchOrderHasNothingToLose) {
  EXPECT_EQ(objection_after({Traffic(Grid({4, 4, 8}, {true, true, true}, star_stencil(3, 1)))}),
            "none");
  for (int seed = 0; seed < 12; ++seed)
    EXPECT_EQ(objection_after({rings(16 << seed % 3, seed, 1, 0)}), "none") << seed;
}

TEST(Choice, PlansAgainOnlyForOtherTraffic) {
  const PlacementFile refused = planned({matching(32, 1), matching(32, 2)});
  EXPECT_TRUE(has_same_traffic(refused, matching(32, 1, 5000)));
  EXPECT_FALSE(has_same_traffic(refused, matching(32, 3)));
}

RunRecord run_sending(Weight bytes, double seconds = 1, bool is_partial = false) {
  return {{.ranks = 32}, {{{0, 1, bytes, 1}}, {}, {{0, seconds, 0, 1}}}, is_partial};
}

TEST(Choice, PassesOverAPartialRunThatIsFarShorter) {
  std::vector<Weight> totals;
  for (const Traffic& run :
       History::of({run_sending(1, 1, true), run_sending(2, 6, true), run_sending(3, 10)}).traffic)
    totals.push_back(run.graph().total_weight());
  EXPECT_THAT(totals, ElementsAre(2, 3));
}

TEST(Timings, BeatOthersOnlyByMoreThanTheNoise) {
  const Timings launch{{10, 10.4, 9.7, 10.2, 9.9}};
  EXPECT_TRUE((Timings{{9.1, 9.3, 9, 9.2, 9.4}}.beats(launch, 0.02)));
  EXPECT_FALSE((Timings{{9.1, 10.3, 9.5, 10.1, 9.6}}.beats(launch, 0.02)));
  EXPECT_FALSE((Timings{{9.99, 9.99, 9.99}}.beats({{10, 10, 10}}, 0.02)));
}

class Folder : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(profile); }
  JobFolder job(int key, ProfileLimits limits = {}) const {
    return {profile, "a b", 32, mix(key), limits};
  }
  long files() const {
    return std::count_if(fs::recursive_directory_iterator(profile), {},
                         [](const fs::directory_entry& entry) { return entry.is_regular_file(); });
  }
  const fs::path profile = fs::path(testing::TempDir()) / fmt::format("profile-{}", getpid());
};

TEST_F(Folder, KeepsTheLastRunsNewestFirstAndItsPlacements) {
  for (int run = 1; run <= 12; ++run) job(1).add_run(run_sending(run));
  std::vector<Weight> totals;
  for (const RunRecord& run : job(1).recent_runs()) totals.push_back(run.counts.flows[0].bytes);
  EXPECT_THAT(totals, ElementsAre(12, 11, 10));
  const PlacementFile placement = planned({matching(32, 1)});
  for (int key = 0; key < 20; ++key) job(1).keep_placement(key, placement);
  EXPECT_EQ(job(1).placement(19).value().new_rank, placement.new_rank);
  EXPECT_EQ(files(), 3 + 8);
}

TEST_F(Folder, IsBoundedAndRemovesOnlyItsOwnFiles) {
  const RunRecord run = run_sending(1);
  job(0).add_run(run);
  const fs::path users = fs::directory_iterator(profile)->path() / "notes.txt";
  std::ofstream(users) << "mine";
  fs::last_write_time(users.parent_path(),
                      fs::file_time_type::clock::now() - std::chrono::hours(1));
  for (int key = 1; key < 10; ++key) job(key, {.jobs = 4}).add_run(run);
  EXPECT_TRUE(job(0).recent_runs().empty());
  EXPECT_LE(files(), 4 + 1);
  job(10, {.bytes = 1}).add_run(run);
  EXPECT_EQ(files(), 1 + 1);
  EXPECT_EQ(job(10).recent_runs().size(), 1U);
  EXPECT_TRUE(fs::exists(users));
}

TEST_F(Folder, DropsADamagedFileWhateverItSaysButNotALaterReleases) {
  const fs::path run = job(1).add_run(run_sending(1));
  std::ofstream(run) << "toporank-run 3\n";
  job(1).keep_placement(0, planned({matching(32, 1)}));
  std::ofstream(run.parent_path() / "placement-0000000000000000.json")
      << R"({"format": "toporank-placement", "version": 2})";
  EXPECT_TRUE(job(1).recent_runs().empty() && !job(1).placement(0));
  EXPECT_EQ(files(), 2);
  std::ofstream(run) << "toporank-run 2\nranks 32\npartial newer toporank\nend\n";
  EXPECT_TRUE(job(1).recent_runs().empty());
  EXPECT_EQ(files(), 1);
}

TEST_F(Folder, ReadsTheLastSnapshotThatAllRanksHaveWhole) {
  const fs::path folder = job(1).begin_run({.ranks = 32});
  const auto write = [&](int rank, int nth) {
    SnapshotSlots(folder, 32, rank / 8 * 8, rank % 8)
        .write({nth, {{{rank, 0, nth, 1}}, {}, {{rank, 1, 0, 1}}}});
  };
  const auto generations = [&] {
    std::set<Weight> found;
    for (const RunRecord& run : job(1).recent_runs()) {
      for (const Flow& flow : run.counts.flows) found.insert(flow.bytes);
    }
    return found;
  };
  for (int rank = 1; rank < 32; ++rank) write(rank, 3);
  EXPECT_THAT(generations(), testing::IsEmpty());
  write(0, 3);
  for (int rank = 0; rank < 32; ++rank) write(rank, 4);
  EXPECT_THAT(generations(), ElementsAre(4));
  std::fstream(folder / "node-of-rank-8.snapshots").seekp(100) << "torn";
  EXPECT_THAT(generations(), ElementsAre(3));
  for (int run = 0; run < 9; ++run) job(1).begin_run({.ranks = 32});
  EXPECT_EQ(files(), 4);
}

TEST(PlacementFile, RefusesAnOrderThatIsNoPermutationOrMovesRankZero) {
  for (const std::vector<int>& order :
       {std::vector{0, 1, 1, 2}, {0, 1, 2, 4}, {1, 0, 2, 3}, {0, 1}, {0, -1, 2, 3}}) {
    const std::string text = placement_file_text({block_layout(2, 2), order, 0.5, "", {}});
    EXPECT_THAT(error_of([&] { read_placement_file({"f", text}); }), HasSubstr("f:1: new_rank"));
  }
}

}  // namespace
}  // namespace toporank
