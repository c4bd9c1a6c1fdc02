/* Prints all that a program can find out about MPI_COMM_WORLD, apart from where its ranks are. A
 * placed run must print the same as a plain one. `world spawn` also starts two children. */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#define FACT(format, ...) dprintf(STDOUT_FILENO, "%d: " format "\n", me, __VA_ARGS__)

static int me;
static int size;

static int sum_over(MPI_Comm comm, int value) {
  int sum = 0;
  MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, comm);
  return sum;
}

/* The world rank of the left neighbour in `comm`. */
static int heard_in(MPI_Comm comm) {
  int rank = 0;
  int heard = -1;
  MPI_Comm_rank(comm, &rank);
  MPI_Sendrecv(&me, 1, MPI_INT, (rank + 1) % size, 0, &heard, 1, MPI_INT, (rank + size - 1) % size,
               0, comm, MPI_STATUS_IGNORE);
  return heard;
}

static int on_copy(MPI_Comm comm, int key, void* extra, void* value, void* copy, int* kept) {
  (void)key;
  FACT("copied from the world %d, with %s", comm == MPI_COMM_WORLD, (char*)extra);
  *(void**)copy = (char*)value + 1;
  *kept = 1;
  return MPI_SUCCESS;
}

static int on_delete(MPI_Comm comm, int key, void* value, void* extra) {
  (void)key;
  FACT("deleted %s from the world %d, with %s", (char*)value, comm == MPI_COMM_WORLD, (char*)extra);
  return MPI_SUCCESS;
}

static int at_finalize(MPI_Comm comm, int key, void* value, void* extra) {
  (void)comm, (void)key, (void)value, (void)extra;
  FACT("in MPI_Finalize heard %d", heard_in(MPI_COMM_WORLD));
  return MPI_SUCCESS;
}

static void on_error(MPI_Comm* comm, int* code, ...) {
  int error_class = 0;
  MPI_Error_class(*code, &error_class);
  FACT("error %d on the world %d", error_class, *comm == MPI_COMM_WORLD);
}

static void attributes(void) {
  int key = 0;
  MPI_Comm comms[4] = {MPI_COMM_WORLD};
  MPI_Request request;
  MPI_Comm_create_keyval(on_copy, on_delete, &key, "extra");
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, "first");
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, "second");
  MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
  MPI_Comm_idup(comms[1], &comms[2], &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comms[3]);
  const int predefined[] = {MPI_TAG_UB, MPI_APPNUM, MPI_WTIME_IS_GLOBAL, MPI_IO, MPI_LASTUSEDCODE};
  for (int c = 0; c < 4; ++c) {
    char* text = NULL;
    int* number = NULL;
    int found = 0;
    int relation = 0;
    char name[MPI_MAX_OBJECT_NAME] = "";
    MPI_Comm_get_attr(comms[c], key, &text, &found);
    FACT("comm %d has %s", c, found ? text : "nothing");
    for (int p = 0; p < 5; ++p) {
      MPI_Comm_get_attr(comms[c], predefined[p], &number, &found);
      FACT("comm %d, predefined %d: %d", c, p, found ? *number : -99);
    }
    MPI_Comm_compare(MPI_COMM_WORLD, comms[c], &relation);
    MPI_Comm_get_name(comms[c], name, &found);
    FACT("comm %d is '%s', relation %d, heard %d", c, name, relation, heard_in(comms[c]));
    if (c > 0) MPI_Comm_free(&comms[c]);
  }
  MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, "the end");
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, "last");
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void errors(void) {
  MPI_Errhandler handler;
  MPI_Errhandler found;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &found);
  FACT("errors are fatal %d", found == MPI_ERRORS_ARE_FATAL);
  MPI_Comm_create_errhandler(on_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &found);
  FACT("the handler is kept %d", found == handler);
  MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_OTHER);
  MPI_Send(&me, 1, MPI_INT, size, 0, MPI_COMM_WORLD);
  int bytes = 0;
  MPI_Type_size(MPI_DATATYPE_NULL, &bytes);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

static void groups_windows_and_files(void) {
  MPI_Group group;
  MPI_Comm made;
  int rank = -1;
  MPI_Comm_group(MPI_COMM_WORLD, &group);
  MPI_Group_rank(group, &rank);
  MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &made);
  FACT("rank %d of the group, heard %d", rank, heard_in(made));

  int* exposed = NULL;
  MPI_Win window;
  MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
  MPI_Win_fence(0, window);
  MPI_Put(&me, 1, MPI_INT, (me + 1) % size, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  FACT("was put %d", *exposed);
  MPI_Win_free(&window);

  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "ordered.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                &file);
  MPI_File_write_ordered(file, &(char){(char)('a' + me)}, 1, MPI_CHAR, MPI_STATUS_IGNORE);
  MPI_File_close(&file);

  MPI_Comm half;
  MPI_Comm bridge;
  MPI_Comm_split(MPI_COMM_WORLD, me % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - me % 2, 5, &bridge);
  MPI_Intercomm_merge(bridge, me % 2, &made);
  FACT("the other half sums to %d, heard %d", sum_over(bridge, me), heard_in(made));
}

/* Once placed, the first rank of this group is alone on its node, which MPICH 4.0 gets wrong. */
static void long_reduction(void) {
  enum { length = 1024 };
  static int ones[length];
  static int sums[length];
  MPI_Comm group;
  MPI_Comm_split(MPI_COMM_WORLD, me == 2, 0, &group);
  for (int i = 0; i < length; ++i) ones[i] = 1;
  MPI_Reduce(ones, sums, length, MPI_INT, MPI_SUM, 0, group);
  FACT("a long reduction gives %d", sums[length - 1]);
}

static void sessions(void) {
#if MPI_VERSION >= 4
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "world", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  int rank = -1;
  MPI_Comm_rank(comm, &rank);
  FACT("rank %d of the session, heard %d", rank, heard_in(comm));
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
#endif
}

int main(int argc, char** argv) {
  MPI_Comm other;
  int parents[64];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_get_parent(&other);
  if (other != MPI_COMM_NULL) {
    MPI_Allgather(&me, 0, MPI_INT, parents, 1, MPI_INT, other);
    FACT("a child heard %d %d %d", parents[1], parents[2], parents[3]);
    MPI_Comm_disconnect(&other);
#ifdef OPEN_MPI
  } else if (argc > 1) {
    MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                   MPI_ERRCODES_IGNORE);
    MPI_Allgather(&me, 1, MPI_INT, parents, 0, MPI_INT, other);
    MPI_Comm_disconnect(&other);
#endif
  } else {
    attributes();
    errors();
    groups_windows_and_files();
    long_reduction();
    sessions();
  }
  MPI_Finalize();
  return 0;
}
