#pragma once

#include "model/run_record.hpp"
#include "model/traffic.hpp"

/// What a run has put on the network: its own messages, and those that MPI sent for its
/// collectives.
namespace toporank {

/// About what the headers and the acknowledgement of a message take on the wire.
inline constexpr Weight header_bytes = 112;

/// For the objective. It holds for any placement.
Traffic traffic_of(const RunRecord& run);

/// The bytes between nodes, headers included, if rank r runs on nodes[r].
double off_node_bytes(const RunRecord& run, std::span<const int> nodes);

/// The same if every rank had a node of its own.
double total_bytes(const RunRecord& run);

}  // namespace toporank
