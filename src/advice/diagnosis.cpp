#include "advice/diagnosis.hpp"

#include <algorithm>
#include <map>

#include "model/error.hpp"
#include "runs/chance.hpp"

namespace toporank {
namespace {

/// The time in MPI is sampled every few milliseconds at first.
constexpr double shortest_timed_run = 0.1;
constexpr double least_worthwhile_gain = 0.02;
constexpr double notable_waiting = 0.15;

void diagnose_time(const RunRecord& run, double speedup, std::vector<std::string>& notes) {
  if (run.wall_seconds() < shortest_timed_run) return;
  const TimeShares shares = TimeShares::of(run);
  const double gain = shares.most_gain * (speedup > 1 ? 1 - 1 / speedup : 1);
  if (gain < least_worthwhile_gain) {
    notes.push_back(
        fmt::format("Placing is not worth it: {} would shorten this run by {:.1f}% at most.",
                    speedup > 1 ? "this order" : "any order", 100 * gain));
  }
  if (shares.in_mpi - shares.most_gain < notable_waiting) return;
  const auto busiest = std::max_element(
      run.counts.times.begin(), run.counts.times.end(), [](const RankTime& a, const RankTime& b) {
        return a.wall_seconds - a.mpi_seconds < b.wall_seconds - b.mpi_seconds;
      });
  notes.push_back(
      fmt::format("The load is unbalanced: the ranks wait for {:.0f}% of the run while rank {} "
                  "computes. No placement changes that.",
                  100 * (shares.in_mpi - shares.most_gain), busiest->rank));
}

void diagnose_binding(const RankLayout& layout, const std::optional<RunRecord>& run,
                      std::vector<std::string>& notes) {
  std::vector<int> cpus(layout.bindings.size());
  if (run) {
    for (const RankTime& time : run->counts.times) cpus[time.rank] = time.cpus;
  }
  struct SharedCores {
    int ranks = 0;
    int room = 0;
  };
  std::map<std::pair<int, std::vector<int>>, SharedCores> by_cores;
  int unbound = 0;
  for (size_t rank = 0; rank < layout.bindings.size(); ++rank) {
    const Binding& binding = layout.bindings[rank];
    unbound += binding.cpus.empty();
    SharedCores& group = by_cores[{binding.location.node, binding.cores}];
    group = {group.ranks + 1,
             binding.cores.empty() ? cpus[rank] : static_cast<int>(binding.cores.size())};
  }
  int sharing = 0;
  for (const auto& [where, group] : by_cores)
    sharing += group.room > 0 && group.ranks > group.room ? group.ranks : 0;
  if (unbound > 0) {
    notes.push_back(
        fmt::format("{} of {} ranks were unbound, so only their nodes are known. Bind them to "
                    "cores to have them placed on sockets too.",
                    unbound, layout.bindings.size()));
  }
  if (sharing > 0) {
    notes.push_back(
        fmt::format("{} of {} ranks shared their cores with other ranks, which counts as time in "
                    "MPI. A core for each may gain more than placing.",
                    sharing, layout.bindings.size()));
  }
}

}  // namespace

TimeShares TimeShares::of(const RunRecord& run) {
  const double wall = run.wall_seconds();
  return wall > 0 ? TimeShares{run.mean_mpi_seconds() / wall, run.least_mpi_seconds() / wall}
                  : TimeShares{};
}

std::string describe_time(const RunRecord& run) {
  const std::string length =
      fmt::format("{:.2f} s{}", run.wall_seconds(), run.is_partial ? " (partial)" : "");
  if (run.wall_seconds() < shortest_timed_run)
    return length + ", too short to tell the share of communication";
  const TimeShares shares = TimeShares::of(run);
  return fmt::format("{}, {:.0f}% of it in MPI; placing can save {:.0f}% of the run at most",
                     length, 100 * shares.in_mpi, 100 * shares.most_gain);
}

std::vector<std::string> diagnose(const Workload& workload, double speedup,
                                  std::span<const int> before, std::span<const int> after) {
  std::vector<std::string> notes;
  if (!workload.recorded) return notes;
  const std::optional<RunRecord>& run = workload.run;
  const char* kind = workload.is_learnt ? "run" : "recording";
  if (workload.is_stale)
    notes.emplace_back(
        "This recording is older than the last run, which ended before it had recorded anything.");
  if (run && run->is_partial) {
    notes.push_back(
        fmt::format("This {} is partial: it has the first {:.2f} s of a job that did not "
                    "reach MPI_Finalize.",
                    kind, run->wall_seconds()));
  }
  if (run ? run->is_empty() : workload.traffic.edge_count() == 0)
    notes.push_back(fmt::format("This {} is empty: no traffic between ranks was counted.", kind));
  if (run) diagnose_time(*run, speedup, notes);
  if (const std::string doubt = doubt_about(1 - 1 / speedup, workload.traffic, before, after);
      !doubt.empty()) {
    notes.push_back(
        fmt::format("The {}. If the program draws them at random, this placement will not help; "
                    "'toporank run' compares runs to find that out.",
                    doubt));
  }
  if (workload.is_learnt) {
    notes.emplace_back(
        "A learnt run tells its ranks' nodes, and not their CPUs or GPUs. 'toporank record' keeps "
        "those too.");
  } else {
    diagnose_binding(*workload.recorded, run, notes);
  }
  return notes;
}

}  // namespace toporank
