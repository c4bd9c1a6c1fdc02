/* A preload that makes an MPI usable with many ranks on few cores. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int naps;
__attribute__((constructor)) static void read_setting(void) {
  naps = getenv("TESTBED_NAPS") != NULL;
}

/* A rank that yields loses a whole time slice to any busy process, and keeps an idle core busy. The
 * shortest sleep does neither, but adds some 50 us to each wait, so the benchmarks do without. */
int sched_yield(void) {
  return naps ? nanosleep(&(struct timespec){.tv_nsec = 1}, NULL) : (int)syscall(SYS_sched_yield);
}

/* MPICH 4.0 spins while it waits, which starves the ranks that share its core. */
unsigned ucp_worker_progress(void* worker) {
  static unsigned (*real)(void*);
  if (!real) real = dlsym(dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD), "ucp_worker_progress");
  const unsigned events = real(worker);
  if (events == 0) sched_yield();
  return events;
}

/* Over TCP, MPICH 4.0.2 waits for ever in MPI_Finalize for this close. */
void* ucp_disconnect_nb(void* endpoint) {
  (void)endpoint;
  return NULL;
}
