#include "model/collective_rules.hpp"

namespace toporank::collective_rules {
namespace {

using enum Algorithm;
using enum Collective;
using enum Composition;
using enum Size;

constexpr int kib = 1 << 10;
constexpr int mib = 1 << 20;
constexpr unsigned stays_in_blocks = shares_nodes | consecutive | was_consecutive;

// All-to-alls lead each table, as the counter looks one up at each call. Algorithms that send the
// same messages in another sequence are not told apart.
// clang-format off

/// MPICH 4.0 to 4.2, with the device ch4.
constexpr Rule mpich[]{
    {alltoall, always, 8, {{{any, all_pairs}}}},
    {alltoall, is_blocking, any, {{{257, bruck_alltoall}, {any, all_pairs}}}},
    {alltoall, is_nonblocking, any, {{{2 * kib + 1, bruck_alltoall}, {any, all_pairs}}}},

    {barrier, is_blocking | shares_nodes, any, {{{any, by_node}}}},
    {barrier, always, any, {{{any, dissemination}}}},

    // A long blocking broadcast ignores the nodes.
    {bcast, is_nonblocking | shares_nodes, any, {{{any, by_node}}}},
    {bcast, shares_nodes, 8, {{{any, by_node}}}},
    {bcast, shares_nodes | power_of_two, any, {{{512 * kib, by_node}}}},
    {bcast, shares_nodes, any, {{{12 * kib, by_node}}}},
    {bcast, always, 8, {{{any, binomial_down}}}},
    {bcast, power_of_two, any,
     {{{12 * kib, binomial_down}, {512 * kib + 1, scatter_doubling_allgather}}}},
    {bcast, always, any, {{{12 * kib, binomial_down}, {any, scatter_ring_allgather}}}},

    {reduce, keeps_order, any, {{{any, binomial_up_via_first}}}},
    {reduce, is_nonblocking | shares_nodes, any, {{{any, by_node}}}},
    {reduce, shares_nodes, any, {{{2 * kib + 1, by_node}, {any, by_node_via_first}}}},
    {reduce, few_elements, any, {{{any, binomial_up}}}},
    {reduce, always, any, {{{2 * kib + 1, binomial_up}, {any, halving_gather}}}},

    // A nonblocking allreduce ignores the nodes.
    {allreduce, keeps_order, any, {{{any, doubling_allreduce}}}},
    {allreduce, is_blocking | shares_nodes, any, {{{any, by_node}}}},
    {allreduce, few_elements, any, {{{any, doubling_allreduce}}}},
    {allreduce, is_blocking, any, {{{9, doubling_allreduce}, {any, halving_doubling}}}},
    {allreduce, is_nonblocking, any,
     {{{2 * kib + 1, doubling_allreduce}, {any, halving_doubling}}}},

    {scan, shares_nodes | consecutive, any, {{{any, by_node_and_shift}}}},
    {scan, always, any, {{{any, doubling_scan}}}},
    {exscan, always, any, {{{any, doubling_scan}}}},

    {reduce_scatter, commutes, any,
     {{{512 * kib, recursive_halving}, {any, all_pairs}}}, of_all_blocks},
    {reduce_scatter, power_of_two, any, {{{any, ordered_reduce_scatter}}}},
    {reduce_scatter, always, any, {{{any, doubling_reduce_scatter}}}},
    // The nonblocking form counts elements where it means bytes. These are doubles.
    {reduce_scatter_block, is_nonblocking | commutes, any,
     {{{4 * mib, recursive_halving}, {any, all_pairs}}}, of_all_blocks},
    {reduce_scatter_block, commutes, any,
     {{{512 * kib, recursive_halving}, {any, all_pairs}}}, of_all_blocks},
    {reduce_scatter_block, power_of_two, any, {{{any, ordered_reduce_scatter}}}},
    {reduce_scatter_block, always, any, {{{any, doubling_reduce_scatter}}}},

    {allgather, power_of_two, any, {{{512 * kib, doubling_allgather}, {any, ring}}}, of_all_blocks},
    {allgather, always, any, {{{80 * kib, bruck_allgather}, {any, ring}}}, of_all_blocks},
    {allgatherv, power_of_two, any,
     {{{512 * kib, doubling_allgather}, {any, ring}}}, of_all_blocks},
    {allgatherv, always, any, {{{80 * kib, bruck_allgather}, {any, ring}}}, of_all_blocks},

    {gather, always, any, {{{any, binomial_gather}}}},
    {gatherv, always, any, {{{any, linear_up}}}},
    {scatter, always, any, {{{any, binomial_scatter}}}},
    {scatterv, always, any, {{{any, linear_down}}}},
};

/// Assumed of any MPI that is not known: the fast paths that MVAPICH and later MPICHs have for
/// consecutive ranks. Where a library lacks one, an order that loses it is refused needlessly.
constexpr Rule assumed_fast_paths[]{
    {alltoall, is_blocking | stays_in_blocks | even, any, {{{any, by_node}}}},
    {allgather, is_blocking | stays_in_blocks, any, {{{any, by_node}}}},
    {allgatherv, is_blocking | stays_in_blocks, any, {{{any, by_node}}}},
    // A long allreduce may go round a ring, which only consecutive ranks keep inside the nodes.
    {allreduce, is_blocking | commutes | stays_in_blocks, any, {{{any, by_node}}}},
    {allreduce, is_blocking | commutes | shares_nodes | was_consecutive, any,
     {{{64 * kib, by_node}, {any, ring_allreduce}}}},
};

/// Open MPI 4.1: its component "tuned", and "libnbc" for nonblocking calls.
constexpr Rule open_mpi[]{
    {alltoall, is_nonblocking, any, {{{any, all_pairs}}}},
    {alltoall, always, 16, {{{any, all_pairs}}}},
    {alltoall, always, 32, {{{4, all_pairs}, {512, bruck_alltoall}, {any, all_pairs}}}},
    {alltoall, always, 64, {{{512, bruck_alltoall}, {any, all_pairs}}}},
    {alltoall, always, 512, {{{kib, bruck_alltoall}, {any, all_pairs}}}},
    {alltoall, always, 2048, {{{512, bruck_alltoall}, {any, all_pairs}}}},
    {alltoall, always, 4096, {{{kib, bruck_alltoall}, {any, all_pairs}}}},
    {alltoall, always, any, {{{2 * kib, bruck_alltoall}, {any, all_pairs}}}},

    {barrier, is_nonblocking, any, {{{any, dissemination}}}},
    {barrier, always, 4, {{{any, doubling_barrier}}}},
    {barrier, always, 8, {{{any, linear_up_and_down}}}},
    {barrier, always, 64, {{{any, doubling_barrier}}}},
    {barrier, always, 256, {{{any, dissemination}}}},
    {barrier, always, 512, {{{any, binomial_up_and_down}}}},
    {barrier, always, 1024, {{{any, dissemination}}}},
    {barrier, always, 4096, {{{any, binomial_up_and_down}}}},
    {barrier, always, any, {{{any, dissemination}}}},

    {bcast, is_nonblocking, 5, {{{any, linear_down}}}},
    {bcast, is_nonblocking, any, {{{any, swapped_breadth_first_down}}}},
    {bcast, always, 4,
     {{{32, chain_down}, {256, linear_down}, {512, chain_down}, {128 * kib, linear_down},
       {256 * kib, chain_down}, {any, linear_down}}}},
    {bcast, always, 8,
     {{{64, binary_down}, {128, breadth_first_down}, {2 * kib, binary_down},
       {8 * kib, breadth_first_down}, {mib, linear_down}, {any, chain_down}}}},
    {bcast, always, 16,
     {{{8, four_nomial_down}, {64, binary_down}, {4 * kib, four_nomial_down},
       {16 * kib, binary_down}, {32 * kib, breadth_first_down}, {any, linear_down}}}},
    {bcast, always, 32,
     {{{4 * kib, four_nomial_down}, {mib, breadth_first_down}, {any, scatter_doubling_allgather}}}},
    {bcast, always, 64, {{{2 * kib, breadth_first_down}, {any, four_nomial_down}}}},
    {bcast, always, 128, {{{any, four_nomial_down}}}},
    {bcast, always, 256,
     {{{2, breadth_first_down}, {16 * kib, binary_down}, {32 * kib, linear_down},
       {64 * kib, binary_down}, {any, four_nomial_down}}}},
    // This binary tree is really split, and carries half of the buffer down each side.
    {bcast, always, 1024,
     {{{16 * kib, four_nomial_down}, {32 * kib, binary_down}, {any, four_nomial_down}}}},
    {bcast, always, 2048, {{{512 * kib, four_nomial_down}, {any, scatter_doubling_allgather}}}},
    {bcast, always, 4096, {{{256 * kib, four_nomial_down}, {any, scatter_doubling_allgather}}}},
    {bcast, always, any,
     {{{8 * kib, four_nomial_down}, {16 * kib, binary_down}, {256 * kib, four_nomial_down},
       {any, scatter_doubling_allgather}}}},

    {reduce, is_nonblocking | keeps_order, any, {{{any, binomial_up_via_first}}}},
    {reduce, is_nonblocking | few_elements, any, {{{any, swapped_binomial_up}}}},
    {reduce, is_nonblocking, 3, {{{any, swapped_binomial_up}}}},
    {reduce, is_nonblocking, any, {{{any, split_halving_gather}}}},
    {reduce, keeps_order, 8, {{{any, linear_up}}}},
    {reduce, keeps_order, 16,
     {{{kib, in_order_binary_up}, {8 * kib, linear_up}, {16 * kib, in_order_binary_up},
       {256 * kib, linear_up}, {any, in_order_binary_up}}}},
    {reduce, keeps_order, 128, {{{any, in_order_binary_up}}}},
    {reduce, keeps_order, 256,
     {{{512, in_order_binary_up}, {kib, linear_up}, {any, in_order_binary_up}}}},
    {reduce, keeps_order, any, {{{any, in_order_binary_up}}}},
    {reduce, always, 4,
     {{{16, linear_up}, {32, chain_up}, {256 * kib, linear_up}, {any, chain_up}}}},
    {reduce, always, 8,
     {{{4 * kib, binary_up}, {64 * kib, chain_up}, {256 * kib, binomial_up}, {512 * kib, linear_up},
       {mib, binomial_up}, {any, linear_up}}}},
    {reduce, always, 16, {{{8 * kib, binary_up}, {any, binomial_up}}}},
    {reduce, always, 32, {{{4 * kib, binary_up}, {any, binomial_up}}}},
    {reduce, always, 256, {{{any, binomial_up}}}},
    {reduce, always, 512,
     {{{8 * kib, binomial_up}, {16 * kib, in_order_binary_up}, {any, binomial_up}}}},
    {reduce, always, 2048, {{{any, binomial_up}}}},
    {reduce, always, 4096,
     {{{512, binomial_up}, {kib, in_order_binary_up}, {8 * kib, binomial_up},
       {16 * kib, in_order_binary_up}, {any, binomial_up}}}},
    {reduce, always, any,
     {{{16, binomial_up}, {32, in_order_binary_up}, {kib, binomial_up},
       {2 * kib, in_order_binary_up}, {8 * kib, binomial_up}, {16 * kib, in_order_binary_up},
       {any, binomial_up}}}},

    {allreduce, is_nonblocking | keeps_order, any, {{{any, binomial_up_breadth_first_down}}}},
    {allreduce, is_nonblocking | is_in_place, any, {{{any, binomial_up_breadth_first_down}}}},
    {allreduce, is_nonblocking, 4, {{{any, binomial_up_breadth_first_down}}}},
    {allreduce, is_nonblocking, any,
     {{{64 * kib, binomial_up_breadth_first_down}, {any, split_halving_doubling}}}},
    {allreduce, keeps_order, 4, {{{128 * kib, doubling_allreduce}, {any, linear_up_and_down}}}},
    {allreduce, keeps_order, 8, {{{any, doubling_allreduce}}}},
    {allreduce, keeps_order, 16, {{{mib, doubling_allreduce}, {any, reduce_then_bcast}}}},
    {allreduce, keeps_order, 128, {{{any, doubling_allreduce}}}},
    {allreduce, keeps_order, 256,
     {{{128 * kib, reduce_then_bcast}, {512 * kib, doubling_allreduce}, {any, reduce_then_bcast}}}},
    {allreduce, keeps_order, 512,
     {{{4 * kib, reduce_then_bcast}, {512 * kib, doubling_allreduce}, {any, reduce_then_bcast}}}},
    {allreduce, keeps_order, any, {{{2 * kib, reduce_then_bcast}, {any, doubling_allreduce}}}},
    {allreduce, always, 4,
     {{{4 * kib, doubling_allreduce}, {8 * kib, ring_allreduce}, {16 * kib, doubling_allreduce},
       {256 * kib, ring_allreduce}, {any, split_halving_doubling}}}},
    {allreduce, always, 16, {{{8 * kib, doubling_allreduce}, {any, split_halving_doubling}}}},
    {allreduce, always, 32, {{{4 * kib, doubling_allreduce}, {any, split_halving_doubling}}}},
    {allreduce, few_elements, 64, {{{128, doubling_allreduce}, {any, linear_up_and_down}}}},
    {allreduce, always, 64, {{{any, split_halving_doubling}}}},
    {allreduce, always, 128, {{{256 * kib, doubling_allreduce}, {any, split_halving_doubling}}}},
    {allreduce, always, 256,
     {{{128 * kib, reduce_then_bcast}, {256 * kib, doubling_allreduce}, {any, split_halving_doubling}}}},
    {allreduce, always, 512, {{{4 * kib, reduce_then_bcast}, {any, split_halving_doubling}}}},
    {allreduce, always, 4096,
     {{{2 * kib, reduce_then_bcast}, {16 * kib, doubling_allreduce}, {any, split_halving_doubling}}}},
    {allreduce, few_elements, any,
     {{{2 * kib, reduce_then_bcast}, {32 * kib, doubling_allreduce}, {any, linear_up_and_down}}}},
    {allreduce, always, any, {{{any, split_halving_doubling}}}},

    {scan, always, any, {{{any, chain_down}}}},
    {exscan, always, any, {{{any, chain_down}}}},

    {reduce_scatter, is_nonblocking, any, {{{any, binomial_up_linear_scatter}}}},
    {reduce_scatter, keeps_order, any, {{{any, reduce_then_scatterv}}}},
    {reduce_scatter, always, 4,
     {{{64 * kib, ring}, {128 * kib, butterfly}, {any, ring}}}, of_all_blocks},
    {reduce_scatter, always, 32,
     {{{256 * kib, recursive_halving}, {any, ring}}}, of_all_blocks},
    {reduce_scatter, always, 64,
     {{{64, reduce_then_scatterv}, {2 * kib, recursive_halving},
       {512 * kib, butterfly}, {any, ring}}}, of_all_blocks},
    {reduce_scatter, always, 128,
     {{{256, reduce_then_scatterv}, {512, recursive_halving}, {2 * kib, butterfly},
       {4 * kib, recursive_halving}, {any, butterfly}}}, of_all_blocks},
    {reduce_scatter, always, 256,
     {{{256, reduce_then_scatterv}, {512, recursive_halving},
       {any, butterfly}}}, of_all_blocks},
    {reduce_scatter, always, 512,
     {{{256, reduce_then_scatterv}, {kib, recursive_halving},
       {any, butterfly}}}, of_all_blocks},
    {reduce_scatter, always, 1024,
     {{{512, reduce_then_scatterv}, {2 * kib, recursive_halving},
       {8 * kib, butterfly}, {16 * kib, recursive_halving},
       {any, butterfly}}}, of_all_blocks},
    {reduce_scatter, always, 2048,
     {{{512, reduce_then_scatterv}, {4 * kib, recursive_halving},
       {16 * kib, butterfly}, {32 * kib, recursive_halving},
       {any, butterfly}}}, of_all_blocks},
    {reduce_scatter, always, 4096,
     {{{512, reduce_then_scatterv}, {4 * kib, recursive_halving},
       {any, butterfly}}}, of_all_blocks},
    {reduce_scatter, always, any,
     {{{kib, reduce_then_scatterv}, {8 * kib, recursive_halving},
       {any, butterfly}}}, of_all_blocks},

    {reduce_scatter_block, is_nonblocking, any, {{{any, binomial_up_linear_scatter}}}},
    {reduce_scatter_block, keeps_order, any, {{{any, reduce_then_scatter}}}},
    {reduce_scatter_block, always, 4,
     {{{8, butterfly}, {16, recursive_halving}, {128, butterfly},
       {256, recursive_halving}, {4 * kib, butterfly},
       {8 * kib, recursive_halving}, {128 * kib, butterfly},
       {any, reduce_then_scatter}}}},
    {reduce_scatter_block, always, 8,
     {{{8, recursive_halving}, {32, doubling_reduce_scatter}, {256, butterfly},
       {8 * kib, recursive_halving}, {16 * kib, butterfly},
       {mib, recursive_halving}, {any, reduce_then_scatter}}}},
    {reduce_scatter_block, always, 16,
     {{{4, reduce_then_scatter}, {32, recursive_halving}, {128, butterfly},
       {512 * kib, recursive_halving}, {4 * mib, reduce_then_scatter},
       {any, butterfly}}}},
    {reduce_scatter_block, always, 32,
     {{{32, reduce_then_scatter}, {512 * kib, recursive_halving},
       {2 * mib, reduce_then_scatter}, {4 * mib, recursive_halving},
       {any, butterfly}}}},
    {reduce_scatter_block, always, any,
     {{{4, recursive_halving}, {16, reduce_then_scatter}, {64 * kib, butterfly},
       {256 * kib, reduce_then_scatter}, {any, butterfly}}}},

    {allgather, is_nonblocking, any, {{{any, all_pairs}}}},
    {allgather, always, 32, {{{any, doubling_allgather}}}},
    {allgather, always, 64,
     {{{kib, doubling_allgather}, {64 * kib, neighbour_exchange}, {any, ring}}}},
    {allgather, always, 128,
     {{{512, doubling_allgather}, {64 * kib, neighbour_exchange}, {any, ring}}}},
    {allgather, always, 256,
     {{{512, doubling_allgather}, {128 * kib, neighbour_exchange}, {512 * kib, ring},
       {mib, neighbour_exchange}, {any, ring}}}},
    {allgather, always, 512,
     {{{32, doubling_allgather}, {128, bruck_allgather}, {kib, doubling_allgather},
       {128 * kib, neighbour_exchange}, {512 * kib, ring}, {mib, neighbour_exchange},
       {any, ring}}}},
    {allgather, always, 1024,
     {{{64, doubling_allgather}, {256, bruck_allgather}, {2 * kib, doubling_allgather},
       {any, neighbour_exchange}}}},
    {allgather, always, 2048,
     {{{4, doubling_allgather}, {8, bruck_allgather}, {16, doubling_allgather},
       {32, bruck_allgather}, {256, doubling_allgather}, {512, bruck_allgather},
       {4 * kib, doubling_allgather}, {any, neighbour_exchange}}}},
    {allgather, always, 4096,
     {{{32, bruck_allgather}, {128, doubling_allgather}, {512, bruck_allgather},
       {4 * kib, doubling_allgather}, {any, neighbour_exchange}}}},
    {allgather, always, any,
     {{{2, doubling_allgather}, {8, bruck_allgather}, {16, doubling_allgather},
       {512, bruck_allgather}, {4 * kib, doubling_allgather}, {any, neighbour_exchange}}}},

    {allgatherv, is_nonblocking, any, {{{any, all_pairs}}}},
    {allgatherv, always, 3, {{{any, ring}}}},
    {allgatherv, always, 8,
     {{{256, gatherv_then_bcast}, {4 * kib, neighbour_exchange}, {8 * kib, ring},
       {16 * kib, neighbour_exchange}, {256 * kib, bruck_allgather}, {any, neighbour_exchange}}}},
    {allgatherv, always, 16, {{{kib, gatherv_then_bcast}, {any, bruck_allgather}}}},
    {allgatherv, always, 32,
     {{{128, gatherv_then_bcast}, {256 * kib, bruck_allgather}, {any, ring}}}},
    {allgatherv, always, 64,
     {{{256, gatherv_then_bcast}, {8 * kib, bruck_allgather}, {any, ring}}}},
    {allgatherv, always, 128,
     {{{256, gatherv_then_bcast}, {4 * kib, bruck_allgather}, {any, ring}}}},
    {allgatherv, always, 256,
     {{{kib, bruck_allgather}, {64 * kib, neighbour_exchange}, {any, ring}}}},
    {allgatherv, always, 512, {{{kib, bruck_allgather}, {any, ring}}}},
    {allgatherv, always, 1024,
     {{{512, bruck_allgather}, {kib, gatherv_then_bcast}, {4 * kib, bruck_allgather},
       {mib, neighbour_exchange}, {any, ring}}}},
    {allgatherv, always, any, {{{4 * kib, bruck_allgather}, {any, neighbour_exchange}}}},

    {gather, is_nonblocking, any, {{{any, linear_up}}}},
    {gather, always, 4, {{{any, linear_up}}}},
    {gather, always, 8,
     {{{kib, binomial_gather}, {8 * kib, linear_up}, {32 * kib, binomial_gather},
       {any, linear_up}}}},
    {gather, always, 256, {{{any, binomial_gather}}}},
    {gather, always, 512,
     {{{2 * kib, binomial_gather}, {8 * kib, linear_up}, {any, binomial_gather}}}},
    {gather, always, any, {{{any, binomial_gather}}}},
    {gatherv, always, any, {{{any, linear_up}}}},

    {scatter, is_nonblocking, any, {{{any, linear_down}}}},
    {scatter, always, 4, {{{any, linear_down}}}},
    {scatter, always, 8,
     {{{2 * kib, binomial_scatter}, {4 * kib, linear_down}, {8 * kib, binomial_scatter},
       {any, linear_down}}}},
    {scatter, always, 32, {{{16 * kib, binomial_scatter}, {any, linear_down}}}},
    {scatter, always, 64,
     {{{512, binomial_scatter}, {8 * kib, linear_down}, {16 * kib, binomial_scatter},
       {any, linear_down}}}},
    {scatter, always, any, {{{512, binomial_scatter}, {any, linear_down}}}},
    {scatterv, always, any, {{{any, linear_down}}}},
};

/// The component "han" of Open MPI 5. Release 6's all-to-all and UCC's allgatherv are assumed.
constexpr Rule han[]{
    {alltoall, is_blocking | stays_in_blocks | even, any, {{{any, by_node}}}},
    {barrier, is_blocking | shares_nodes, any, {{{any, by_node}}}},
    {bcast, is_blocking | shares_nodes | even, any, {{{any, by_node}}}},
    {reduce, is_blocking | shares_nodes | even | commutes, any, {{{any, by_node}}}},
    {allreduce, is_blocking | shares_nodes | commutes, any, {{{any, by_node}}}},
    {allgather, is_blocking | shares_nodes | even, any, {{{any, by_node}}}},
    {allgatherv, stays_in_blocks, any, {{{any, by_node}}}},
    {gather, is_blocking | shares_nodes | even, any, {{{any, by_node}}}},
    {scatter, is_blocking | shares_nodes | even, any, {{{any, by_node}}}},
};

// clang-format on

}  // namespace

std::array<Table, 2> tables_of(CollectiveStyle style) {
  switch (style) {
    case CollectiveStyle::by_node: return {Table(), mpich};
    case CollectiveStyle::by_rank: return {Table(), open_mpi};
    case CollectiveStyle::by_even_nodes: return {han, open_mpi};
    case CollectiveStyle::by_block: break;
  }
  return {assumed_fast_paths, mpich};
}

}  // namespace toporank::collective_rules
