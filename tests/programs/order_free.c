/* Checks the collectives that a placed job may make on the real world, from every root. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { longest = 3000 };
static int me;
static int size;
static int is_right = 1;
static long out[longest];
static long in[longest];

/* Writes one number after the other, so the result spells the order of the ranks. */
static void append(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i) {
    long shift = 1;
    while (shift <= ((long*)right)[i]) shift *= 10;
    ((long*)right)[i] += shift * ((long*)left)[i];
  }
}

static void fill(int count) {
  for (int i = 0; i < count; ++i) out[i] = me + 1, in[i] = me + 1;
}

static void reduce(int count, MPI_Op op, long expected, MPI_Comm comm) {
  MPI_Request request;
  for (int root = 0; root < size; ++root) {
    for (int form = 0; form < 3; ++form) {
      fill(count);
      const void* from = form == 1 && me == root ? MPI_IN_PLACE : out;
      if (form < 2) MPI_Reduce(from, in, count, MPI_LONG, op, root, comm);
      if (form == 2) MPI_Ireduce(from, in, count, MPI_LONG, op, root, comm, &request);
      if (form == 2) MPI_Wait(&request, MPI_STATUS_IGNORE);
      is_right &= me != root || in[count - 1] == expected;
    }
  }
  fill(count);
  MPI_Allreduce(out, in, count, MPI_LONG, op, comm);
  is_right &= in[0] == expected;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Op in_order;
  MPI_Comm comms[2] = {MPI_COMM_WORLD};
  MPI_Op_create(append, 0, &in_order);
  MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
  long spelt = 0;
  for (int rank = 0; rank < size; ++rank) spelt = 10 * spelt + rank + 1;
  for (int i = 0; i < 2; ++i) {
    for (int count = 1; count <= longest; count *= longest) {
      reduce(count, MPI_SUM, size * (size + 1) / 2, comms[i]);
      reduce(count, in_order, spelt, comms[i]);
    }
  }
  for (int root = 0; root < size; ++root) {
    int heard[3] = {me, me, me};
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Ibcast(&heard[0], 1, MPI_INT, root, MPI_COMM_WORLD, &requests[0]);
    MPI_Iscan(&me, &heard[1], 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &requests[1]);
    MPI_Bcast(&heard[2], 1, MPI_INT, root, MPI_COMM_WORLD);
    MPI_Waitall(2, requests, statuses);
    is_right &= heard[0] == root && heard[1] == me && heard[2] == root;
  }
  dprintf(STDOUT_FILENO, "%s\n", is_right ? "right" : "wrong");
  return MPI_Finalize();
}
