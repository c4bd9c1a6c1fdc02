#pragma once

#include <vector>

#include "model/graph.hpp"
#include "runtime/channel.hpp"

namespace toporank {

/// The traffic of a run, as a profile keeps it.
struct RunTraffic {
  std::vector<Edge> edges;
  bool is_declared = false;  ///< The job sent nothing, so these are its graphs' weights.
};

/// Collective. Stops the counter, and returns the whole job's traffic on the root.
RunTraffic gather_run_traffic(const Channel& world, std::int64_t max_edges);

}  // namespace toporank
