#pragma once

#include "pmpi/record/traffic_counter.hpp"
#include "runtime/channel.hpp"

namespace toporank {

/// Collective. All ranks' counts, on the root.
RunCounts gather_counts(const Channel& world, const RunCounts& own);

/// Collective. The run as a profile keeps it, on the root, without its header.
RunRecord gather_run(const Channel& world, traffic_counter::Share own, std::int64_t max_edges);

}  // namespace toporank
