/* What `toporank run`, the preloads and the back ends agree on. It is C, for the preloads. */
#pragma once

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where launchers tell a process its rank. One launcher may run inside another, so the scheduler's
 * come last. */
#define TOPORANK_RANK_VARIABLES                                                                    \
  "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMI_ID", "PMIX_RANK", "MV2_COMM_WORLD_RANK", "MPIRUN_RANK", \
      "PALS_RANKID", "ALPS_APP_PE", "JSM_NAMESPACE_RANK", "FLUX_TASK_RANK",                        \
      "OMPI_MCA_ess_base_vpid", "OMPI_MCA_orte_ess_vpid", "SLURM_PROCID"

/* And its rank on its node. */
#define TOPORANK_LOCAL_RANK_VARIABLES                                                             \
  "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK", "MPI_LOCALRANKID", "PMI_LOCAL_RANK", \
      "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "JSM_NAMESPACE_LOCAL_RANK",               \
      "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"

/* ASan stops a program if any library is loaded before its own, for fear that it has malloc(). */
#define TOPORANK_ASAN_OPTION "verify_asan_link_order=0"

/* The variables below are not options: only the command sets them, for the jobs that it launches.
 */

/* Names a folder in which a launch leaves notes for the command; profile/receipt.hpp has the rest.
 */
#define TOPORANK_RECEIPT_VARIABLE "TOPORANK_INTERNAL_RECEIPT"

/* How far toporank has come in a launch in which no job begins. */
#define TOPORANK_IN_LAUNCHER "in-launcher" /* The preload was in an MPI launcher, */
#define TOPORANK_IN_RANK "in-rank"         /* and in a process that has rank 0. */
#define TOPORANK_IN_SESSION "in-session"   /* An MPI session was opened. */
#define TOPORANK_HAS_SPOKEN "has-spoken"   /* The launch has itself said why nothing is done. */

/* For `toporank verify`: a constructor has dealt out roles at random. */
#define TOPORANK_HAS_SCRAMBLED "has-scrambled"

/* A mark is an empty file, which even a full disk takes. */
static inline void mark_receipt(const char* mark) {
  const char* path = getenv(TOPORANK_RECEIPT_VARIABLE);
  const int folder = path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
  if (folder < 0) return;
  close(openat(folder, mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  close(folder);
}

/* Tells rank 0 which of its trials `toporank tune` is running. */
#define TOPORANK_TRIAL_VARIABLE "TOPORANK_INTERNAL_TRIAL"

/* Has mode=place deal the ranks out at random across the nodes, for `toporank verify --place`. */
#define TOPORANK_SCRAMBLE_VARIABLE "TOPORANK_INTERNAL_SCRAMBLE"

/* A trial runs in a copy of the working directory, and is still the same job. Both are canonical
 * paths. */
#define TOPORANK_COPY_VARIABLE "TOPORANK_INTERNAL_COPY"
#define TOPORANK_ORIGINAL_VARIABLE "TOPORANK_INTERNAL_ORIGINAL"

/* Set for verify's control run, in which exchanges on a topology carry zeros. */
#define TOPORANK_CONTROL_VARIABLE "TOPORANK_INTERNAL_CONTROL"
