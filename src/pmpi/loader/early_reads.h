/* What the program has learnt of its rank from the launcher's variables, before MPI_Init. */
#pragma once

typedef struct {
  const char* rank_variable; /* The first that it has read, or null. */
  const void* caller;        /* Of that getenv(). */
  int has_read_local_rank;
} EarlyReads;

/* The drop-in exports one by this name. */
#define TOPORANK_EARLY_READS "toporank_early_reads"
