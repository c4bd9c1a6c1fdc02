#pragma once

#include "place/loaded_code.hpp"
#include "place/rank_variables.hpp"
#include "runs/placer.hpp"
#include "runtime/locate.hpp"

namespace toporank {

/// What a process has seen of itself before MPI_Init.
struct Launch {
  VariablesRead reads;
  StartConditions start;
  LoadedCode code;
  std::string obstacle;

  /// `command` is a digest.
  static Launch observe(std::uint64_t command, bool has_session);
};

/// The job that is to be placed. Only the root knows its nodes and its folder.
struct PlacedJob {
  const PlaceOnNode& place;
  const RunHeader& header;
  const std::optional<JobFolder>& folder;
  int earlier_jobs;  ///< Of the same launch.
};

/// Collective over the real world. Decides on a better order, and unless the mode is advise,
/// installs it. Only the root's result is filled.
WorldDecision place_world(const Channel& world, Launch launch, const PlacedJob& job,
                          const Options& options);

}  // namespace toporank
