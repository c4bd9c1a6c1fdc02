#pragma once

#include <functional>
#include <string_view>

#include "model/run_record.hpp"

/// The messages that MPI libraries send for a collective.
namespace toporank {

/// "Down" leads away from the root, and "up" towards it.
enum class Algorithm {
  none,
  linear_down,
  linear_up,
  linear_up_and_down,
  chain,
  binary_down,
  binary_up,
  binomial_down,
  binomial_up,
  binomial_up_and_down,
  breadth_first_down,  ///< A binomial tree whose first steps are the short ones.
  four_nomial_down,
  binomial_scatter,
  binomial_gather,
  scatter_allgather,
  gather_bcast,
  recursive_doubling,
  recursive_halving,
  butterfly_halving,
  halving_doubling,
  halving_gather,
  doubling_allgather,
  dissemination,
  bruck_alltoall,
  ring,
  pairwise,
};

/// From what MPI_Get_library_version() says.
CollectiveStyle style_of_library(std::string_view version);

/// Whether a placed job makes its barriers, broadcasts and commutative reductions on the real
/// MPI_COMM_WORLD, where they keep MPI's fast paths. An MPI that goes by ranks alone has none to
/// lose, and on the placed world it rounds exactly as in launch order.
inline bool keeps_collectives_on_real_world(CollectiveStyle style) {
  return style != CollectiveStyle::by_rank;
}

/// The library's default choice. For a collective that goes by node, `ranks` counts the nodes.
Algorithm algorithm_for(CollectiveStyle style, Collective kind, int ranks, double bytes);

/// Whether MPI passes the blocks of an all-to-all on through other ranks.
inline bool relays_alltoall(CollectiveStyle style, unsigned /*traits*/, int ranks,
                            double block_bytes) {
  return algorithm_for(style, Collective::alltoall, ranks, block_bytes) != Algorithm::none;
}

/// Whether only one rank of each node sends between nodes.
bool goes_by_node(CollectiveStyle style, Collective kind);

/// `size` is in units of the collective's buffer or block, and ranks count from the root.
using MessageVisitor = std::function<void(int from, int to, double size, double messages)>;

/// Visits what one call sends, in at most a few dozen steps for each rank.
void for_each_message(Algorithm algorithm, int ranks, const MessageVisitor& visit);

}  // namespace toporank
