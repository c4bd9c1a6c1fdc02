/* Shared-memory latency through the preloaded wrappers, over that of the MPI library's own
 * functions. Short batches of the two alternate in one run, so that both meet the same noise.
 * Rank 0 plays with the rank that the argument names, which must share its node. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { batches = 2001, round_trips = 200 };

typedef struct {
  __typeof__(MPI_Send)* send;
  __typeof__(MPI_Recv)* receive;
  int partner;
} Calls;

static double one_way_seconds(Calls calls, int serves) {
  double message = 0;
  double start = 0;
  for (int i = -1; i < round_trips; ++i) {
    if (i == 0) start = MPI_Wtime();
    if (serves) calls.send(&message, 1, MPI_DOUBLE, calls.partner, 0, MPI_COMM_WORLD);
    calls.receive(&message, 1, MPI_DOUBLE, calls.partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!serves) calls.send(&message, 1, MPI_DOUBLE, calls.partner, 0, MPI_COMM_WORLD);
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

static void bind_to_allowed_cpu(int index) {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &cpus) && index-- != 0) CPU_CLR(cpu, &cpus);
  }
  sched_setaffinity(0, sizeof cpus, &cpus);
}

/* Before MPI_Init, which in a placed job has these names lead to the wrappers too. */
static Calls library_calls(void) {
  Dl_info library;
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Wtick"), &library);
  void* mpi = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return (Calls){dlsym(mpi, "PMPI_Send"), dlsym(mpi, "PMPI_Recv"), 0};
}

static void play(Calls bare, int serves, int partner) {
  /* Underneath the wrappers the world is in launch order, where the two are ranks 0 and 1. */
  bare.partner = serves;
  const Calls wrapped = {MPI_Send, MPI_Recv, partner};
  bind_to_allowed_cpu(serves);

  static double plain[batches];
  static double ratios[batches];
  for (int i = 0; i < batches; ++i) {
    const double first = one_way_seconds(i % 2 ? bare : wrapped, serves);
    const double second = one_way_seconds(i % 2 ? wrapped : bare, serves);
    plain[i] = i % 2 ? first : second;
    ratios[i] = (i % 2 ? second : first) / plain[i];
  }
  if (serves) printf("nanoseconds %.1f\nratio %.4f\n", 1e9 * median(plain), median(ratios));
}

int main(int argc, char** argv) {
  int rank = 0;
  const Calls bare = library_calls();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int second = atoi(argv[1]);
  if (rank == 0 || rank == second) play(bare, rank == 0, second - rank);

  /* Other ranks sleep, and leave the cores to the players. */
  MPI_Request request;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; !done; usleep(50000)) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
