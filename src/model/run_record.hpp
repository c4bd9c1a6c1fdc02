#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "model/binding.hpp"
#include "model/graph.hpp"

namespace toporank {

/// What the program has sent from one rank to another.
struct Flow {
  Vertex from;
  Vertex to;
  Weight bytes;
  Weight messages;

  void serialize(auto& archive) { archive(from, to, bytes, messages); }
};

enum class Collective {
  barrier,
  bcast,
  reduce,
  allreduce,
  scan,
  exscan,
  reduce_scatter,
  reduce_scatter_block,
  allgather,
  allgatherv,
  gather,
  gatherv,
  scatter,
  scatterv,
  alltoall,
  alltoallv,
  neighbour
};
inline constexpr std::array collective_names{
    "barrier",   "bcast",      "reduce",         "allreduce",
    "scan",      "exscan",     "reduce_scatter", "reduce_scatter_block",
    "allgather", "allgatherv", "gather",         "gatherv",
    "scatter",   "scatterv",   "alltoall",       "alltoallv",
    "neighbour"};

/// What MPI chooses a collective's algorithm by, besides its kind and size. These are bits.
enum CallTrait : unsigned {
  nonblocking = 1,     ///< Or persistent.
  on_world = 2,        ///< On MPI_COMM_WORLD itself, and not on a duplicate.
  noncommutative = 4,  ///< A reduction whose operands must stay in order.
  in_place = 8,        ///< An allreduce with MPI_IN_PLACE.
};
inline constexpr std::array call_trait_names{"nonblocking", "world", "noncommutative", "in-place"};

/// Calls of one collective that have one root, the same traits and about one size.
struct Calls {
  Collective kind;
  int root;  ///< In the group; 0 if the collective has none.
  Weight count;
  /// Over all calls: of the buffer, or of the mean block where each rank has its own.
  Weight bytes;
  unsigned traits = 0;

  bool has(CallTrait trait) const { return (traits & trait) != 0; }
  void serialize(auto& archive) { archive(kind, root, count, bytes, traits); }
};

/// The collectives of all communicators that have the same ranks in the same order.
struct GroupCalls {
  std::vector<int> members;  ///< Ranks of MPI_COMM_WORLD.
  std::vector<Calls> calls;

  void serialize(auto& archive) { archive(members, calls); }
};

/// What one rank has measured of itself. A new member is stored once `for_each_column()` in
/// runs/run_file.cpp has it.
struct RankTime {
  int rank;
  double wall_seconds;  ///< From the end of MPI_Init to the start of MPI_Finalize.
  double mpi_seconds;   ///< Of those, in calls that communicate or wait.
  int cpus;             ///< That its threads may run on.

  void serialize(auto& archive) { archive(rank, wall_seconds, mpi_seconds, cpus); }
};

/// How an MPI's collectives take account of nodes.
enum class CollectiveStyle {
  by_node,        ///< MPICH 4.0 to 4.2 send most reductions and broadcasts once for each node.
  by_rank,        ///< Open MPI 3 and 4 ignore the nodes.
  by_even_nodes,  ///< Later ones mostly go by node if a group has equally many ranks on each.
  by_block,       ///< Any other MPI is taken to have more fast paths, for consecutive ranks.
};
inline constexpr std::array collective_style_names{"by-node", "by-rank", "by-even-nodes",
                                                   "by-block"};

/// What the node of one rank is called.
struct HostOfRank {
  int rank;
  NodeIdentity node;  ///< Only its names.

  void serialize(auto& archive) { archive(rank, node); }
};

/// How a run was started, which is known in MPI_Init.
struct RunHeader {
  int ranks = 0;
  CollectiveStyle style = CollectiveStyle::by_node;
  std::int64_t started = 0;  ///< In seconds since 1970.
  std::string command{};
  std::vector<int> nodes{};         ///< Of each rank, as the program saw it.
  std::vector<int> launch_nodes{};  ///< Of each rank, had none moved.
  int moved = 0;
  std::string trial{};              ///< Set if `toporank tune` has started the run.
  std::uint64_t placement_key = 0;  ///< Under which a placement for this allocation is cached.
  bool is_tuned = false;            ///< It ran in the order that `toporank tune` has chosen.
};

/// What some ranks of a run have counted, or all.
struct RunCounts {
  std::vector<Flow> flows{};
  std::vector<GroupCalls> groups{};
  std::vector<RankTime> times{};
  std::vector<HostOfRank> hosts{};  ///< One for each node.
  bool asked_for_nodes = false;     ///< The program has called MPI_Comm_split_type.

  void add(RunCounts more);
  void serialize(auto& archive) { archive(flows, groups, times, hosts, asked_for_nodes); }
};

/// What one run of a job did, whether it was recorded, learnt or killed.
struct RunRecord {
  RunHeader header;
  RunCounts counts{};
  bool is_partial = false;   ///< The job had not reached MPI_Finalize.
  bool is_declared = false;  ///< The job sent nothing, so the flows are its graphs' weights.

  /// A stored run has these apart from its nodes only if ranks have moved.
  const std::vector<int>& launch_nodes() const {
    return header.moved > 0 ? header.launch_nodes : header.nodes;
  }

  /// Where the launcher put the ranks: their nodes, and no CPUs. The run must have its nodes.
  RankLayout launch_layout() const;

  bool is_empty() const { return counts.flows.empty() && counts.groups.empty(); }
  double wall_seconds() const;

  /// The ranks' mean time in MPI. One that has finished early counts as waiting for the rest.
  double mean_mpi_seconds() const;

  /// That of the rank that computes longest. No placement can save more.
  double least_mpi_seconds() const;
};

/// At most about `most` of the flows, in which every cut is expected to weigh the same. Heavy flows
/// are kept as they are, and light ones are sampled.
std::vector<Flow> thinned(std::vector<Flow> flows, size_t most, std::uint64_t seed);

}  // namespace toporank
