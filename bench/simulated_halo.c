/* One halo exchange on any graph, for SimGrid: simulated_halo FILE. The file is an array of ints:
 * where each rank's arcs start, the end of the last, and then each arc's peer and bytes. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef SMPI_SHARED_MALLOC
#define SMPI_SHARED_MALLOC malloc
#endif

enum { largest_message = 1 << 23, highest_degree = 2048 };

static void read_ints(FILE* file, long first, int count, int* values) {
  if (!file || fseek(file, first * (long)sizeof(int), SEEK_SET) != 0 ||
      fread(values, sizeof(int), count, file) != (size_t)count) {
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int range[2] = {0, 0};
  int arcs[highest_degree][2];
  FILE* file = fopen(argv[1], "rb");
  read_ints(file, rank, 2, range);
  const int degree = range[1] - range[0];
  if (degree > highest_degree) MPI_Abort(MPI_COMM_WORLD, 1);
  read_ints(file, size + 1 + 2L * range[0], 2 * degree, &arcs[0][0]);
  fclose(file);

  /* Simulated time is still zero on all ranks, so no barrier is needed. */
  char* buffer = SMPI_SHARED_MALLOC(largest_message);
  MPI_Request requests[2 * highest_degree];
  for (int i = 0; i < degree; ++i) {
    MPI_Irecv(buffer, arcs[i][1], MPI_BYTE, arcs[i][0], 0, MPI_COMM_WORLD, &requests[2 * i]);
    MPI_Isend(buffer, arcs[i][1], MPI_BYTE, arcs[i][0], 0, MPI_COMM_WORLD, &requests[2 * i + 1]);
  }
  for (int i = 0; i < 2 * degree; ++i) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  printf("finished %.9f\n", MPI_Wtime());
  MPI_Finalize();
  return 0;
}
