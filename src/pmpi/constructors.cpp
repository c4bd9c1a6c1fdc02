#include "pmpi/constructors.hpp"

#include "model/random.hpp"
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
constexpr const char* has_heard_enough = "enough";

/// One call of a constructor by the program.
struct Request {
  const char* name;
  MPI_Comm comm;
  ConstructorArgs& args;
  bool is_distributed;
  MPI_Info info;
  int reorder;
  MPI_Comm* result;
};

/// Finds out what a program that is not declared is missing.
void weigh(ConstructorCall& call, Agreement agreement, const char* declaration) {
  Options& options = agreement.options;
  if (options.mode == Mode::scramble || !reason_to_keep_order(call, agreement).empty()) return;
  if (agreement.any_says(has_heard_enough, true)) return;
  ++weighings;
  options.effort = Effort::fast;
  call.question = mix(call.question);
  const Decision decision = decide(call, agreement);
  if (decision.moved > 0) weighings = max_weighings;
  if (decision.moved == 0) {
    if (options.verbose > 1) announce(call, options, decision);
  } else if (call.channel.is_root()) {
    announce_missed_gain(options, call.name, decision, declaration);
  }
}

/// Returns whether it has set the result.
bool reorder(const Request& request, ConstructorCall& call, const Agreement& agreement) {
  std::optional<RankLayout> layout;
  if (!request.is_distributed && reason_to_keep_order(call, agreement).empty()) {
    // MPI_Cart_map has answered from this layout.
    call.channel.together(Phase::locate, [&] { layout = known_layout(request.comm); });
  }
  const Decision decision = decide(call, agreement, layout ? &*layout : nullptr);
  const bool moves = in_force(call, agreement.options, decision).moved > 0;
  if (moves) *request.result = construct(call, decision).release();
  // With no closing line to come, the user could not tell that the library was loaded at all.
  announce(call, agreement.options, decision,
           has_run() ? Standstill::silent : Standstill::told_once);
  return moves;
}

/// A program that is not declared gets `unchanged`, which is its own call. Otherwise, if no rank
/// moves, MPI gets reorder=0, since Open MPI's own reordering does not keep the role contract.
int create(const Request& request, const std::function<int()>& unchanged) {
  if (Inside::now()) return unchanged();
  const Inside inside;
  if (!can_have_topology(request.comm) || reaches_another_job(request.comm)) return unchanged();
  ConstructorCall call(request.name, request.comm, request.args, request.info,
                       request.reorder != 0 && request.result);
  try {
    const Agreement agreement = agree_on(call, has_reorder_library(), [&](const Options& options) {
      // Only the root speaks, so only its verbosity counts.
      const bool is_silent = call.channel.is_root() && options.verbose == 0;
      return Claim{has_heard_enough, weighings >= max_weighings || is_silent,
                   Claim::Difference::allowed};
    });
    const bool declared = request.is_distributed
                              ? agreement.declared
                              : agreement.options.constructors == Constructors::all;
    if (declared) {
      if (reorder(request, call, agreement)) return MPI_SUCCESS;
    } else if (agreement.disagreement.empty()) {
      weigh(call, agreement,
            request.is_distributed ? "set TOPORANK_GUARD=off, or link libtoporank_reorder.so"
                                   : "set TOPORANK_CONSTRUCTORS=all");
      return unchanged();
    }
  } catch (const MpiFailure& failure) {
    announce_failure(call, failure.what());
  }
  return request.args.construct(request.comm, false, request.result);
}

/// A Cartesian grid says nothing of the traffic, but a graph does.
int create_and_note(const Request& request, const std::function<int()>& unchanged) {
  const int status = create(request, unchanged);
  if (status == MPI_SUCCESS && !Inside::now()) traffic_counter::declare_graph(*request.result);
  return status;
}

/// Works out alone what the constructor decides together, which gives the same by design.
void predict(MPI_Comm comm, WholeTopology&& topology, int* new_rank) try {
  if (Inside::now()) return;
  const Inside inside;
  const Agreement agreement = read_options(MPI_INFO_NULL);
  const Mode mode = agreement.options.mode;
  const auto layout = known_layout(comm);
  if (!layout || (mode != Mode::reorder && mode != Mode::place && mode != Mode::scramble)) return;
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
