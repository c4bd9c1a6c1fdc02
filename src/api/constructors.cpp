#include <toporank/toporank.h>

#include "api/entry.hpp"
#include "runtime/dist_graph.hpp"
#include "runtime/reorder.hpp"

namespace toporank {
namespace {

/// Takes a call as far as its decision and then runs `finish`. The root tells of a failure as well.
int decide_and(const char* call, MPI_Comm comm, Topology& topology, MPI_Info info, bool reorder,
               const void* result, const std::function<void(Reordering&)>& finish) {
  return as_status([&] {
    require_intracommunicator(comm);
    Reordering reordering(call, comm, topology, true);
    try {
      reordering.channel().together(Phase::agree,
                                    [&] { require(result, "the result's pointer is null"); });
      if (reordering.agree(info, reorder)) reordering.decide();
      finish(reordering);
    } catch (const MpiFailure& failure) {
      reordering.abandon(failure.what());
      throw;
    }
  });
}

}  // namespace

int create_communicator(const char* call, MPI_Comm comm, Topology& topology, MPI_Info info,
                        bool reorder, MPI_Comm* result) {
  if (result) *result = MPI_COMM_NULL;
  return decide_and(call, comm, topology, info, reorder, result, [&](Reordering& reordering) {
    OwnedComm made = reordering.construct();
    reordering.conclude();
    reordering.channel().together(Phase::construct, [&] {
      if (made.get() != MPI_COMM_NULL) attach_report(made.get(), reordering.report());
    });
    *result = made.release();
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
  return decide_and(__func__, comm, graph, info, true, new_rank, [&](Reordering& reordering) {
    reordering.conclude();
    *new_rank = reordering.report().new_rank[reordering.channel().rank()];
  });
}
