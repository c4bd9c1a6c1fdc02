#include "pmpi/closing_line.hpp"

#include "model/text.hpp"

namespace toporank {
namespace {

std::string quantity(double value, const RunTraffic& traffic) {
  return traffic.is_declared ? amount(value) + " units of declared weight" : byte_amount(value);
}

/// What this run's own traffic gained from the placement.
std::string effect_of(const PlacementFile& placement, const RunTraffic& traffic) {
  const auto& bindings = placement.layout.bindings;
  std::vector<int> placed_node(bindings.size());
  int moved = 0;
  for (size_t process = 0; process < bindings.size(); ++process) {
    placed_node[placement.new_rank[process]] = bindings[process].location.node;
    moved += placement.new_rank[process] != static_cast<int>(process);
  }
  double before = 0;
  double after = 0;
  for (const auto& [from, to, weight] : traffic.edges) {
    if (bindings[from].location.node != bindings[to].location.node)
      before += static_cast<double>(weight);
    if (placed_node[from] != placed_node[to]) after += static_cast<double>(weight);
  }
  const std::string ranks = fmt::format("{} of {} ranks", moved, bindings.size());
  if (after == before) {
    return fmt::format("{}; off-node traffic stays at {}, so any gain is on sockets or switches",
                       ranks, quantity(after, traffic));
  }
  if (traffic.is_declared) {
    return fmt::format("{}; nothing was sent, and the declared off-node weight goes {} -> {}",
                       ranks, amount(before), amount(after));
  }
  return fmt::format("{}; off-node traffic {} -> {}, {} {}", ranks, byte_amount(before),
                     byte_amount(after), byte_amount(std::abs(before - after)),
                     after < before ? fmt::format("saved ({:.0f}%)", 100 * (1 - after / before))
                                    : "more than in launch order");
}

}  // namespace

std::string learn_and_sum_up(const WorldDecision& decision, const RunTraffic& traffic, int ranks,
                             const Options& options) {
  std::string not_kept;
  try {
    if (decision.folder) decision.folder->add_run(traffic.edges);
  } catch (const std::exception& error) {
    not_kept = fmt::format("this run's traffic was not kept: {}", error.what());
  }
  std::string line;
  if (decision.placement) {
    line = (options.mode == Mode::advise ? "left alone: mode is advise; placing would move "
                                         : "placed: moved ") +
           effect_of(*decision.placement, traffic);
  } else if (!decision.reason.empty()) {
    line = "left alone: " + decision.reason;
  } else if (!not_kept.empty()) {
    return "left alone: " + not_kept;
  } else {
    double total = 0;
    for (const Edge& edge : traffic.edges) total += static_cast<double>(edge.weight);
    line = fmt::format("learnt: {} among {} ranks, kept in {} for the next run of this job",
                       quantity(total, traffic), ranks, options.profile);
  }
  if (!decision.problem.empty()) line += "; a damaged file was dropped: " + decision.problem;
  return not_kept.empty() ? line : line + "; " + not_kept;
}

}  // namespace toporank
