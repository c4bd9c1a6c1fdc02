/* A preload that lets a launcher bind ranks to CPUs that this machine does not have. The mask is
 * kept in a file named after the process, so that it survives the launcher's exec. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE* open_mask(const char* mode) {
  char path[4096];
  snprintf(path, sizeof path, "%s/cpus.%d", getenv("PRETEND_SCRATCH"), (int)getpid());
  return fopen(path, mode);
}

int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t* cpuset) {
  (void)pid;
  FILE* file = open_mask("wb");
  if (!file) return -1;
  fwrite(cpuset, 1, cpusetsize, file);
  return fclose(file);
}

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t* cpuset) {
  (void)pid;
  FILE* file = open_mask("rb");
  memset(cpuset, file ? 0 : 0xff, cpusetsize);
  if (!file) return 0;
  const size_t got = fread(cpuset, 1, cpusetsize, file);
  return fclose(file) == 0 && got > 0 ? 0 : -1;
}
