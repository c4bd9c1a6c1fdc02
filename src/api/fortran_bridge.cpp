// The calls of toporank.f90 that have MPI handles among their arguments, which only C can convert.
#include <toporank/toporank.h>

#pragma GCC visibility push(default)
extern "C" {

int toporank_f_cart_create(MPI_Fint comm, int ndims, const int* dims, const int* periods,
                           const toporank_stencil* stencil, const MPI_Fint* info,
                           MPI_Fint* cart_comm) {
  MPI_Comm made = MPI_COMM_NULL;
  const int status = toporank_cart_create(MPI_Comm_f2c(comm), ndims, dims, periods, stencil,
                                          info ? MPI_Info_f2c(*info) : MPI_INFO_NULL, &made);
  *cart_comm = MPI_Comm_c2f(made);
  return status;
}

int toporank_f_dims_create(MPI_Fint comm, int ndims, const int* extents, const int* periods,
                           int* dims) {
  return toporank_dims_create(MPI_Comm_f2c(comm), ndims, extents, periods, dims);
}

int toporank_f_graph_create(MPI_Fint comm, int indegree, const int* sources,
                            const int* sourceweights, int outdegree, const int* destinations,
                            const int* destweights, const MPI_Fint* info, MPI_Fint* graph_comm) {
  MPI_Comm made = MPI_COMM_NULL;
  const int status = toporank_dist_graph_create_adjacent(
      MPI_Comm_f2c(comm), indegree, sources, sourceweights, outdegree, destinations, destweights,
      info ? MPI_Info_f2c(*info) : MPI_INFO_NULL, 1, &made);
  *graph_comm = MPI_Comm_c2f(made);
  return status;
}

int toporank_f_migrate(MPI_Fint comm, int back, const void* items, int64_t count, MPI_Fint datatype,
                       void** received, int64_t* received_count) {
  MPI_Count arrived = 0;
  const int status = (back != 0 ? toporank_migrate_back : toporank_migrate)(
      MPI_Comm_f2c(comm), items, count, MPI_Type_f2c(datatype), received, &arrived);
  *received_count = arrived;
  return status;
}

int toporank_f_old_rank(MPI_Fint comm, int new_rank, int* old_rank) {
  const toporank_report* report = nullptr;
  const int status = toporank_get_report(MPI_Comm_f2c(comm), &report);
  if (status != MPI_SUCCESS) return status;
  if (new_rank < 0 || new_rank >= report->size) return MPI_ERR_RANK;
  *old_rank = report->old_rank[new_rank];
  return MPI_SUCCESS;
}
}
#pragma GCC visibility pop
