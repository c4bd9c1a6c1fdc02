#include "runs/closing_line.hpp"

#include <set>

#include "model/run_traffic.hpp"
#include "model/text.hpp"
#include "runs/back_off.hpp"

namespace toporank {
namespace {

std::string quantity(double value, const RunRecord& run) {
  return run.is_declared ? amount(value) + " units of graph weight" : byte_amount(value);
}

/// A machine file alone can express few orders, and -rankmap came with MPICH 4.1.
const char* format_of_hydra(std::string_view mpi_library) {
  if (std::getenv("I_MPI_ROOT")) return "intel";
  constexpr std::string_view mark = "MPICH Version:";
  if (!mpi_library.starts_with(mark)) return "hydra";
  // As in 4.1.2, 4.1b1 or 4.1rc2.
  const auto parts = words(mpi_library.substr(mark.size()), " \t\n.abr");
  const bool has_rankmap =
      parts.size() > 1 && std::pair(parse_number<int>(parts[0]).value_or(0),
                                    parse_number<int>(parts[1]).value_or(0)) >= std::pair(4, 1);
  return has_rankmap ? "hydra-rankmap" : "hydra";
}

/// By the variables of this rank. One launcher may run inside another, so the schedulers come last.
const char* format_of_own_launcher(std::string_view mpi_library) {
  for (const auto& [variable, format] :
       {std::pair<const char*, const char*>("OMPI_COMM_WORLD_RANK", "openmpi"),
        {"MPI_LOCALRANKID", format_of_hydra(mpi_library)},
        {"PALS_RANKID", "pals"},
        {"FLUX_TASK_RANK", "flux"},
        {"SLURM_PROCID", "slurm"}}) {
    if (std::getenv(variable)) return format;
  }
  return "slots";
}

std::string placed_line(const RunRecord& run, const WorldDecision& decision,
                        const std::optional<Setback>& setback, const Options& options) {
  const PlacementFile& placement = *decision.placement;
  const std::vector<int>& before = run.header.launch_nodes;
  const std::string ranks =
      fmt::format("{} of {} ranks", moved_by(placement.new_rank), run.header.ranks);
  if (decision.is_scrambled) {
    return fmt::format("placed: scrambled {} across {} nodes", ranks,
                       std::set(before.begin(), before.end()).size());
  }
  std::string line =
      fmt::format("{} {}; ",
                  options.mode == Mode::advise ? "left alone: mode is advise; placing would move"
                                               : "placed: moved",
                  ranks);
  if (setback && setback->hold == Hold::follows_nodes) {
    return line +
           fmt::format(
               "off-node traffic is {}, and was {} in launch order, since it follows the nodes "
               "and not the ranks",
               quantity(setback->placed, run), quantity(setback->in_launch_order, run));
  }
  line += effect_on(run, before, nodes_after(placement.new_rank, before));
  if (!placement.reason.empty()) line += "; " + placement.reason;
  if (!setback) return line;
  return line + fmt::format("; but it took {:.1f} s, and {:.1f} s in launch order", setback->placed,
                            setback->in_launch_order);
}

}  // namespace

std::string size_of_run(const RunRecord& run) {
  return fmt::format("{} among {} ranks", quantity(total_bytes(run), run), run.header.ranks);
}

std::string effect_on(const RunRecord& run, std::span<const int> before,
                      std::span<const int> after) {
  const WireLoad was = wire_load(run, before, before);
  const WireLoad is = wire_load(run, after, before);
  if (is.total == was.total) {
    return fmt::format("off-node traffic stays at {}, so any gain is on sockets or switches",
                       quantity(is.total, run));
  }
  if (run.is_declared) {
    return fmt::format("nothing was sent, and the graph's off-node weight goes {} -> {}",
                       amount(was.total), amount(is.total));
  }
  const std::string change =
      fmt::format("off-node traffic {} -> {}, {}", byte_amount(was.total), byte_amount(is.total),
                  byte_amount(std::abs(was.total - is.total)));
  if (is.total < was.total)
    return fmt::format("{} saved ({:.0f}%)", change, 100 * (1 - is.total / was.total));
  if (is.busiest >= was.busiest) return change + " more than in launch order";
  return fmt::format("{} more than in launch order, but {:.0f}% less on the busiest link", change,
                     100 * (1 - is.busiest / was.busiest));
}

Conclusion conclude(const RunRecord& run, const WorldDecision& decision,
                    std::optional<JobFolder> folder, const std::filesystem::path& snapshots,
                    const Options& options, std::string_view mpi_library) {
  Conclusion result{"", snapshots};
  std::optional<Setback> setback;
  bool is_cleared = false;
  std::string not_kept;
  try {
    if (folder && decision.trial.empty()) {
      if (run.header.moved > 0) {
        setback = setback_of(run, decision.earlier);
      } else if (folder->hold() == Hold::slower && clears_placing(run, folder->recent_runs())) {
        is_cleared = folder->lift_hold();
      }
    }
    if (setback) folder->set_hold(setback->hold);
    if (folder) result.run_file = folder->add_run(run, snapshots);
  } catch (const std::exception& error) {
    not_kept = fmt::format("this run's traffic was not kept: {}", error.what());
  }
  std::vector<std::string> parts;
  if (decision.placement) {
    parts.push_back(placed_line(run, decision, setback, options));
    if (setback) parts.push_back("later runs keep launch order, and " + how_to_retry(*folder));
  } else if (is_cleared && !decision.reason.empty()) {
    parts.emplace_back(
        "left alone: this job was slower when placed; but this run was as slow, so the next is "
        "placed again");
  } else if (!decision.reason.empty()) {
    parts.push_back("left alone: " + decision.reason);
  } else if (!not_kept.empty()) {
    parts.push_back("nothing was learnt: " + std::exchange(not_kept, ""));
  } else {
    parts.push_back(
        fmt::format("learnt: {}, kept in {} for {}", size_of_run(run), options.profile,
                    options.asks_to_place() ? "the next run of this job" : "'toporank place'"));
    result.is_only_learnt = decision.problem.empty() && decision.trial.empty();
  }
  for (const std::string& problem : {decision.problem, not_kept}) {
    if (!problem.empty()) parts.push_back(problem);
  }
  // The command comes last, so that it needs no quotes around its own.
  if (decision.needs_launcher && !is_cleared && folder && not_kept.empty() &&
      decision.trial.empty() && std::ranges::max(run.header.nodes) > 0) {
    parts.push_back(
        fmt::format("to see whether the launcher can give it a better order, run: toporank map {} "
                    "--format {}{}",
                    shell_word(folder->path().string()), format_of_own_launcher(mpi_library),
                    decision.sees_several_gpus ? " --gpus-per-rank 1" : ""));
  }
  result.line = join(parts, "; ");
  return result;
}

}  // namespace toporank
