/* A PMPI profiler as tools are written: it counts calls, and asks for the rank for its own ends. */
#include <mpi.h>
#include <stdio.h>

static int constructors;
static int collectives;
static int rank_queries;

#pragma GCC visibility push(default)

int MPI_Dist_graph_create_adjacent(MPI_Comm comm_old, int indegree, const int sources[],
                                   const int sourceweights[], int outdegree,
                                   const int destinations[], const int destweights[], MPI_Info info,
                                   int reorder, MPI_Comm* comm_dist_graph) {
  constructors += reorder ? 1 : 100;
  return PMPI_Dist_graph_create_adjacent(comm_old, indegree, sources, sourceweights, outdegree,
                                         destinations, destweights, info, reorder, comm_dist_graph);
}

int MPI_Neighbor_alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                          int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  ++collectives;
  return PMPI_Neighbor_alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

int MPI_Comm_rank(MPI_Comm comm, int* rank) {
  ++rank_queries;
  return PMPI_Comm_rank(comm, rank);
}

int MPI_Finalize(void) {
  fprintf(stderr, "profiler saw %d %d %d\n", constructors, collectives, rank_queries);
  return PMPI_Finalize();
}
