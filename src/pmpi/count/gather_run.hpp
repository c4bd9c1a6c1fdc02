#pragma once

#include "count/traffic_counter.hpp"
#include "runtime/channel.hpp"

/// Every job pays for these steps as it ends, so they make as few collective calls as they can.
namespace toporank {

/// What a rank has counted in its whole run.
struct FinalShare : traffic_counter::Share {
  bool is_declared = false;  ///< No rank has sent anything, and some have declared a graph.
  GatherSpace space{};
};

/// One collective. Stops counting at once, and the snapshots when all ranks are here.
FinalShare stop_counting(const Channel& world);

/// Collective. All ranks' counts, packed, on the root.
Bytes gather_counts(const Channel& world, LocalWork& work, FinalShare& own);

/// Local. Reads what gather_counts() has returned.
RunCounts unpack_counts(std::string_view all, const GatherSpace& space);

/// Collective. The run as a profile keeps it, on the root, without its header. The other ranks do
/// not wait for the root, which alone may throw at the end.
RunRecord gather_run(const Channel& world, FinalShare own, std::int64_t max_edges);

}  // namespace toporank
