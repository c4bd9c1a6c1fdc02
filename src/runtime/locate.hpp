#pragma once

#include "model/binding.hpp"
#include "runtime/channel.hpp"

namespace toporank {

/// What this process knows of its node.
NodeIdentity own_identity();

/// Collective. Returns on the root where every rank runs; with their CPU lists only if asked.
RankLayout locate(const Channel& channel, bool with_cpus = false);

/// A rank among those that it shares memory with.
struct PlaceOnNode {
  int first_rank = 0;  ///< Of the node, in the whole channel.
  int rank = 0;
  int size = 1;
};

/// Collective, and far quicker than locate(). If MPI fails, each rank has a node of its own.
PlaceOnNode place_on_node(const Channel& channel);

}  // namespace toporank
