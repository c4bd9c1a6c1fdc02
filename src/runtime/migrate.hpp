#pragma once

#include <functional>

#include "runtime/channel.hpp"
#include "runtime/report.hpp"

namespace toporank {

/// Collective over a reordered communicator. Sends this process's items to the one that took its
/// old rank as a role, or with `back` the other way. `allocate` gives room for what arrives.
/// `examine` runs first, so that a bad argument on one rank fails on all.
void migrate(MPI_Comm comm, const Report& report, bool back, const void* items, std::int64_t count,
             MPI_Datatype type, const std::function<void()>& examine,
             const std::function<void*(std::int64_t)>& allocate);

}  // namespace toporank
