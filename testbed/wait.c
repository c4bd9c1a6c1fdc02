/* A preload that makes MPICH over UCX usable with many ranks on few cores. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <stddef.h>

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
