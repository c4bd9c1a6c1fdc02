/* Calls one collective many times. usage: collectives KIND BYTES CALLS [GROUPS]
 * BYTES is of the buffer or of a block. With GROUPS, rank r works in group r % GROUPS. */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { max_ranks = 64 };

static void call(const char* kind, int bytes, char* out, char* in, MPI_Comm comm) {
  int counts[max_ranks];
  int starts[max_ranks];
  for (int i = 0; i < max_ranks; ++i) counts[i] = bytes, starts[i] = i * bytes;
  MPI_Datatype type = MPI_UNSIGNED_CHAR;
  const int root = 1;
#define IF(name) if (strcmp(kind, #name) == 0)
  IF(barrier) MPI_Barrier(comm);
  IF(bcast) MPI_Bcast(out, bytes, type, root, comm);
  IF(reduce) MPI_Reduce(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, 0, comm);
  IF(allreduce) MPI_Allreduce(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, comm);
  IF(scan) MPI_Scan(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, comm);
  IF(reduce_scatter) MPI_Reduce_scatter(out, in, counts, type, MPI_BOR, comm);
  IF(allgather) MPI_Allgather(out, bytes, type, in, bytes, type, comm);
  IF(allgatherv) MPI_Allgatherv(out, bytes, type, in, counts, starts, type, comm);
  IF(gather) MPI_Gather(out, bytes, type, in, bytes, type, root, comm);
  IF(gatherv) MPI_Gatherv(out, bytes, type, in, counts, starts, type, root, comm);
  IF(scatter) MPI_Scatter(out, bytes, type, in, bytes, type, root, comm);
  IF(scatterv) MPI_Scatterv(out, counts, starts, type, in, bytes, type, root, comm);
  IF(alltoall) MPI_Alltoall(out, bytes, type, in, bytes, type, comm);
  IF(alltoallv) MPI_Alltoallv(out, counts, starts, type, in, counts, starts, type, comm);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm comm = MPI_COMM_WORLD;
  MPI_Comm_rank(comm, &rank);
  if (argc > 4) MPI_Comm_split(MPI_COMM_WORLD, rank % atoi(argv[4]), rank, &comm);
  const int bytes = atoi(argv[2]);
  char* out = calloc(max_ranks, bytes + 1);
  char* in = calloc(max_ranks, bytes + 1);
  for (int calls = atoi(argv[3]); calls > 0; --calls) {
    call(argv[1], bytes, out, in, comm);
    /* TCP would join the short messages of calls that follow at once. */
    nanosleep(&(struct timespec){0, 2000000}, NULL);
  }
  free(out);
  free(in);
  MPI_Finalize();
  return 0;
}
