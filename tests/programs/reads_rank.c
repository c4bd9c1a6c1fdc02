/* Compares its rank in MPI with the launcher's variable, which it reads before and after MPI_Init.
 * Without NAMES_VARIABLE it learns the name only after MPI_Init, from the file "variable". */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  int rank = 0;
  char name[64] = "";
#ifdef NAMES_VARIABLE
  const char* early = getenv("OMPI_COMM_WORLD_RANK");
  const int before = atoi(early ? early : getenv("PMI_RANK"));
#endif
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#ifndef NAMES_VARIABLE
  const int before = rank;
#endif
  FILE* file = fopen("variable", "r");
  if (!file || fscanf(file, "%63s", name) != 1) return 1;
  fclose(file);
  dprintf(STDOUT_FILENO, "%s\n", before == rank && atoi(getenv(name)) == rank ? "same" : "differs");
  MPI_Finalize();
  return 0;
}
