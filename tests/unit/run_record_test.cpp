#include <rapidcheck.h>

#include "model/run_traffic.hpp"
#include "runs/run_file.hpp"
#include "support.hpp"

namespace toporank {
namespace {

TEST(RunRecord, ThinningKeepsHeavyFlowsAndTheTotal) {
  std::vector<Flow> flows{{0, 1, 5'000'000, 1}};
  for (int peer = 2; peer < 10'002; ++peer) flows.push_back({0, peer, 1000, 1});
  const RunRecord kept{{.ranks = 10'002}, {thinned(flows, 512, 1), {}, {}}};
  EXPECT_LE(kept.counts.flows.size(), 512U);
  EXPECT_EQ(kept.counts.flows.front().bytes, 5'000'000);
  EXPECT_NEAR(traffic_of(kept).graph().total_weight(), 15e6, 1.5e6);
}

TEST(RunFile, KeepsAnyGroup) {
  EXPECT_TRUE(rc::check([] {
    RunRecord run{{.ranks = 200}, {{}, {{{}, {{Collective::bcast, 0, 2, 64}}}}, {}}};
    std::vector<int>& members = run.counts.groups[0].members;
    members = *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 4)));
    RC_ASSERT(read_run_file({"f", run_file_text(run)}).counts.groups[0].members == members);
  }));
}

TEST(RunFile, NamesTheLineAndTheCause) {
  const auto error_in = [](const std::string& lines) {
    return error_of([&] { read_run_file({"f", "toporank-run 1\r\nranks 4\r\n" + lines}); });
  };
  EXPECT_THAT(error_in("flow 0 1 5 1\n"), HasSubstr("cut short"));
  EXPECT_THAT(error_in("flow 0 4 5 1\nend"), HasSubstr("f:3:"));
  EXPECT_THAT(error_in("group 0+2x3\nend"), HasSubstr("f:3: '0+2x3' goes beyond"));
  EXPECT_THAT(error_in("group 0 1\ncalls bcast 2 1 8\nend"), HasSubstr("f:4:"));
  EXPECT_THAT(error_in("nodes 0 1\nend"), HasSubstr("each rank a node"));
  EXPECT_THAT(error_of([] { read_run_file({"f", "toporank-run 3\n"}); }), HasSubstr("newer"));
}

TEST(RunFile, KeepsWhereTheLauncherPutThePlacedRanks) {
  const RunRecord run{{.ranks = 3, .nodes = {0, 1, 0}, .launch_nodes = {0, 0, 1}, .moved = 2},
                      {.hosts = {{0, {"a b", "", "top.a"}}, {1, {"c", "10.0.0.3", ""}}}}};
  const RankLayout layout = read_run_file({"f", run_file_text(run)}).launch_layout();
  EXPECT_THAT(nodes_of(layout), ElementsAre(0, 0, 1));
  std::vector<std::string> names;
  for (const NodeIdentity& node : layout.nodes)
    names.insert(names.end(), {node.host, node.launcher_host, node.switch_address});
  EXPECT_THAT(names, ElementsAre("a?b", "", "top.a", "c", "10.0.0.3", ""));
}

}  // namespace
}  // namespace toporank
