#pragma once

#include <optional>
#include <string>

#include "model/options.hpp"
#include "model/run_record.hpp"
#include "model/traffic.hpp"

namespace toporank {

/// The traffic to be placed, from a file, a stored run or a grid's shape.
struct Workload {
  Traffic traffic;
  double unit = 1;
  std::string name;
  std::string format;
  std::optional<RankLayout> recorded{};  ///< Where the launcher put the ranks of a stored run.
  std::optional<RunRecord> run{};        ///< The first release recorded only the bytes.
  bool is_learnt = false;                ///< Then the ranks' CPUs are not known.
  bool is_stale = false;        ///< A later run was to replace the recording, but has left nothing.
  double bytes_per_weight = 0;  ///< These three are as for GraphFile.
  std::string reading{};
  std::string question{};

  /// `bindings` are a recording's. Without them it is a learnt run.
  static Workload of(RunRecord run, std::string_view name, std::optional<RankLayout> bindings = {});
};

/// `graph`, unless that is no file but the start of a learnt job's name: then that job's folder.
std::string path_of_graph(const std::string& graph, const Options& options);

Workload load_workload(const WorkloadFlags& flags);

/// The same, but a file that leaves a question is no error.
Workload load_workload_as_it_stands(const WorkloadFlags& flags);

/// The traffic for a job of a known size. Only an edge list may leave out silent ranks at the end.
Traffic load_traffic_for(int ranks, const WorkloadFlags& flags);

/// Throws what load_traffic_for() would for a job of any size.
Workload check_job_traffic(const WorkloadFlags& flags);

/// A recording, the folder of a learnt job, or one run in that. Nothing if `path` is none of them.
std::optional<Workload> load_run(const std::string& path);

}  // namespace toporank
