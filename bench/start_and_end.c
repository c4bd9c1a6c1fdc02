/* Times MPI_Init and MPI_Finalize on rank 0, around a little irregular traffic. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  static char out[50000];
  static char in[sizeof out];
  int rank = 0;
  int size = 0;
  const double began = now();
  MPI_Init(&argc, &argv);
  MPI_Barrier(MPI_COMM_WORLD);
  const double started = now();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int step = size / 2; step > 0; step /= 3) {
    MPI_Sendrecv(out, (int)sizeof out / (1 + (rank + step) % 7), MPI_CHAR, (rank + step) % size, 0,
                 in, sizeof in, MPI_CHAR, (rank + size - step) % size, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  const double ending = now();
  MPI_Finalize();
  if (rank == 0) printf("init %f\nfinalize %f\n", started - began, now() - ending);
  return 0;
}
