/* Exchanges 10 kB with the rank half-way round in each step. usage: lifetime CASE
 *   abort, kill, term  one rank ends the job so after 60 steps of 10 ms
 *   handler            catches a SIGTERM itself
 *   computes, waits    all ranks, or only rank 1, work outside MPI for 0.5 s
 *   timed              takes longer if partners are on different hosts
 *   idle               rank 0 finishes at once, and the job is aborted later
 *   binds              binds itself to one CPU
 *   fails_if_placed    aborts if partners share a host
 *   sessions           has no MPI_COMM_WORLD */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int me;
static int size;

static void exchange(MPI_Comm comm) {
  static char data[10000];
  MPI_Comm_rank(comm, &me);
  MPI_Comm_size(comm, &size);
  const int partner = (me + size / 2) % size;
  MPI_Sendrecv_replace(data, sizeof data, MPI_BYTE, partner, 0, partner, 0, comm,
                       MPI_STATUS_IGNORE);
}

static int only_sessions(void) {
#if MPI_VERSION >= 4
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  exchange(comm);
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
#endif
  return 0;
}

static void end_early(const char* how) {
  for (int step = 0;; ++step) {
    exchange(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(10000);
    if (step < 59 || me != 1) continue;
    if (strcmp(how, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 23);
    kill(getpid(), strcmp(how, "kill") == 0 ? SIGKILL : SIGTERM);
    pause();
  }
}

static volatile sig_atomic_t caught;
static void note_signal(int number) { caught = number; }

static void catch_own_signal(void) {
  kill(getpid(), SIGTERM);
  usleep(50000);
  if (caught == SIGTERM) dprintf(STDOUT_FILENO, "caught\n");
}

static int partner_is_far(void) {
  MPI_Comm node;
  int in_first_half = me < size / 2;
  int all_in_first_half = 0;
  int any_in_first_half = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Allreduce(&in_first_half, &all_in_first_half, 1, MPI_INT, MPI_MIN, node);
  MPI_Allreduce(&in_first_half, &any_in_first_half, 1, MPI_INT, MPI_MAX, node);
  return all_in_first_half == any_in_first_half;
}

int main(int argc, char** argv) {
  const char* name = argv[1];
  if (strcmp(name, "sessions") == 0) return only_sessions();
  if (strcmp(name, "handler") == 0) signal(SIGTERM, note_signal);
  MPI_Init(&argc, &argv);
  exchange(MPI_COMM_WORLD);
  if (strcmp(name, "handler") == 0) {
    catch_own_signal();
  } else if (strcmp(name, "computes") == 0 || strcmp(name, "waits") == 0) {
    if (name[0] == 'c' || me == 1) usleep(500000);
    MPI_Barrier(MPI_COMM_WORLD);
  } else if (strcmp(name, "idle") == 0) {
    if (me > 0) usleep(300000);
    if (me == 1) MPI_Abort(MPI_COMM_WORLD, 23);
  } else if (strcmp(name, "binds") == 0) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
  } else if (strcmp(name, "fails_if_placed") == 0) {
    if (!partner_is_far()) MPI_Abort(MPI_COMM_WORLD, 23);
  } else if (strcmp(name, "timed") == 0) {
    usleep(partner_is_far() == (access("far is faster", F_OK) != 0) ? 300000 : 0);
  } else {
    end_early(name);
  }
  MPI_Finalize();
  return 0;
}
