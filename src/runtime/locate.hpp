#pragma once

#include "model/binding.hpp"
#include "runtime/channel.hpp"

namespace toporank {

/// What this process knows of its node.
NodeIdentity own_identity();

/// Collective. Returns on the root where every rank runs; with their CPU lists only if asked.
RankLayout locate(const Channel& channel, bool with_cpus = false);

/// The two halves of locate(), for a caller that has other things to gather too. The first is
/// collective and settles `work` once; it returns what this rank has to tell the root, if anything.
/// @{
Bytes report_node(const Channel& channel, LocalWork& work, bool with_cpus = false);
RankLayout layout_from(std::span<const Bytes> reports);
/// @}

/// A rank among those that it shares memory with.
struct PlaceOnNode {
  int first_rank = 0;  ///< Of the node, in the whole channel.
  int rank = 0;
  int size = 1;
};

/// Collective, and far quicker than locate(). If MPI fails, each rank has a node of its own.
PlaceOnNode place_on_node(const Channel& channel);

}  // namespace toporank
