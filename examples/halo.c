/* Plain MPI. A halo exchange on a periodic 2-D grid of ranks, run without and with reordering. It
 * adopts its new rank, and so the two runs must agree bit for bit. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { faces = 4, face_length = 256, steps = 20 };

/* Returns the final value of every role, on rank 0. */
static double* relax(int reorder, int rank, int size) {
  int dims[2] = {0, 0};
  MPI_Dims_create(size, 2, dims);
  const int row = rank / dims[1];
  const int column = rank % dims[1];
  const int neighbours[faces] = {
      (row + dims[0] - 1) % dims[0] * dims[1] + column, (row + 1) % dims[0] * dims[1] + column,
      row * dims[1] + (column + dims[1] - 1) % dims[1], row * dims[1] + (column + 1) % dims[1]};
  const int bytes = face_length * sizeof(double);
  const int weights[faces] = {bytes, bytes, bytes, bytes};
  MPI_Comm graph;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, faces, neighbours, weights, faces, neighbours,
                                 weights, MPI_INFO_NULL, reorder, &graph);

  int role = 0;
  MPI_Comm_rank(graph, &role);
  double field[face_length];
  double halo[faces][face_length];
  for (int i = 0; i < face_length; ++i)
    field[i] = role * role + i; /* The role's data, not the process's. */
  for (int step = 0; step < steps; ++step) {
    MPI_Neighbor_allgather(field, face_length, MPI_DOUBLE, halo, face_length, MPI_DOUBLE, graph);
    for (int i = 0; i < face_length; ++i) {
      field[i] = 0.8 * field[i] + 0.05 * (halo[0][i] + halo[1][i] + halo[2][i] + halo[3][i]);
    }
  }
  double* result = calloc(size, sizeof *result);
  MPI_Gather(&field[face_length - 1], 1, MPI_DOUBLE, result, 1, MPI_DOUBLE, 0, graph);
  MPI_Comm_free(&graph);
  return result;
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  double* plain = relax(0, rank, size);
  double* reordered = relax(1, rank, size);
  int differing = 0;
  for (int role = 0; role < size; ++role) differing += plain[role] != reordered[role];
  if (rank == 0) printf("%d of %d roles differ from the unreordered run\n", differing, size);
  free(plain);
  free(reordered);
  MPI_Finalize();
  return differing != 0;
}
