/* Prints each rank's host, the first rank and the size of its shared-memory group, and its CPUs. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  int rank = 0;
  int first = 0;
  int sharing = 0;
  MPI_Comm node;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &sharing);
  MPI_Allreduce(&rank, &first, 1, MPI_INT, MPI_MIN, node);

  char own_name[256] = "";
  gethostname(own_name, sizeof own_name - 1);
  const char* variables[] = {"PRETEND_HOST", "MPIR_CVAR_CH3_INTERFACE_HOSTNAME", "PMI_HOSTNAME",
                             "SLURMD_NODENAME"};
  const char* host = NULL;
  for (int i = 0; !host && i < 4; ++i) host = getenv(variables[i]);
  cpu_set_t mask;
  unsigned cpus = 0;
  sched_getaffinity(0, sizeof mask, &mask);
  for (int cpu = 0; cpu < 8; ++cpu) cpus |= CPU_ISSET(cpu, &mask) ? 1U << cpu : 0;
  dprintf(1, "%d %s %d %d %u\n", rank, host ? host : own_name, first, sharing, cpus);
  MPI_Finalize();
  return 0;
}
