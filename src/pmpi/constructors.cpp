#include "pmpi/constructors.hpp"

#include "pmpi/inside.hpp"
#include "pmpi/lifecycle.hpp"
#include "pmpi/record/traffic_counter.hpp"
#include "pmpi/world/loaded_code.hpp"
#include "runtime/announce.hpp"
#include "runtime/dist_graph.hpp"
#include "runtime/reorder.hpp"
#include "runtime/whole_topology.hpp"

namespace toporank {
namespace {

/// A program that is not declared is weighed only so often, and told at most once.
constexpr int max_weighings = 3;
std::atomic<int> weighings{0};

/// One call of a constructor by the program.
struct ConstructorCall {
  const char* name;
  MPI_Comm comm;
  Topology& topology;
  bool is_distributed;
  MPI_Info info;
  int reorder;
  MPI_Comm* result;
};

/// Finds out what a program that is not declared is missing.
void weigh(const ConstructorCall& call, Reordering& reordering) {
  Options& options = reordering.options();
  if (options.mode == Mode::scramble || reordering.channel().any(weighings >= max_weighings))
    return;
  if (!reordering.channel().any(options.verbose > 0)) return;
  ++weighings;
  options.effort = Effort::fast;
  reordering.decide();
  if (reordering.report().moved > 0) weighings = max_weighings;
  if (!reordering.channel().is_root()) return;
  if (reordering.report().moved > 0) {
    announce_missed_gain(options, call.name, reordering.report(),
                         call.is_distributed
                             ? "set TOPORANK_GUARD=off, or link libtoporank_reorder.so"
                             : "set TOPORANK_CONSTRUCTORS=all");
  } else if (options.verbose > 1) {
    announce_decision(options, call.name, reordering.report());
  }
}

/// Returns whether it has set the call's result.
bool reorder(const ConstructorCall& call, Reordering& reordering) {
  std::optional<RankLayout> layout;
  if (!call.is_distributed) {
    // MPI_Cart_map has answered from this layout.
    reordering.channel().together(Phase::locate, [&] { layout = known_layout(call.comm); });
  }
  reordering.decide(layout ? &*layout : nullptr);
  const bool moves = reordering.moves_ranks();
  if (moves) *call.result = reordering.construct().release();
  reordering.conclude();
  return moves;
}

/// A program that is not declared gets `unchanged`, which is its own call. Otherwise, if no rank
/// moves, MPI gets reorder=0, since Open MPI's own reordering does not keep the role contract.
int construct(const ConstructorCall& call, const std::function<int()>& unchanged) {
  if (!can_have_topology(call.comm) || reaches_another_job(call.comm)) return unchanged();
  Reordering reordering(call.name, call.comm, call.topology, has_reorder_library());
  try {
    const bool could_reorder = reordering.agree(call.info, call.reorder != 0 && call.result);
    const bool declared = call.is_distributed
                              ? reordering.agreement().declared
                              : reordering.options().constructors == Constructors::all;
    if (declared) {
      if (could_reorder && reorder(call, reordering)) return MPI_SUCCESS;
    } else if (reordering.agreement().disagreement.empty()) {
      if (could_reorder) weigh(call, reordering);
      return unchanged();
    }
  } catch (const MpiFailure& failure) {
    reordering.abandon(failure.what());
  }
  return call.topology.construct(call.comm, false, call.result);
}

int create(const ConstructorCall& call, const std::function<int()>& unchanged) {
  if (Inside::now()) return unchanged();
  const Inside inside;
  return construct(call, unchanged);
}

/// A Cartesian grid says nothing of the traffic, but a graph does.
int create_and_note(const ConstructorCall& call, const std::function<int()>& unchanged) {
  const int status = create(call, unchanged);
  if (status == MPI_SUCCESS && !Inside::now()) traffic_counter::declare_graph(*call.result);
  return status;
}

/// Works out alone what the constructor decides together, which gives the same by design.
void predict(MPI_Comm comm, WholeTopology&& topology, int* new_rank) try {
  if (Inside::now()) return;
  const Inside inside;
  Agreement agreement;
  read_options(MPI_INFO_NULL, agreement);
  const Mode mode = agreement.options.mode;
  const auto layout = known_layout(comm);
  if (!layout || (mode != Mode::reorder && mode != Mode::scramble)) return;
  const Channel channel(comm);
  topology.examine(channel.size());
  if (channel.rank() >= topology.member_count(channel.size())) return;
  ThreadWorkers alone;
  *new_rank =
      plan_ranks(topology.traffic(), *layout, agreement.options, alone).new_rank[channel.rank()];
} catch (const std::exception&) {
  // The constructor fails alike, says why, and keeps the order that MPI has just given.
}

}  // namespace

int create_adjacent(decltype(&PMPI_Dist_graph_create_adjacent) next, MPI_Comm comm, int indegree,
                    const int* sources, const int* source_weights, int outdegree,
                    const int* destinations, const int* destination_weights, MPI_Info info,
                    int reorder, MPI_Comm* result) {
  AdjacentGraph graph({indegree, sources, source_weights},
                      {outdegree, destinations, destination_weights}, info);
  return create_and_note(
      {"MPI_Dist_graph_create_adjacent", comm, graph, true, info, reorder, result}, [&] {
        return next(comm, indegree, sources, source_weights, outdegree, destinations,
                    destination_weights, info, reorder, result);
      });
}

int create_general(decltype(&PMPI_Dist_graph_create) next, MPI_Comm comm, int count,
                   const int* sources, const int* degrees, const int* destinations,
                   const int* weights, MPI_Info info, int reorder, MPI_Comm* result) {
  GeneralGraph graph(count, sources, degrees, destinations, weights, info);
  return create_and_note({"MPI_Dist_graph_create", comm, graph, true, info, reorder, result}, [&] {
    return next(comm, count, sources, degrees, destinations, weights, info, reorder, result);
  });
}

int create_cartesian(decltype(&PMPI_Cart_create) next, MPI_Comm comm, int dimensions,
                     const int* sides, const int* periods, int reorder, MPI_Comm* result) {
  CartesianTopology grid(dimensions, sides, periods);
  return create({"MPI_Cart_create", comm, grid, false, MPI_INFO_NULL, reorder, result},
                [&] { return next(comm, dimensions, sides, periods, reorder, result); });
}

int create_graph(decltype(&PMPI_Graph_create) next, MPI_Comm comm, int vertices, const int* index,
                 const int* edges, int reorder, MPI_Comm* result) {
  GraphTopology graph(vertices, index, edges);
  return create_and_note({"MPI_Graph_create", comm, graph, false, MPI_INFO_NULL, reorder, result},
                         [&] { return next(comm, vertices, index, edges, reorder, result); });
}

int map_cartesian(decltype(&PMPI_Cart_map) next, MPI_Comm comm, int dimensions, const int* sides,
                  const int* periods, int* new_rank) {
  const int status = next(comm, dimensions, sides, periods, new_rank);
  if (status == MPI_SUCCESS) predict(comm, CartesianTopology(dimensions, sides, periods), new_rank);
  return status;
}

int map_graph(decltype(&PMPI_Graph_map) next, MPI_Comm comm, int vertices, const int* index,
              const int* edges, int* new_rank) {
  const int status = next(comm, vertices, index, edges, new_rank);
  if (status == MPI_SUCCESS) predict(comm, GraphTopology(vertices, index, edges), new_rank);
  return status;
}

}  // namespace toporank
