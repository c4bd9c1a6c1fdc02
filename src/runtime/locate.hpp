#pragma once

#include "model/binding.hpp"
#include "runtime/channel.hpp"

namespace toporank {

/// What this process knows of its node.
NodeIdentity own_identity();

/// Collective. Returns on the root where every rank runs; with their CPU lists only if asked.
RankLayout locate(const Channel& channel, bool with_cpus = false);

}  // namespace toporank
