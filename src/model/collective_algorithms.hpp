#pragma once

#include <string_view>
#include <vector>

#include "model/collective_messages.hpp"
#include "model/run_record.hpp"

/// Which algorithms an MPI library runs for a collective.
namespace toporank {

/// From what MPI_Get_library_version() says.
CollectiveStyle style_of_library(std::string_view version);

/// Whether a placed job makes its barriers, broadcasts and commutative reductions on the real
/// MPI_COMM_WORLD, where they keep MPI's fast paths. An MPI that goes by ranks alone has none to
/// lose, and on the placed world it rounds exactly as in launch order.
inline bool keeps_collectives_on_real_world(CollectiveStyle style) {
  return style != CollectiveStyle::by_rank;
}

/// Whether these calls are among those.
bool runs_on_real_world(CollectiveStyle style, const Calls& calls);

inline double mean_bytes(const Calls& calls) {
  return static_cast<double>(calls.bytes) / static_cast<double>(calls.count);
}

/// Whether an all-to-all's blocks travel together through other ranks, and not each in a message.
bool relays_alltoall(CollectiveStyle style, unsigned traits, int ranks, double block_bytes);

/// How a group's ranks lie on the nodes.
struct GroupShape {
  int ranks;
  int nodes;
  bool is_consecutive = true;   ///< The ranks of each node follow one another.
  bool is_even = true;          ///< Each node has equally many.
  bool was_consecutive = true;  ///< In launch order, and on several nodes that ranks shared.

  static GroupShape one_a_node(int ranks) { return {ranks, ranks}; }
};

/// One algorithm that a call runs.
struct Stage {
  Algorithm algorithm;
  int root = 0;          ///< A rank of the group. In a stage by node, it stands for its node.
  double scale = 1;      ///< Its buffer or block, in units of the call's.
  bool by_node = false;  ///< One rank of each node takes part.
};

/// The library's default choice, without what stays inside a node. It is empty for the collectives
/// that are counted as flows alone.
std::vector<Stage> stages_of(CollectiveStyle style, const Calls& calls, const GroupShape& shape);

}  // namespace toporank
