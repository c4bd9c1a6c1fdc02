/* A program with its own Scotch and rand(), which a reorder must leave as they are. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <scotch.h>

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  srand(5);
  const int expected = rand();
  srand(5);

  const int partner = (rank + size / 2) % size;
  MPI_Comm graph;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &partner, MPI_UNWEIGHTED, 1, &partner,
                                 MPI_UNWEIGHTED, MPI_INFO_NULL, 1, &graph);

  SCOTCH_Num starts[] = {0, 1, 2, 3, 4};
  SCOTCH_Num ends[] = {2, 3, 0, 1};
  SCOTCH_Num parts[4];
  SCOTCH_Graph pairs;
  SCOTCH_Strat strategy;
  SCOTCH_graphInit(&pairs);
  SCOTCH_stratInit(&strategy);
  SCOTCH_graphBuild(&pairs, 0, 4, starts, NULL, NULL, NULL, 4, ends, NULL);
  const int parted = SCOTCH_graphPart(&pairs, 2, &strategy, parts) == 0 && parts[0] == parts[2] &&
                     parts[0] != parts[1];
  if (rank == 0)
    printf("width kept %d, parted %d, rand kept %d\n", SCOTCH_numSizeof() == sizeof(SCOTCH_Num),
           parted, rand() == expected);
  MPI_Finalize();
  return 0;
}
