#pragma once

#include <mpi.h>

/// MPI's four topology constructors, and the two calls that predict them. `next` is MPI's own.
namespace toporank {

/// The run will end with a line of its own, so a call that moves no rank need not say so.
void expect_closing_line();

/// Collective, for MPI_Init. MPI_Cart_map is a local call, and must agree with MPI_Cart_create.
void locate_world_for_maps();

int create_adjacent(decltype(&PMPI_Dist_graph_create_adjacent) next, MPI_Comm comm, int indegree,
                    const int* sources, const int* source_weights, int outdegree,
                    const int* destinations, const int* destination_weights, MPI_Info info,
                    int reorder, MPI_Comm* result);

int create_general(decltype(&PMPI_Dist_graph_create) next, MPI_Comm comm, int count,
                   const int* sources, const int* degrees, const int* destinations,
                   const int* weights, MPI_Info info, int reorder, MPI_Comm* result);

int create_cartesian(decltype(&PMPI_Cart_create) next, MPI_Comm comm, int dimensions,
                     const int* sides, const int* periods, int reorder, MPI_Comm* result);

int create_graph(decltype(&PMPI_Graph_create) next, MPI_Comm comm, int vertices, const int* index,
                 const int* edges, int reorder, MPI_Comm* result);

int map_cartesian(decltype(&PMPI_Cart_map) next, MPI_Comm comm, int dimensions, const int* sides,
                  const int* periods, int* new_rank);

int map_graph(decltype(&PMPI_Graph_map) next, MPI_Comm comm, int vertices, const int* index,
              const int* edges, int* new_rank);

}  // namespace toporank
