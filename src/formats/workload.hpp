#pragma once

#include <optional>
#include <string>

#include "model/binding.hpp"
#include "model/options.hpp"
#include "model/run_record.hpp"
#include "model/traffic.hpp"

namespace toporank {

/// The traffic to be placed, from a file, a recording or a grid's shape.
struct Workload {
  Traffic traffic;
  double unit = 1;
  std::string name;
  std::string format;
  std::optional<RankLayout> recorded{};  ///< Where the ranks ran, for a recording.
  std::optional<RunRecord> run{};
  bool is_stale = false;        ///< As for Recording.
  double bytes_per_weight = 0;  ///< These three are as for GraphFile.
  std::string reading{};
  std::string question{};
};

Workload load_workload(const WorkloadFlags& flags);

/// The same, but a file that leaves a question is no error.
Workload load_workload_as_it_stands(const WorkloadFlags& flags);

/// The traffic for a job of a known size. Only an edge list may leave out silent ranks at the end.
Traffic load_traffic_for(int ranks, const WorkloadFlags& flags);

/// Throws what load_traffic_for() would for a job of any size.
Workload check_job_traffic(const WorkloadFlags& flags);

Workload load_recording(const std::string& folder);

}  // namespace toporank
