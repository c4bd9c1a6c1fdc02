#include <toporank/toporank.h>

#include "api/entry.hpp"
#include "runtime/dist_graph.hpp"
#include "runtime/reorder.hpp"

namespace toporank {
namespace {

/// The library takes every call, and returns a failure as its status.
int reorder_and(const char* name, MPI_Comm comm, ConstructorArgs& args, MPI_Info info, bool reorder,
                const void* result, const std::function<void(ConstructorCall&, Report)>& finish) {
  return as_status([&] {
    require_intracommunicator(comm);
    ConstructorCall call(name, comm, args, info, reorder);
    run_constructor(call, {.is_declared = true,
                           .check = [&] { require(result, "the result's pointer is null"); },
                           .finish = [&](const Report& report) { finish(call, report); }});
  });
}

}  // namespace

int create_communicator(const char* name, MPI_Comm comm, ConstructorArgs& args, MPI_Info info,
                        bool reorder, MPI_Comm* result) {
  if (result) *result = MPI_COMM_NULL;
  return reorder_and(name, comm, args, info, reorder, result,
                     [&](ConstructorCall& call, Report report) {
                       *result = construct(call, report, [&](MPI_Comm made) {
                                   report.phase_seconds = call.phase_seconds();
                                   attach_report(made, report);
                                 }).release();
                     });
}

}  // namespace toporank

using namespace toporank;

int toporank_dist_graph_create_adjacent(MPI_Comm comm, int indegree, const int sources[],
                                        const int* sourceweights, int outdegree,
                                        const int destinations[], const int* destweights,
                                        MPI_Info info, int reorder, MPI_Comm* graph_comm) {
  AdjacentGraph graph({indegree, sources, sourceweights}, {outdegree, destinations, destweights},
                      info);
  return create_communicator(__func__, comm, graph, info, reorder != 0, graph_comm);
}

int toporank_dist_graph_create(MPI_Comm comm, int n, const int sources[], const int degrees[],
                               const int destinations[], const int* weights, MPI_Info info,
                               int reorder, MPI_Comm* graph_comm) {
  GeneralGraph graph(n, sources, degrees, destinations, weights, info);
  return create_communicator(__func__, comm, graph, info, reorder != 0, graph_comm);
}

int toporank_compute_rank(MPI_Comm comm, int outdegree, const int destinations[],
                          const int* weights, MPI_Info info, int* new_rank) {
  AdjacentGraph graph({}, {outdegree, destinations, weights}, info);
  return reorder_and(__func__, comm, graph, info, true, new_rank,
                     [&](const ConstructorCall& call, const Report& report) {
                       *new_rank = report.new_rank[call.channel.rank()];
                     });
}
