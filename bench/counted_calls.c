/* Makes one kind of call many times, for callgrind. usage: counted_calls KIND ROUNDS [threads] */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static double out[8];
static double in[8];
static int rank;
static int size;
static MPI_Comm copy;
static MPI_Datatype strided;
static MPI_Win window;

static void exchange(int partner, MPI_Datatype type, MPI_Comm comm) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Irecv(in, 1, type, partner, 0, comm, &requests[0]);
  MPI_Isend(out, 1, type, partner, 0, comm, &requests[1]);
  MPI_Waitall(2, requests, statuses);
}

/* callgrind collects only inside this. */
__attribute__((noinline)) void call_repeatedly(const char* kind, int rounds) {
  const int partner = (rank + size / 2) % size;
  for (int round = rounds; round > 0; --round) {
#define IF(name) if (strcmp(kind, #name) == 0)
    IF(exchange) exchange(partner, MPI_DOUBLE, MPI_COMM_WORLD);
    IF(strided) exchange(partner, strided, copy);
    IF(put) MPI_Put(out, 1, MPI_DOUBLE, partner, 0, 1, MPI_DOUBLE, window);
    IF(allreduce) MPI_Allreduce(out, in, 1 + round % 4, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    IF(bcast) MPI_Bcast(out, 1, MPI_DOUBLE, round % size, MPI_COMM_WORLD);
    IF(barrier) MPI_Barrier(MPI_COMM_WORLD);
    IF(allgather) MPI_Allgather(out, 1, MPI_DOUBLE, in, 1, MPI_DOUBLE, copy);
    IF(alltoall) MPI_Alltoall(out, 1, MPI_DOUBLE, in, 1, MPI_DOUBLE, copy);
  }
}

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, argc > 3 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Type_vector(2, 1, 2, MPI_DOUBLE, &strided);
  MPI_Type_commit(&strided);
  MPI_Win_create(in, sizeof in, sizeof *in, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  call_repeatedly(argv[1], atoi(argv[2]));
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  return MPI_Finalize();
}
