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

/* `toporank run` makes an empty file and names it in TOPORANK_RECEIPT, so that it can speak for a
 * job that says nothing. Rank 0 marks the file as the job starts, and removes it once it has said
 * its line, which works on a full disk too. */
static inline const char* receipt_path(void) {
  const char* path = getenv("TOPORANK_RECEIPT");
  return path && strstr(path, "/.toporank-") ? path : "";
}

enum ReceiptSize { receipt_of_running_job = 1, receipt_of_placed_job = 2 };

/* An earlier job of the same script may have removed it. The mark is a number of NULs, which take
 * no room on the disk, and is followed by the folder of the job's snapshots if that can be written.
 */
static inline int mark_receipt(enum ReceiptSize size, const char* snapshots) {
  const int file = open(receipt_path(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  const int failed =
      ftruncate(file, size) != 0 || pwrite(file, snapshots, strlen(snapshots), size) < 0;
  close(file);
  return failed;
}

static inline int remove_receipt(void) { return unlink(receipt_path()); }

/* `toporank verify` names a folder here, which gets an entry for each path that the launch changes.
 */
#define TOPORANK_JOURNAL_VARIABLE "TOPORANK_VERIFY_JOURNAL"
#define TOPORANK_JOURNAL_LIBRARY "toporank/journal.so" /* From the folder of the drop-in. */

/* Set for verify's control run, in which exchanges on a topology carry zeros. */
#define TOPORANK_CONTROL_VARIABLE "TOPORANK_VERIFY_CONTROL"
