/* Exchanges 10 kB with the rank half-way round in each step. usage: lifetime CASE
 *   abort, kill, term  one rank ends the job so after 60 steps of 10 ms
 *   handler            catches a SIGTERM itself
 *   computes, waits    all ranks, or only rank 1, work outside MPI for 0.5 s
 *   timed              takes longer if partners are on different hosts
 *   idle               rank 0 finishes at once, and the job is aborted later
 *   binds              binds itself to one CPU
 *   fails_if_placed    aborts if partners share a host
 *   if_placed HOW      then aborts, crashes, exits, kills itself, lingers, waits, or recovers
 *   churns             makes, uses and frees many communicators, and prints its heap's growth
 *   closes_files       closes all descriptors of files, and then opens some of its own
 *   session_alone      opens a session, and makes no communicator
 *   sessions           has no MPI_COMM_WORLD */
#define _GNU_SOURCE
#include <fcntl.h>
#include <malloc.h>
#include <mpi.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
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

static sigjmp_buf before_fault;
static void recover(int number) { siglongjmp(before_fault, number); }

static void go_wrong(const char* how) {
  if (strcmp(how, "crashes") == 0) raise(SIGSEGV);
  if (strcmp(how, "aborts") == 0) MPI_Abort(MPI_COMM_WORLD, SIGTERM);
  if (strcmp(how, "exits") == 0) exit(3);
  if (strcmp(how, "kills") == 0) raise(SIGKILL);
  if (strcmp(how, "lingers") == 0) sleep(2);
  if (strcmp(how, "recovers") == 0 && sigsetjmp(before_fault, 1) == 0) raise(SIGSEGV);
  if (strcmp(how, "waits") != 0) return;
  dprintf(STDOUT_FILENO, "waiting\n");
  sleep(60);
}

/* Rank 0 is first in each, and each has the ranks in another order. */
static size_t heap_after_churning(int rounds, unsigned* seed) {
  for (double sum = 0; rounds > 0; --rounds) {
    MPI_Comm shuffled;
    MPI_Comm_split(MPI_COMM_WORLD, 0, me == 0 ? -1 : rand_r(seed), &shuffled);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, shuffled);
    char blocks[2][64] = {""};
    MPI_Alltoall(blocks[0], 1, MPI_CHAR, blocks[1], 1, MPI_CHAR, shuffled);
    MPI_Comm_free(&shuffled);
  }
  return mallinfo2().uordblks;
}

static void take_over_descriptors(void) {
  usleep(100000);
  for (int number = 3; number < 256; ++number) {
    char link[32], target[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", number);
    if (readlink(link, target, sizeof target - 1) > 0 && strstr(target, ".snapshots"))
      dup2(open("own file", O_WRONLY | O_CREAT, 0600), number);
  }
  usleep(300000);
}

int main(int argc, char** argv) {
  const char* name = argv[1];
  if (strcmp(name, "sessions") == 0) return only_sessions();
  if (strcmp(name, "handler") == 0) signal(SIGTERM, note_signal);
#if MPI_VERSION >= 4
  MPI_Session session;
  if (strcmp(name, "session_alone") == 0) {
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    return MPI_Session_finalize(&session);
  }
#endif
  if (argc > 2 && strcmp(argv[2], "recovers") == 0) signal(SIGSEGV, recover);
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
  } else if (strcmp(name, "if_placed") == 0) {
    /* Hydra waits for ever if only some ranks exit. */
    const int is_culprit = me == size - 1 || strcmp(argv[2], "exits") == 0;
    if ((!partner_is_far() || access("busy machine", F_OK) == 0) && is_culprit) go_wrong(argv[2]);
    MPI_Barrier(MPI_COMM_WORLD);
  } else if (strcmp(name, "churns") == 0) {
    unsigned seed = me;
    const size_t before = heap_after_churning(600, &seed);
    const size_t after = heap_after_churning(1800, &seed);
    if (me == 0) printf("%ld\n", (long)after - (long)before);
  } else if (strcmp(name, "closes_files") == 0) {
    take_over_descriptors();
  } else if (strcmp(name, "timed") == 0) {
    usleep(partner_is_far() == (access("far is faster", F_OK) != 0) ? 300000 : 0);
  } else {
    end_early(name);
  }
  MPI_Finalize();
  return 0;
}
