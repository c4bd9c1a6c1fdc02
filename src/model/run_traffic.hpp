#pragma once

#include "model/run_record.hpp"
#include "model/traffic.hpp"

/// What a run has put on the network: its own messages, and those that MPI sent for its
/// collectives.
namespace toporank {

/// About what the headers and the acknowledgement of a message take on the wire.
inline constexpr Weight header_bytes = 112;

/// For the objective. It holds for any placement. Give `launch_nodes` if toporank is to place the
/// world, and not the launcher: what then runs on the real world is no reason for any order.
Traffic traffic_of(const RunRecord& run, std::span<const int> launch_nodes = {});

/// Bytes between nodes, headers included.
struct WireLoad {
  double total = 0;
  double busiest = 0;  ///< The most that one node's link carries in one direction.
};

/// If rank r is placed on nodes[r], and the launcher's rank r runs on launch_nodes[r]. Both
/// number the nodes alike. Empty `launch_nodes` mean that no rank has moved.
WireLoad wire_load(const RunRecord& run, std::span<const int> nodes,
                   std::span<const int> launch_nodes);

/// The total, if the launcher itself puts rank r on nodes[r].
inline double off_node_bytes(const RunRecord& run, std::span<const int> nodes) {
  return wire_load(run, nodes, nodes).total;
}

/// The same if every rank had a node of its own.
double total_bytes(const RunRecord& run);

}  // namespace toporank
