#pragma once

#include "advice/allocation.hpp"

namespace toporank {

/// Placements that a Hydra machine file can express: the hosts take turns, each with a fixed number
/// of consecutive ranks. The baseline comes first if it is one of them. Those that use spare slots
/// stop at `max_count`.
std::vector<SlotList> host_turns(const Allocation& allocation, size_t max_count);

}  // namespace toporank
