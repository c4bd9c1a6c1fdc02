/* Prints its rank as four ways of calling MPI give it: directly, through two plug-ins that prefer
 * their own libraries, and by dlsym() on MPI's library. It is also the source of the plug-ins. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int rank_in_plug_in(void) {
  int rank = -1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static int rank_in(void* plug_in) { return ((int (*)(void))dlsym(plug_in, "rank_in_plug_in"))(); }

int main(int argc, char** argv) {
  void* early = dlopen("./early.so", RTLD_NOW | RTLD_DEEPBIND);
  MPI_Init(&argc, &argv);
  void* late = dlopen("./late.so", RTLD_NOW | RTLD_DEEPBIND);
  int looked_up = -1;
  ((__typeof__(MPI_Comm_rank)*)dlsym(late, "MPI_Comm_rank"))(MPI_COMM_WORLD, &looked_up);
  dprintf(1, "%d %d %d %d\n", rank_in_plug_in(), rank_in(early), rank_in(late), looked_up);
  return MPI_Finalize();
}
