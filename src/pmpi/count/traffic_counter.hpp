#pragma once

#include <mpi.h>

#include <tuple>
#include <vector>

#include "model/run_record.hpp"

/// Counts the traffic between this process and each rank of the world, as the program sees it.
namespace toporank::traffic_counter {

/// This process's share of the run.
struct Share {
  RunCounts counts;  ///< What it has sent or fetched, and its heaviest groups first.
  std::vector<Flow> declared;
};

/// One process of each node `names_node`.
void start(MPI_Comm world, CollectiveStyle style, bool names_node);

/// The monitor's thread may ask: it makes no MPI call. Throws if counts were lost for lack of
/// memory.
Share share_so_far();

void stop();

/// Notes the edges of a new graph communicator, which stand in if the job sends nothing. A
/// Cartesian grid says nothing of the traffic.
void declare_graph(MPI_Comm graph);

int create_graph(auto next, auto... arguments) {
  const int status = next(arguments...);
  if (status == MPI_SUCCESS)
    declare_graph(*std::get<sizeof...(arguments) - 1>(std::tuple(arguments...)));
  return status;
}

int control(int (*next)(int), int level);
int split_by_type(decltype(&PMPI_Comm_split_type) next, MPI_Comm comm, int type, int key,
                  MPI_Info info, MPI_Comm* result);
int start_one(int (*next)(MPI_Request*), MPI_Request* request);
int start_all(int (*next)(int, MPI_Request*), int count, MPI_Request* requests);
int free_request(int (*next)(MPI_Request*), MPI_Request* request);
int free_type(int (*next)(MPI_Datatype*), MPI_Datatype* type);
int free_op(int (*next)(MPI_Op*), MPI_Op* op);

}  // namespace toporank::traffic_counter
