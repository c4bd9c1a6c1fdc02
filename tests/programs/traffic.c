/* Sends to its right-hand neighbour by every means that the recorder counts, on a reversed
 * communicator, and prints what it has sent and fetched by its own reckoning. */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { most = 16, room = 4096, thread_messages = 200 };

static int me;
static int size;
static int right;
static int left;
static MPI_Comm comm;
static long sent[most]; /* By rank in `comm`. */
static long fetched[most];
static char out[room];
static char in[room];

static void point_to_point(void) {
  int (*const blocking[])(const void*, int, MPI_Datatype, int, int, MPI_Comm) = {
      MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend};
  int (*const started[])(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*) = {
      MPI_Isend,     MPI_Issend,     MPI_Ibsend,     MPI_Irsend,
      MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init, MPI_Rsend_init};
  static char buffer[16 * room];
  MPI_Buffer_attach(buffer, sizeof buffer);
  for (int form = 0; form < 12; ++form) {
    const int bytes = 1 + form + me;
    MPI_Request sending = MPI_REQUEST_NULL;
    MPI_Request receiving;
    if (form >= 8) started[form - 4](out, bytes, MPI_BYTE, right, 0, comm, &sending);
    for (int start = 0; start < (form >= 8 ? 3 : 1); ++start) {
      MPI_Irecv(in, room, MPI_BYTE, left, 0, comm, &receiving);
      MPI_Barrier(comm);
      if (form < 4) {
        blocking[form](out, bytes, MPI_BYTE, right, 0, comm);
      } else if (form < 8) {
        started[form - 4](out, bytes, MPI_BYTE, right, 0, comm, &sending);
      } else if (start == 0) {
        MPI_Start(&sending);
      } else {
        MPI_Startall(1, &sending);
      }
      MPI_Wait(&receiving, MPI_STATUS_IGNORE);
      MPI_Wait(&sending, MPI_STATUS_IGNORE);
      sent[right] += bytes;
    }
    if (form >= 8) MPI_Request_free(&sending);
  }

  MPI_Datatype strided;
  MPI_Type_vector(3, 2, 5, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  MPI_Sendrecv(out, 2, strided, right, 0, in, 2, strided, left, 0, comm, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(in, 1, strided, right, 0, left, 0, comm, MPI_STATUS_IGNORE);
  MPI_Send(out, 99, MPI_BYTE, MPI_PROC_NULL, 0, comm);
  MPI_Type_free(&strided);
  sent[right] += 72;
#if MPI_VERSION >= 4
  MPI_Sendrecv_c(out, 100, MPI_BYTE, right, 0, in, 100, MPI_BYTE, left, 0, comm, MPI_STATUS_IGNORE);
  sent[right] += 100;
#endif
#if MPI_VERSION >= 4
  MPI_Request parts[2];
  MPI_Status statuses[2];
  MPI_Psend_init(out, 4, 5, MPI_INT, right, 1, comm, MPI_INFO_NULL, &parts[0]);
  MPI_Precv_init(in, 4, 5, MPI_INT, left, 1, comm, MPI_INFO_NULL, &parts[1]);
  for (int start = 0; start < 2; ++start) {
    MPI_Startall(2, parts);
    MPI_Pready_range(0, 3, parts[0]);
    MPI_Waitall(2, parts, statuses);
    sent[right] += 80;
  }
  MPI_Request_free(&parts[0]);
  MPI_Request_free(&parts[1]);
#endif
}

static void collectives(void) {
  int counts[most];
  int mine[most];
  int starts[most];
  MPI_Datatype types[most];
  for (int peer = 0; peer < size; ++peer) {
    counts[peer] = peer + 1;
    mine[peer] = me + 1;
    starts[peer] = 32 * peer;
    types[peer] = MPI_SHORT;
    sent[peer] += 8 + 4 + 3L * (peer + 1);
  }
  MPI_Request request;
  MPI_Alltoall(out, 1, MPI_DOUBLE, in, 1, MPI_DOUBLE, comm);
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 1, MPI_INT, comm);
  MPI_Ialltoallv(out, counts, starts, MPI_BYTE, in, mine, starts, MPI_BYTE, comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Alltoallw(out, counts, starts, types, in, mine, starts, types, comm);
  MPI_Bcast(in, 50, MPI_BYTE, 0, comm); /* Not counted. */

  const int open = 0;
  MPI_Comm line;
  MPI_Comm graph;
  MPI_Cart_create(comm, 1, &size, &open, 1, &line);
  MPI_Neighbor_allgather(out, 7, MPI_BYTE, in, 7, MPI_BYTE, line);
  sent[left] += me > 0 ? 7 : 0;
  sent[right] += me < size - 1 ? 7 : 0;
  MPI_Dist_graph_create_adjacent(comm, 1, &left, counts, 1, &right, counts, MPI_INFO_NULL, 1,
                                 &graph);
  MPI_Neighbor_alltoallv(out, &counts[right], starts, MPI_INT, in, mine, starts, MPI_INT, graph);
  sent[right] += 4L * counts[right];
#if MPI_VERSION >= 4
  MPI_Neighbor_alltoall_init(out, 9, MPI_BYTE, in, 9, MPI_BYTE, graph, MPI_INFO_NULL, &request);
  for (int start = 0; start < 2; ++start) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    sent[right] += 9;
  }
  MPI_Request_free(&request);
#endif
  MPI_Comm_free(&line);
  MPI_Comm_free(&graph);
}

static void one_sided(void) {
  static long exposed[room];
  long result = 0;
  const long one = 1;
  MPI_Win window;
  MPI_Win_create(exposed, sizeof exposed, sizeof(long), MPI_INFO_NULL, comm, &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 11, MPI_BYTE, right, 0, 11, MPI_BYTE, window);
  MPI_Get(in, 13, MPI_BYTE, left, 10, 13, MPI_BYTE, window);
  MPI_Accumulate(&one, 1, MPI_LONG, right, 20, 1, MPI_LONG, MPI_SUM, window);
  MPI_Fetch_and_op(&one, &result, MPI_LONG, right, 30, MPI_NO_OP, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  sent[right] += 11 + 8;
  fetched[left] += 13;
  fetched[right] += 8;
}

static void* send_from_thread(void* tag) {
  char received = 0;
  for (int i = 0; i < thread_messages; ++i) {
    MPI_Sendrecv(out, 1, MPI_BYTE, right, *(int*)tag, &received, 1, MPI_BYTE, left, *(int*)tag,
                 comm, MPI_STATUS_IGNORE);
  }
  return NULL;
}

int main(int argc, char** argv) {
  int provided = 0;
  const int threaded = argc > 1;
  MPI_Init_thread(&argc, &argv, threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -me, &comm);
  MPI_Comm_rank(comm, &me);
  right = (me + 1) % size;
  left = (me + size - 1) % size;
  int tags[2] = {7, 8};
  MPI_Pcontrol(0);
  send_from_thread(&tags[0]);
  MPI_Pcontrol(1);

  if (threaded) {
    pthread_t other;
    pthread_create(&other, NULL, send_from_thread, &tags[1]);
    send_from_thread(&tags[0]);
    pthread_join(other, NULL);
    sent[right] += 2L * thread_messages;
  } else {
    point_to_point();
    collectives();
    one_sided();
  }
  for (int peer = 0; peer < size; ++peer) {
    dprintf(1, "%d %d %ld\n%d %d %ld\n", size - 1 - me, size - 1 - peer, sent[peer],
            size - 1 - peer, size - 1 - me, fetched[peer]);
  }
  MPI_Finalize();
  return 0;
}
