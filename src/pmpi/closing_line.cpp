#include "pmpi/closing_line.hpp"

#include "model/run_traffic.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

std::string quantity(double value, const RunRecord& run) {
  return run.is_declared ? amount(value) + " units of graph weight" : byte_amount(value);
}

/// What this run's own traffic gained from the placement.
std::string effect_of(const WorldDecision& decision, const RunRecord& run) {
  const double before = off_node_bytes(run, decision.launch_nodes);
  const double after = off_node_bytes(run, decision.placed_nodes());
  const std::string ranks = fmt::format("{} of {} ranks", decision.moved(), run.header.ranks);
  if (after == before) {
    return fmt::format("{}; off-node traffic stays at {}, so any gain is on sockets or switches",
                       ranks, quantity(after, run));
  }
  if (run.is_declared) {
    return fmt::format("{}; nothing was sent, and the graph's off-node weight goes {} -> {}", ranks,
                       amount(before), amount(after));
  }
  return fmt::format("{}; off-node traffic {} -> {}, {} {}", ranks, byte_amount(before),
                     byte_amount(after), byte_amount(std::abs(before - after)),
                     after < before ? fmt::format("saved ({:.0f}%)", 100 * (1 - after / before))
                                    : "more than in launch order");
}

}  // namespace

std::string learn_and_sum_up(const WorldDecision& decision, const RunRecord& run,
                             const std::filesystem::path& snapshots, const Options& options) {
  std::string not_kept;
  try {
    if (decision.folder) decision.folder->add_run(run, snapshots);
  } catch (const std::exception& error) {
    not_kept = fmt::format("this run's traffic was not kept: {}", error.what());
  }
  std::string line;
  if (decision.placement) {
    line = (options.mode == Mode::advise ? "left alone: mode is advise; placing would move "
                                         : "placed: moved ") +
           effect_of(decision, run);
    if (!decision.placement->reason.empty()) line += "; " + decision.placement->reason;
  } else if (!decision.reason.empty()) {
    line = "left alone: " + decision.reason;
  } else if (!not_kept.empty()) {
    return "left alone: " + not_kept;
  } else {
    line = fmt::format("learnt: {} among {} ranks, kept in {} for the next run of this job",
                       quantity(total_bytes(run), run), run.header.ranks, options.profile);
  }
  if (!decision.problem.empty()) line += "; " + decision.problem;
  return not_kept.empty() ? line : line + "; " + not_kept;
}

}  // namespace toporank
