/* Plain MPI, as most programs are: it declares no topology. Each rank of a 2-D grid exchanges a
 * boundary with its neighbours, step after step. */
#include <mpi.h>
#include <stdio.h>

enum { boundary = 8192, steps = 50 };

static double field[boundary];
static double halo[4][boundary];

static void exchange(const int* neighbours) {
  MPI_Request requests[8];
  MPI_Status statuses[8];
  for (int i = 0; i < 4; ++i) {
    MPI_Irecv(halo[i], boundary, MPI_DOUBLE, neighbours[i], 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Isend(field, boundary, MPI_DOUBLE, neighbours[i], 0, MPI_COMM_WORLD, &requests[4 + i]);
  }
  MPI_Waitall(8, requests, statuses);
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  int dims[2] = {0, 0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Dims_create(size, 2, dims);
  const int width = dims[1];
  const int neighbours[4] = {rank >= width ? rank - width : MPI_PROC_NULL,
                             rank + width < size ? rank + width : MPI_PROC_NULL,
                             rank % width > 0 ? rank - 1 : MPI_PROC_NULL,
                             (rank + 1) % width > 0 ? rank + 1 : MPI_PROC_NULL};

  for (int i = 0; i < boundary; ++i) field[i] = rank * rank + i;
  const double start = MPI_Wtime();
  for (int step = 0; step < steps; ++step) {
    exchange(neighbours);
    for (int i = 0; i < boundary; ++i)
      field[i] = 0.8 * field[i] + 0.05 * (halo[0][i] + halo[1][i] + halo[2][i] + halo[3][i]);
  }
  double highest = 0;
  MPI_Reduce(&field[0], &highest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("result %.10f after %.2f s\n", highest, MPI_Wtime() - start);
  MPI_Finalize();
  return 0;
}
