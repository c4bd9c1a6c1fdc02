/* A preload that lets a launcher bind ranks to CPUs that this machine does not have. The mask lives
 * in the environment, so that it survives the launcher's exec. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { most_cpus = 1024 };

int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t* cpuset) {
  (void)pid;
  char list[5 * most_cpus + 1] = "";
  size_t length = 0;
  for (size_t cpu = 0; cpu < 8 * cpusetsize && cpu < most_cpus; ++cpu) {
    if (CPU_ISSET_S(cpu, cpusetsize, cpuset))
      length += snprintf(list + length, sizeof list - length, "%zu,", cpu);
  }
  return setenv("PRETEND_CPUS", list, 1);
}

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t* cpuset) {
  (void)pid;
  char* list = getenv("PRETEND_CPUS");
  memset(cpuset, list ? 0 : 0xff, cpusetsize);
  for (; list && *list; ++list) CPU_SET_S(strtoul(list, &list, 10), cpusetsize, cpuset);
  return 0;
}
