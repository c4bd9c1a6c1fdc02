/* Sends in the pattern that the file "pattern" names, so that the traffic can change while the
 * arguments stay. Each rank then prints where it is and how it was started. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { max_ranks = 64, message_bytes = 10000 };

static int me;
static int size;
static char out[10 * message_bytes];
static char in[max_ranks * sizeof out];

static void shift(int by, int bytes) {
  MPI_Sendrecv(out, bytes, MPI_BYTE, (me + by) % size, 0, in, bytes, MPI_BYTE,
               (me + size - by) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void swap_with(int partner) {
  MPI_Sendrecv(out, message_bytes, MPI_BYTE, partner, 0, in, message_bytes, MPI_BYTE, partner, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static int random_partner(unsigned seed) {
  int order[max_ranks] = {0};
  for (int i = 1; i < size; ++i) {
    const int j = rand_r(&seed) % (i + 1);
    order[i] = order[j];
    order[j] = i;
  }
  int place = 0;
  while (order[place] != me) ++place;
  return order[place ^ 1];
}

static int at_finalize(MPI_Comm comm, int key, void* value, void* extra) {
  (void)comm, (void)key, (void)value, (void)extra;
  shift(size / 2, message_bytes);
  return MPI_SUCCESS;
}

static void talk(const char* pattern, unsigned number) {
  if (!strcmp(pattern, "across")) {
    shift(size / 2, message_bytes);
    if (number > 0) shift(1, (int)number);
  } else if (!strcmp(pattern, "mirror")) {
    swap_with(size - 1 - me);
  } else if (!strcmp(pattern, "halves")) {
    for (int other = me / (size / 2) * (size / 2), end = other + size / 2; other < end; ++other)
      swap_with(other);
  } else if (!strcmp(pattern, "random")) {
    swap_with(random_partner(number));
  } else if (!strcmp(pattern, "many")) {
    for (unsigned round = 0; round < 24; ++round) swap_with(random_partner(100 * number + round));
  } else if (!strcmp(pattern, "rows")) {
    MPI_Comm row;
    MPI_Comm_split(MPI_COMM_WORLD, me / (size / 2), me, &row);
    MPI_Allgather(out, sizeof out, MPI_BYTE, in, sizeof out, MPI_BYTE, row);
    shift(size / 2, 8);
  } else if (!strcmp(pattern, "graph")) {
    const int partner = (me + size / 2) % size;
    const int weight = 7;
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &partner, &weight, 1, &partner, &weight,
                                   MPI_INFO_NULL, 0, &graph);
  } else if (!strcmp(pattern, "callback")) {
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  } else if (!strcmp(pattern, "abort")) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (me == size / 2) MPI_Abort(MPI_COMM_WORLD, 23);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

static const char* first_set(const char* const* names) {
  while (*names && !getenv(*names)) ++names;
  return *names ? getenv(*names) : "-";
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  struct {
    char name[32];
    unsigned number;
  } pattern = {"across", 0};
  FILE* file = me == 0 ? fopen("pattern", "r") : NULL;
  if (file && fscanf(file, "%31s %u", pattern.name, &pattern.number) < 1) return 1;
  if (file) fclose(file);
  MPI_Bcast(&pattern, sizeof pattern, MPI_BYTE, 0, MPI_COMM_WORLD);
  talk(pattern.name, pattern.number);

  MPI_Comm node;
  int local_rank = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &local_rank);
  char host[256] = "";
  char directory[4096] = "";
  char input[32] = "-";
  cpu_set_t cpus;
  gethostname(host, sizeof host - 1);
  sched_getaffinity(0, sizeof cpus, &cpus);
  if (!getcwd(directory, sizeof directory)) return 1;
  if (getenv("READS_INPUT") && scanf("%31s", input) != 1) return 1;
  const char* hosts[] = {"PRETEND_HOST", "MPIR_CVAR_CH3_INTERFACE_HOSTNAME", "PMI_HOSTNAME", NULL};
  const char* labels[] = {"LABEL", "CUDA_VISIBLE_DEVICES", NULL};
  dprintf(STDOUT_FILENO,
          "rank=%d host=%s/%s local=%d cpus=%d argument=%s label=%s directory=%s input=%s\n", me,
          host, first_set(hosts), local_rank, CPU_COUNT(&cpus), argc > 1 ? argv[1] : "-",
          first_set(labels), basename(directory), input);
  MPI_Finalize();
  return 0;
}
