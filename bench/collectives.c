/* Calls collectives many times.
 *
 *   collectives KIND BYTES CALLS [GROUPS]   With GROUPS, rank r works in group r % GROUPS.
 *   collectives CASES                       On testbed/cluster: measures each line of that file.
 *
 * BYTES is of the buffer or of a block. A KIND that begins with "i" is nonblocking. A line of CASES
 * is KIND TRAIT BYTES CALLS ROOT RANKS, and then the group's ranks in the world. TRAIT is "plain",
 * "noncommutative" or "in-place". For each line, the bytes and the packets that all hosts have sent
 * are printed. One more call goes before those that are measured, to open the connections. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { max_ranks = 64 };

typedef struct {
  char kind[32];
  int bytes;
  int root;
  int is_in_place;
  MPI_Op op;
  MPI_Comm comm;
  char* out;
  char* in;
} Case;

static void require(int holds, const char* otherwise) {
  if (holds) return;
  fprintf(stderr, "collectives: %s\n", otherwise);
  MPI_Abort(MPI_COMM_WORLD, 2);
}

static void call(const Case* c) {
  const int bytes = c->bytes;
  const int doubles = bytes / 8;
  const int root = c->root;
  char* out = c->out;
  char* in = c->in;
  int counts[max_ranks];
  int starts[max_ranks];
  int double_counts[max_ranks];
  for (int i = 0; i < max_ranks; ++i)
    counts[i] = bytes, starts[i] = i * bytes, double_counts[i] = doubles;
  MPI_Datatype type = MPI_UNSIGNED_CHAR;
  MPI_Request request = MPI_REQUEST_NULL;
#define CALL(name, Name, ...)                               \
  if (strcmp(c->kind, #name) == 0) MPI_##Name(__VA_ARGS__); \
  if (strcmp(c->kind, "i" #name) == 0) MPI_I##name(__VA_ARGS__, &request)
  CALL(barrier, Barrier, c->comm);
  CALL(bcast, Bcast, out, bytes, type, root, c->comm);
  CALL(reduce, Reduce, out, in, doubles, MPI_DOUBLE, c->op, root, c->comm);
  CALL(allreduce, Allreduce, c->is_in_place ? MPI_IN_PLACE : out, in, doubles, MPI_DOUBLE, c->op,
       c->comm);
  CALL(scan, Scan, out, in, doubles, MPI_DOUBLE, c->op, c->comm);
  CALL(exscan, Exscan, out, in, doubles, MPI_DOUBLE, c->op, c->comm);
  CALL(reduce_scatter, Reduce_scatter, out, in, double_counts, MPI_DOUBLE, c->op, c->comm);
  CALL(reduce_scatter_block, Reduce_scatter_block, out, in, doubles, MPI_DOUBLE, c->op, c->comm);
  CALL(allgather, Allgather, out, bytes, type, in, bytes, type, c->comm);
  CALL(allgatherv, Allgatherv, out, bytes, type, in, counts, starts, type, c->comm);
  CALL(gather, Gather, out, bytes, type, in, bytes, type, root, c->comm);
  CALL(gatherv, Gatherv, out, bytes, type, in, counts, starts, type, root, c->comm);
  CALL(scatter, Scatter, out, bytes, type, in, bytes, type, root, c->comm);
  CALL(scatterv, Scatterv, out, counts, starts, type, in, bytes, type, root, c->comm);
  CALL(alltoall, Alltoall, out, bytes, type, in, bytes, type, c->comm);
  CALL(alltoallv, Alltoallv, out, counts, starts, type, in, counts, starts, type, c->comm);
  if (request != MPI_REQUEST_NULL) MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void allocate(Case* c) {
  c->out = calloc(max_ranks, c->bytes + 1);
  c->in = calloc(max_ranks, c->bytes + 1);
  require(c->out && c->in, "out of memory");
}

static void release(Case* c) {
  free(c->out);
  free(c->in);
}

static void repeat(int argc, char** argv, int rank) {
  Case c = {.bytes = atoi(argv[2]), .op = MPI_SUM, .comm = MPI_COMM_WORLD};
  snprintf(c.kind, sizeof c.kind, "%s", argv[1]);
  c.root = strstr(c.kind, "reduce") ? 0 : 1;
  if (argc > 4) MPI_Comm_split(MPI_COMM_WORLD, rank % atoi(argv[4]), rank, &c.comm);
  allocate(&c);
  for (int calls = atoi(argv[3]); calls > 0; --calls) {
    call(&c);
    /* TCP would join the short messages of calls that follow at once. */
    nanosleep(&(struct timespec){0, 2000000}, NULL);
  }
  release(&c);
}

