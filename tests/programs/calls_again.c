/* Makes a graph four times, with an MPI_Bcast after each: the first time, with other weights, with
 * the same again, and with reorder=0. */
#include <mpi.h>

int main(int argc, char** argv) {
  int me = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int partner = (me + size / 2) % size;
  for (int call = 0; call < 4; ++call) {
    int weight = call == 0 ? 5 : 7;
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &partner, &weight, 1, &partner, &weight,
                                   MPI_INFO_NULL, call < 3, &graph);
    MPI_Bcast(&weight, 1, MPI_INT, 0, MPI_COMM_SELF);
  }
  return MPI_Finalize();
}
