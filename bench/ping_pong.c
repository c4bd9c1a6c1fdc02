/* Shared-memory latency through the preloaded wrappers, over that of the MPI library's own
 * functions. Short batches of the two alternate in one run, so that both meet the same noise. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { batches = 2001, round_trips = 200 };

typedef struct {
  __typeof__(MPI_Send)* send;
  __typeof__(MPI_Recv)* receive;
} Calls;

static double one_way_seconds(Calls calls, int rank) {
  double message = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int i = 0; i < round_trips; ++i) {
    if (rank == 0) calls.send(&message, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    calls.receive(&message, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) calls.send(&message, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  }
  return (MPI_Wtime() - start) / (2 * round_trips);
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double median(double* samples) {
  qsort(samples, batches, sizeof *samples, ascending);
  return samples[batches / 2];
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Dl_info library;
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Wtick"), &library);
  void* mpi = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  const Calls bare = {dlsym(mpi, "PMPI_Send"), dlsym(mpi, "PMPI_Recv")};
  const Calls wrapped = {MPI_Send, MPI_Recv};

  static double plain[batches];
  static double ratios[batches];
  for (int i = 0; i < batches; ++i) {
    const double first = one_way_seconds(i % 2 ? bare : wrapped, rank);
    const double second = one_way_seconds(i % 2 ? wrapped : bare, rank);
    plain[i] = i % 2 ? first : second;
    ratios[i] = (i % 2 ? second : first) / plain[i];
  }
  if (rank == 0) printf("nanoseconds %.1f\nratio %.4f\n", 1e9 * median(plain), median(ratios));
  MPI_Finalize();
  return 0;
}
