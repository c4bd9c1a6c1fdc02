/* Libraries that share a process with the drop-in, one for each definition. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(default)
typedef uintptr_t Word;
typedef int Call(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

#if defined(PGAS)
/* A runtime with ranks of its own. */
int shmem_my_pe(void) { return 0; }

#elif defined(ARRAYS)
void GA_Initialize(void) {}

#elif defined(FAST_CLOCK)
/* Makes the waits of a process that is given it pass a hundred times as fast. */
int clock_gettime(clockid_t clock, struct timespec* now) {
  const int status = (int)syscall(SYS_clock_gettime, clock, now);
  const long long nanoseconds = 100LL * now->tv_nsec;
  if (clock == CLOCK_MONOTONIC)
    *now =
        (struct timespec){100 * now->tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
  return status;
}

#elif defined(FULL_DISK)
/* A file of toporank's can be made, but not be given any contents. */
FILE* fdopen(int descriptor, const char* mode) {
  char link[32], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/.toporank/"))
    return fopen("/dev/full", mode);
  return ((FILE * (*)(int, const char*)) dlsym(RTLD_NEXT, "fdopen"))(descriptor, mode);
}

#elif defined(LATE)
/* Comes out of MPI_Init two seconds after the other ranks. */
int PMPI_Init(Word argc, Word argv) {
  const int status = ((int (*)(Word, Word))dlsym(RTLD_NEXT, "PMPI_Init"))(argc, argv);
  sleep(2);
  return status;
}
int MPI_Init(Word, Word) __attribute__((alias("PMPI_Init")));

#elif defined(LIKE_DARSHAN)
/* A profiler that defines both names, finds MPI's own late, and asks for its rank at once. */
int PMPI_Init(Word argc, Word argv) {
  const int status = ((int (*)(Word, Word))dlsym(RTLD_NEXT, "PMPI_Init"))(argc, argv);
  void* open_mpis_world = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world");
  int rank = -1;
  ((int (*)(Word, int*))dlsym(RTLD_DEFAULT, "PMPI_Comm_rank"))(
      open_mpis_world ? (Word)open_mpis_world : 0x44000000, &rank);
  char text[16];
  snprintf(text, sizeof text, "%d", rank);
  setenv("LABEL", text, 1);
  return status;
}
int MPI_Init(Word, Word) __attribute__((alias("PMPI_Init")));

#elif defined(WORLD_CALLS)
/* Sits underneath the drop-in, and tells whether MPI gets the real world in an MPI_Allreduce. */
int PMPI_Allreduce(Word in, Word out, Word count, Word type, Word op, Word comm) {
  fprintf(stderr, "allreduce on %s\n", (int)comm == 0x44000000 ? "the real world" : "another");
  return ((Call*)dlsym(RTLD_NEXT, "PMPI_Allreduce"))(in, out, count, type, op, comm, 0, 0, 0, 0);
}
int MPI_Allreduce(Word, Word, Word, Word, Word, Word) __attribute__((alias("PMPI_Allreduce")));

#elif defined(READS_RANK)
/* As a site's accounting does. */
const char* rank_at_load;
__attribute__((constructor)) static void read_rank(void) {
  rank_at_load = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("OMPI_COMM_WORLD_RANK");
}

#elif defined(BYPASS)
/* A profiler that finds MPI's function by dlsym(). */
int MPI_Comm_rank(Word comm, Word rank) {
  return ((int (*)(Word, Word))dlsym(RTLD_NEXT, "MPI_Comm_rank"))(comm, rank);
}

#elif defined(COLLECTIVES)
/* Sits underneath the drop-in, and counts the collectives before the program's first MPI_Bcast,
 * and those in MPI_Finalize. */
static int collectives;

#define COUNT(name, action)                                                                  \
  int name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j) { \
    action;                                                                                  \
    return ((Call*)dlsym(RTLD_NEXT, "P" #name))(a, b, c, d, e, f, g, h, i, j);               \
  }                                                                                          \
  int P##name(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word)                    \
      __attribute__((alias(#name)));
#define COLLECTIVE(name) COUNT(name, ++collectives)

COUNT(MPI_Bcast, fprintf(stderr, "collectives %d\n", collectives))
COUNT(MPI_Finalize, collectives = 0)
__attribute__((destructor)) static void tell(void) {
  fprintf(stderr, "at the end %d\n", collectives);
}
COLLECTIVE(MPI_Ibcast)
COLLECTIVE(MPI_Barrier)
COLLECTIVE(MPI_Ibarrier)
COLLECTIVE(MPI_Allreduce)
COLLECTIVE(MPI_Iallreduce)
COLLECTIVE(MPI_Allgather)
COLLECTIVE(MPI_Iallgather)
COLLECTIVE(MPI_Gather)
COLLECTIVE(MPI_Igather)
COLLECTIVE(MPI_Igatherv)
COLLECTIVE(MPI_Iscatter)
COLLECTIVE(MPI_Comm_dup)
COLLECTIVE(MPI_Comm_split)
COLLECTIVE(MPI_Comm_split_type)
#endif