/* The cluster's hosts are one machine, so ranks can meet in a file without using the links. */
typedef struct {
  atomic_long arrivals;
  atomic_long bytes;
  atomic_long packets;
} Board;

static Board* open_board(int rank) {
  char name[] = "board-XXXXXX";
  int file = rank == 0 ? mkstemp(name) : -1;
  require(rank != 0 || ftruncate(file, sizeof(Board)) == 0, "cannot make a file here");
  MPI_Bcast(name, sizeof name, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (rank != 0) file = open(name, O_RDWR);
  Board* board = mmap(NULL, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  require(board != MAP_FAILED, "the hosts do not share this folder");
  close(file);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) unlink(name);
  return board;
}

static void meet(Board* board, int ranks) {
  const long all = (board->arrivals++ / ranks + 1) * ranks;
  while (board->arrivals < all) {
    /* MPI may still have to send what the others wait for. */
    int has_message = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_message, MPI_STATUS_IGNORE);
    sched_yield();
  }
}

static long sent(const char* what) {
  char text[64];
  snprintf(text, sizeof text, "/sys/class/net/eth0/statistics/tx_%s", what);
  FILE* file = fopen(text, "r");
  require(file && fgets(text, sizeof text, file), "cannot read the link's counters");
  fclose(file);
  return atol(text);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature. */
static void keep_second(void* first, void* second, int* count, MPI_Datatype* type) {
  (void)first, (void)second, (void)count, (void)type;
}

/* Returns the number of calls, or 0 at the end of the file. */
static int read_case(FILE* file, int rank, MPI_Op noncommutative, Case* c) {
  char trait[32];
  int calls = 0;
  int size = 0;
  if (fscanf(file, "%31s %31s %d %d %d %d", c->kind, trait, &c->bytes, &calls, &c->root, &size) !=
      6)
    return 0;
  c->op = strcmp(trait, "noncommutative") == 0 ? noncommutative : MPI_SUM;
  c->is_in_place = strcmp(trait, "in-place") == 0;
  int key = -1;
  for (int i = 0, member = 0; i < size; ++i) {
    require(fscanf(file, "%d", &member) == 1, "a group is cut short");
    if (member == rank) key = i;
  }
  MPI_Comm_split(MPI_COMM_WORLD, key < 0 ? MPI_UNDEFINED : 0, key, &c->comm);
  return calls;
}

static void measure(const char* cases, int rank, int ranks) {
  FILE* file = fopen(cases, "r");
  require(file != NULL, "cannot read the cases");
  Board* board = open_board(rank);
  MPI_Comm host;
  int rank_on_host = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &rank_on_host);
  MPI_Op noncommutative;
  MPI_Op_create(keep_second, 0, &noncommutative);

  Case c;
  for (int calls = 0; (calls = read_case(file, rank, noncommutative, &c)) > 0;) {
    allocate(&c);
    for (int done = 0; done <= calls; ++done) {
      if (c.comm != MPI_COMM_NULL) call(&c);
      /* This also keeps TCP from joining the short messages of two calls. */
      meet(board, ranks);
      if (done != 0 && done != calls) continue;
      const int sign = done == 0 ? -1 : 1;
      if (rank_on_host == 0) {
        board->bytes += sign * sent("bytes");
        board->packets += sign * sent("packets");
      }
      meet(board, ranks);
    }
    if (rank == 0)
      printf("%ld %ld\n", atomic_exchange(&board->bytes, 0), atomic_exchange(&board->packets, 0));
    if (c.comm != MPI_COMM_NULL) MPI_Comm_free(&c.comm);
    release(&c);
  }
  MPI_Op_free(&noncommutative);
  MPI_Comm_free(&host);
  fclose(file);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  require(argc == 2 || argc > 3, "give KIND BYTES CALLS [GROUPS], or a file of cases");
  require(ranks <= max_ranks, "too many ranks");
  if (argc == 2) {
    measure(argv[1], rank, ranks);
  } else {
    repeat(argc, argv, rank);
  }
  MPI_Finalize();
  return 0;
}
