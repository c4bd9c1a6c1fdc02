#include "runs/prospect.hpp"

#include <algorithm>
#include <thread>

#include "runs/back_off.hpp"
#include "runs/closing_line.hpp"

namespace toporank {
namespace {

/// The default search takes about a second of CPU time for this many.
constexpr std::int64_t edges_for_fast_search = 200'000;

}  // namespace

std::string prospect_of(const JobFolder& job, const History& history, const Options& given) {
  const std::string stays = "'toporank place' would keep launch order: ";
  if (const auto hold = job.hold()) return stays + reason_for(*hold, job);
  const RunRecord& run = history.runs.front();
  if (run.header.nodes.empty()) return "the run does not tell its nodes";
  if (std::ranges::max(run.header.nodes) == 0)
    return "all ranks ran on one node, so a better order can save no network traffic";
  Options options = given.for_placing();
  if (history.traffic.front().edge_count() > edges_for_fast_search) options.effort = Effort::fast;
  ThreadWorkers workers(static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 1U, 16U)));
  const PlacementFile placement =
      replan({}, history.traffic, run.launch_layout(), {}, options, workers);
  if (const auto objection = objection_to(placement, history, options)) return stays + *objection;
  const std::vector<int> nodes = nodes_of(placement.layout);
  return fmt::format("forecast for a better order: {}; 'toporank place' gets it",
                     effect_on(run, nodes, nodes_after(placement.new_rank, nodes)));
}

}  // namespace toporank
