#pragma once

#include <functional>

/// The messages that each algorithm for a collective sends.
namespace toporank {

/// "Down" leads away from the root, and "up" towards it. A tree counts its ranks from the root,
/// unless it is "swapped": there the root and rank 0 trade places.
enum class Algorithm {
  linear_down,
  linear_up,
  linear_up_and_down,
  chain_down,
  chain_up,
  binary_down,
  binary_up,
  in_order_binary_up,  ///< To the last rank, and from there to the root.
  binomial_down,
  binomial_up,
  binomial_up_via_first,  ///< To rank 0, and from there to the root.
  binomial_up_and_down,
  binomial_up_breadth_first_down,
  breadth_first_down,  ///< A binomial tree whose first steps are the short ones.
  four_nomial_down,
  swapped_binomial_up,
  swapped_breadth_first_down,
  first_to_root,
  binomial_scatter,
  binomial_gather,
  scatter_doubling_allgather,
  scatter_ring_allgather,
  dissemination,
  doubling_barrier,
  doubling_allreduce,
  doubling_scan,
  halving_doubling,  ///< Rabenseifner's allreduce, as MPICH has it.
  halving_gather,    ///< His reduce.
  /// The same in Open MPI, where the ranks beyond a power of two are folded in by halves.
  split_halving_doubling,
  split_halving_gather,
  ring_allreduce,
  recursive_halving,  ///< A reduce-scatter that begins with the furthest partner.
  butterfly,          ///< One that begins with the nearest.
  ordered_reduce_scatter,
  doubling_reduce_scatter,
  binomial_up_linear_scatter,
  doubling_allgather,  ///< Bruck's, if the ranks are no power of two.
  bruck_allgather,
  neighbour_exchange,  ///< A ring, if the ranks are odd.
  ring,
  bruck_alltoall,
  all_pairs,
};

/// `size` is of all `messages` together, in units of the collective's buffer or block.
using MessageVisitor = std::function<void(int from, int to, double size, double messages)>;

/// Visits what one call sends, in at most a few dozen steps for each rank. So of all pairs in a
/// large group it visits a sample, which weighs as much.
void for_each_message(Algorithm algorithm, int ranks, int root, const MessageVisitor& visit);

}  // namespace toporank
