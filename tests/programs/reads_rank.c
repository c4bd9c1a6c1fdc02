/* Compares its rank in MPI with the launcher's variable. usage: NAME=VARIABLE reads_rank WHEN
 * WHEN is after (MPI_Init), or a way to read it before: getenv, environ, child or fork. */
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
  const int before = strcmp(argv[1], "after") == 0 ? -1 : read_by(argv[1], name);
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int agrees = (before < 0 || before == rank) && atoi(getenv(name)) == rank;
  dprintf(STDOUT_FILENO, "%s\n", agrees ? "same" : "differs");
  MPI_Finalize();
  return 0;
}
