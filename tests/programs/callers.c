/* One small program for each way in which real codes use reorder=1: callers SHAPE [FILE].
 * Each passes a value round a ring and prints what its part of the ring heard. */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int me;
static int size;

static int left_of(int rank) { return (rank + size - 1) % size; }
static int right_of(int rank) { return (rank + 1) % size; }

static MPI_Comm graph_ring(void) {
  const int left = left_of(me);
  const int right = right_of(me);
  MPI_Comm comm;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &left, MPI_UNWEIGHTED, 1, &right,
                                 MPI_UNWEIGHTED, MPI_INFO_NULL, 1, &comm);
  return comm;
}

/* Two rows, whose columns lie across the launch order. */
static MPI_Comm cartesian_ring(int* predicted) {
  const int dims[2] = {2, size / 2};
  const int periods[2] = {1, 0};
  MPI_Comm comm;
  /* Alone, as the standard allows for this local call. */
  if (me == 1) MPI_Cart_map(MPI_COMM_WORLD, 2, dims, periods, predicted);
  MPI_Cart_map(MPI_COMM_WORLD, 2, dims, periods, predicted);
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 1, &comm);
  return comm;
}

static MPI_Comm old_graph(int* predicted) {
  int index[64];
  int edges[64];
  for (int v = 0; v < size; ++v) {
    index[v] = v + 1;
    edges[v] = (v + size / 2) % size;
  }
  MPI_Comm comm;
  MPI_Graph_map(MPI_COMM_WORLD, size, index, edges, predicted);
  MPI_Graph_create(MPI_COMM_WORLD, size, index, edges, 1, &comm);
  return comm;
}

static int shift(MPI_Comm comm, int value, int to, int from) {
  int heard = -1;
  MPI_Sendrecv(&value, 1, MPI_INT, to, 0, &heard, 1, MPI_INT, from, 0, comm, MPI_STATUS_IGNORE);
  return heard;
}

static int use_graph(const char* shape, int* part) {
  MPI_Comm comm = graph_ring();
  int role = -1;
  int left = -1;
  int right = -1;
  int heard = -1;
  if (!strcmp(shape, "adopts")) MPI_Comm_rank(comm, part);
  if (!strcmp(shape, "ignores_rank") || !strcmp(shape, "hangs")) MPI_Comm_rank(comm, &role);
  if (!strcmp(shape, "reads_neighbours") || !strcmp(shape, "fails")) {
    MPI_Dist_graph_neighbors(comm, 1, &left, MPI_UNWEIGHTED, 1, &right, MPI_UNWEIGHTED);
    if (!strcmp(shape, "fails") && left != left_of(me)) MPI_Abort(MPI_COMM_WORLD, 9);
    return left;
  }
  if (!strcmp(shape, "hangs")) return shift(comm, me, right_of(me), left_of(me));
  MPI_Neighbor_alltoall(part, 1, MPI_INT, &heard, 1, MPI_INT, comm);
  return heard;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const char* shape = argv[1];
  const double start = MPI_Wtime();
  int part = me;
  int heard = -1;
  if (!strncmp(shape, "cart", 4) || !strcmp(shape, "old_graph")) {
    int predicted = -1;
    int role = -1;
    MPI_Comm comm = shape[0] == 'c' ? cartesian_ring(&predicted) : old_graph(&predicted);
    MPI_Comm_rank(comm, &role);
    if (role != predicted) MPI_Abort(MPI_COMM_WORLD, 9);
    if (strcmp(shape, "cart_mixes") != 0) part = role;
    heard = shift(comm, part, right_of(role), left_of(role));
  } else {
    heard = use_graph(shape, &part);
  }

  if (argc > 2) {
    int all[64];
    MPI_Gather(&heard, 1, MPI_INT, all, 1, MPI_INT, 0, MPI_COMM_WORLD);
    FILE* file = me == 0 ? fopen(argv[2], "wb") : NULL;
    if (file) fwrite(all, sizeof(int), size, file);
    if (file) fclose(file);
  } else {
    dprintf(STDOUT_FILENO, "part %d heard %d after %.9f s\n", part, heard, MPI_Wtime() - start);
  }
  const struct rlimit no_room = {0, 0};
  if (!strcmp(shape, "fills_disk")) setrlimit(RLIMIT_FSIZE, &no_room);
  MPI_Finalize();
  return 0;
}
