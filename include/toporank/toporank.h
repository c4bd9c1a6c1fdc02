/* toporank: topology-aware rank reordering for MPI.
 *
 * After a reorder, the process with new rank r plays vertex r: it has the neighbours that old rank
 * r declared, and must load or migrate its data by new rank. Rank 0 stays rank 0.
 *
 * Functions return MPI_SUCCESS or an MPI error class. A collective one returns the same on every
 * rank, and leaves the decision to the caller: no error handler is called. `info` may be
 * MPI_INFO_NULL, or hold toporank_ keys, which beat the TOPORANK_ environment variables. */
#ifndef TOPORANK_TOPORANK_H
#define TOPORANK_TOPORANK_H

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The cause of this thread's last failure. Valid until its next call. */
const char* toporank_last_error(void);

/* ---- Graphs ---- */

/* Collective. As MPI_Dist_graph_create_adjacent, but `reorder` works. */
int toporank_dist_graph_create_adjacent(MPI_Comm comm, int indegree, const int sources[],
                                        const int* sourceweights, int outdegree,
                                        const int destinations[], const int* destweights,
                                        MPI_Info info, int reorder, MPI_Comm* graph_comm);

/* Collective. As MPI_Dist_graph_create, but `reorder` works. */
int toporank_dist_graph_create(MPI_Comm comm, int n, const int sources[], const int degrees[],
                               const int destinations[], const int* weights, MPI_Info info,
                               int reorder, MPI_Comm* graph_comm);

/* Collective. The rank that the constructors would give this process, from the edges that leave
 * it. Creates nothing. `weights` may be MPI_UNWEIGHTED. */
int toporank_compute_rank(MPI_Comm comm, int outdegree, const int destinations[],
                          const int* weights, MPI_Info info, int* new_rank);

/* ---- Grids ---- */

/* Which cells of a grid exchange how much. Weights are in any one unit; NULL means all ones. The
 * caller frees a stencil, which it may do as soon as the communicator exists. */
typedef struct toporank_stencil toporank_stencil;

/* Each rank sends weights[i] to the rank that lies offsets[i * ndims ...] away. */
int toporank_stencil_create(int ndims, int count, const int offsets[], const int weights[],
                            toporank_stencil** stencil);

/* Up to `radius` ranks along each axis; one weight an axis. */
int toporank_stencil_star(int ndims, int radius, const int weights[], toporank_stencil** stencil);

/* Diagonals too; an offset weighs as much as the lightest axis that it moves along. */
int toporank_stencil_box(int ndims, int radius, const int weights[], toporank_stencil** stencil);

/* All-to-alls along grid lines, as in a pencil FFT; one weight an axis, for how often. */
int toporank_stencil_lines(int ndims, const int weights[], toporank_stencil** stencil);

/* The halo exchange of a block of `extents` cells, `halo` cells deep: across faces, and with
 * `diagonals` across edges and corners too. Weights are cells. All ranks give the same extents,
 * such as the largest block's.
 *
 * `order` says how the caller numbers its ranks: MPI_ORDER_C if the last axis varies fastest, and
 * MPI_ORDER_FORTRAN if the first does. toporank_cart_create() takes its dims and periods in the
 * axis order of the extents. MPI's own axes are row-major, so for MPI_ORDER_FORTRAN the caller's
 * axis d is the communicator's axis ndims - 1 - d. */
int toporank_stencil_block(int ndims, const int extents[], int halo, int diagonals, int order,
                           toporank_stencil** stencil);

void toporank_stencil_free(toporank_stencil* stencil);

/* Collective. As MPI_Cart_create, but always reorders; a NULL stencil is the star of radius 1. The
 * result is an ordinary Cartesian communicator, or MPI_COMM_NULL on ranks past the grid's size. */
int toporank_cart_create(MPI_Comm comm, int ndims, const int dims[], const int periods[],
                         const toporank_stencil* stencil, MPI_Info info, MPI_Comm* cart_comm);

/* Collective. Replaces the zeros in `dims` so that a mesh of `extents` cells, cut into the size of
 * `comm` blocks, has the cheapest halo exchange on this machine. `periods` may be NULL for none. */
int toporank_dims_create(MPI_Comm comm, int ndims, const int extents[], const int periods[],
                         int dims[]);

/* ---- Migration ---- */

/* Collective over a communicator that this library made, or a duplicate. Sends the items that this
 * process holds for its old rank to the process that now plays it, and receives those of its own
 * new rank. Counts may differ between ranks and be zero; the datatypes must have one signature.
 * `*received` is laid out by `datatype`; release it with toporank_free(). */
int toporank_migrate(MPI_Comm comm, const void* items, MPI_Count count, MPI_Datatype datatype,
                     void** received, MPI_Count* received_count);

/* Collective. The reverse: returns each role's items to the process whose old rank it was. */
int toporank_migrate_back(MPI_Comm comm, const void* items, MPI_Count count, MPI_Datatype datatype,
                          void** received, MPI_Count* received_count);

void toporank_free(void* received);

/* Returns room for `count` items, or NULL to fail the call on all ranks. */
typedef void* (*toporank_allocator)(MPI_Count count, void* context);

/* Collective. Either of the two, into the caller's own memory, which must not overlap `items`. */
int toporank_migrate_into(MPI_Comm comm, int back, const void* items, MPI_Count count,
                          MPI_Datatype datatype, toporank_allocator allocate, void* context);

/* ---- Reports ---- */

/* Traffic is in the units of the weights, with both directions added. */
typedef struct toporank_level {
  const char* name; /* "switch", "node", "socket", "numa", "l3" or "core" */
  int64_t before;   /* between, say, sockets of one node; for "core", inside the last level */
  int64_t after;
} toporank_level;

typedef struct toporank_figures {
  double cost;
  int64_t off_node;
  int64_t busiest_load; /* the off-node traffic of the node that has most */
  const char* busiest_host;
} toporank_figures;

typedef struct toporank_phase {
  const char* name;
  double seconds;
} toporank_phase;

/* Its layout is fixed: further figures come from toporank_get_figure(). In mode=advise, `after` is
 * what would have been. */
typedef struct toporank_report {
  int size;
  const int* new_rank; /* indexed by old rank */
  const int* old_rank; /* indexed by new rank */
  int moved;           /* how many ranks changed */
  const char* reason;  /* why they did or did not */
  const char* mapper;
  const char* machine;
  toporank_figures before;
  toporank_figures after;
  int level_count; /* zero if nothing was measured */
  const toporank_level* levels;
  double seconds; /* the whole call, on this rank */
  int phase_count;
  const toporank_phase* phases;
  double mapping_cpu_seconds;  /* of all ranks together */
  double mapping_path_seconds; /* CPU time along the longest path through them */
} toporank_report;

/* Local. The report of a communicator that this library made, or of a duplicate; MPI_ERR_COMM for
 * any other. The communicator owns the report. */
int toporank_get_report(MPI_Comm comm, const toporank_report** report);

/* Local. One figure of that report by its name; MPI_ERR_ARG for a name that this version lacks.
 *   "speedup"        how many times as fast an exchange is predicted to run as in the old order
 *   "least_speedup"  the same on the least favourable network that is plausible */
int toporank_get_figure(MPI_Comm comm, const char* name, double* value);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
