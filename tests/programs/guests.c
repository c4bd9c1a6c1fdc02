/* Libraries that share a process with the drop-in, one for each definition. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(default)
typedef uintptr_t Word;
typedef int Call(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

#if defined(PGAS)
/* A runtime with ranks of its own. */
int shmem_my_pe(void) { return 0; }

#elif defined(READS_RANK)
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
