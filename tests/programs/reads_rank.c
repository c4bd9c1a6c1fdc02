/* Compares its rank in MPI with the launcher's variable. usage: NAME=VARIABLE reads_rank 'WAY WHEN'
 * WAY is getenv, environ, child or fork. WHEN is before or after MPI_Init. */
#define _GNU_SOURCE
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int read_by(const char* way, const char* name) {
  if (strcmp(way, "getenv") == 0) return atoi(getenv(name));
  for (char** entry = environ; strcmp(way, "environ") == 0 && *entry; ++entry) {
    if (strncmp(*entry, name, strlen(name)) == 0) return atoi(strchr(*entry, '=') + 1);
  }
  char command[64];
  snprintf(command, sizeof command, "exit $%s", name);
  int status = 0;
  if (strcmp(way, "child") == 0) {
    status = system(command);
  } else if (fork() == 0) {
    _exit(atoi(getenv(name)));
  } else {
    wait(&status);
  }
  return WEXITSTATUS(status);
}

int main(int argc, char** argv) {
  const char* name = getenv("NAME");
  const char* way = strtok(argv[1], " ");
  const int is_early = strcmp(strtok(NULL, " "), "before") == 0;
  const int before = is_early ? read_by(way, name) : -1;
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int agrees = (is_early ? before : read_by(way, name)) == rank;
  dprintf(STDOUT_FILENO, "%s\n", agrees ? "same" : "differs");
  MPI_Finalize();
  return 0;
}
