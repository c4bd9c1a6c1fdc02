#pragma once

#include "core/placement.hpp"
#include "core/seat.hpp"
#include "runtime/channel.hpp"

namespace toporank {

/// Collective. Returns on the root where every rank runs; with their CPU lists only if asked.
RankLayout locate(const Channel& channel, bool with_cpus = false);

/// The machine that the first `count` ranks form, and their launch order on it.
struct Located {
  Machine machine;
  Placement launch;
};
Located machine_of(const RankLayout& layout, int count, const std::string& switches_option);

}  // namespace toporank
