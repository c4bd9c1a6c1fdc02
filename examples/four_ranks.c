/* Plain MPI. Four ranks declare that 0 talks to 2 and 1 to 3, and print where each role ends up.
 * Launched as two nodes of two, both pairs cross the network unless reorder=1 is honoured. */
#include <mpi.h>
#include <stdio.h>

enum { ranks = 4 };

/* A node goes by the lowest world rank on it, which also works where nodes share a host name. */
static int first_rank_on_node(int world_rank) {
  MPI_Comm node;
  int first = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Allreduce(&world_rank, &first, 1, MPI_INT, MPI_MIN, node);
  MPI_Comm_free(&node);
  return first;
}

int main(int argc, char** argv) {
  int world_rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size != ranks) {
    if (world_rank == 0) fprintf(stderr, "four_ranks needs %d ranks\n", ranks);
    MPI_Finalize();
    return 2;
  }

  int partner = (world_rank + 2) % ranks;
  int weight = 1000;
  MPI_Comm graph;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &partner, &weight, 1, &partner, &weight,
                                 MPI_INFO_NULL, 1, &graph);

  /* From here on this process plays `role`, with that role's neighbours and data. */
  int role = 0;
  int heard = -1;
  MPI_Comm_rank(graph, &role);
  MPI_Dist_graph_neighbors(graph, 1, &partner, &weight, 1, &partner, &weight);
  MPI_Neighbor_allgather(&role, 1, MPI_INT, &heard, 1, MPI_INT, graph);

  const int mine[4] = {world_rank, first_rank_on_node(world_rank), partner, heard};
  int all[ranks][4];
  MPI_Gather(mine, 4, MPI_INT, all, 4, MPI_INT, 0, graph);
  for (int r = 0; role == 0 && r < ranks; ++r) {
    printf("role %d: process %d on node %c, neighbour %d, heard %d, %s\n", r, all[r][0],
           'A' + (all[r][1] > 0), all[r][2], all[r][3],
           all[r][1] == all[all[r][2]][1] ? "same node" : "across the network");
  }
  MPI_Comm_free(&graph);
  MPI_Finalize();
  return 0;
}
