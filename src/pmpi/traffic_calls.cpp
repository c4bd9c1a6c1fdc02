// The one table of the calls that communicate. The guard and the recorder both work from it.
#include "pmpi/traffic_rules.hpp"

using namespace toporank::rules;
using toporank::guard::SendMode;

// ROW(name, parameters, form, place, meaning, volume); COUNTED adds the large-count form.
#define ROW(NAME, n, ...) \
  TOPORANK_INTERPOSE(NAME, n, (is_wanted<__VA_ARGS__>()), communicate<__VA_ARGS__>)
#if HAVE_LARGE_COUNT
#define COUNTED(NAME, n, ...) ROW(NAME, n, __VA_ARGS__) ROW(NAME##_c, n, __VA_ARGS__)
#else
#define COUNTED ROW
#endif

#if HAVE_PERSISTENT_COLLECTIVES
#define PERSISTENT(Name, n, ...) COUNTED(MPI_##Name##_init, n, Persistent, __VA_ARGS__)
#elif HAVE_MPIX_COLLECTIVES
#define PERSISTENT(Name, n, ...) ROW(MPIX_##Name##_init, n, Persistent, __VA_ARGS__)
#else
#define PERSISTENT(...)
#endif

// A collective's communicator is its last parameter; the other forms add one and two after it.
#define COLLECTIVE(Name, Iname, n, n_nonblocking, n_persistent, ...)           \
  COUNTED(MPI_##Name, n, Blocking, OnComm<(n)-1>, __VA_ARGS__)                 \
  COUNTED(MPI_##Iname, n_nonblocking, Nonblocking, OnComm<(n)-1>, __VA_ARGS__) \
  PERSISTENT(Name, n_persistent, OnComm<(n)-1>, __VA_ARGS__)

#define SEND(Name, Iname, Form)                                         \
  COUNTED(MPI_##Name, 6, Form, OnComm<5>, Pair, Sends<1, 2, 3>)         \
  COUNTED(MPI_##Iname, 7, Nonblocking, OnComm<5>, Pair, Sends<1, 2, 3>) \
  COUNTED(MPI_##Name##_init, 7, Persistent, OnComm<5>, Pair, Sends<1, 2, 3>)

// The window is last, and the form that returns a request adds it after that.
#define ONE_SIDED(Name, Rname, n, n_with_request, ...)                 \
  COUNTED(MPI_##Name, n, Blocking, OnWindow<(n)-1>, Pair, __VA_ARGS__) \
  COUNTED(MPI_##Rname, n_with_request, Nonblocking, OnWindow<(n)-1>, Pair, __VA_ARGS__)

// clang-format off
SEND(Send,  Isend,  BlockingSend<SendMode::standard>)
SEND(Ssend, Issend, BlockingSend<SendMode::synchronous>)
SEND(Rsend, Irsend, BlockingSend<SendMode::standard>)
SEND(Bsend, Ibsend, Blocking)

COUNTED(MPI_Recv,              7, BlockingReceive,        OnComm<5>,  Pair, Uncounted)
COUNTED(MPI_Irecv,             7, Nonblocking,            OnComm<5>,  Pair, Uncounted)
COUNTED(MPI_Recv_init,         7, Persistent,             OnComm<5>,  Pair, Uncounted)
COUNTED(MPI_Sendrecv,         12, BlockingExchange<5, 8>, OnComm<10>, Pair, Sends<1, 2, 3>)
COUNTED(MPI_Sendrecv_replace,  9, BlockingExchange<0, 5>, OnComm<7>,  Pair, Sends<1, 2, 3>)
ROW(MPI_Probe,                 4, BlockingProbe,          OnComm<2>,  Pair, Uncounted)
ROW(MPI_Mprobe,                5, BlockingProbe,          OnComm<2>,  Pair, Uncounted)
ROW(MPI_Iprobe,                5, Blocking,               OnComm<2>,  Pair, Uncounted)
ROW(MPI_Improbe,               6, Blocking,               OnComm<2>,  Pair, Uncounted)
#if HAVE_ISENDRECV
COUNTED(MPI_Isendrecv,        12, Nonblocking,            OnComm<10>, Pair, Sends<1, 2, 3>)
COUNTED(MPI_Isendrecv_replace, 9, Nonblocking,            OnComm<7>,  Pair, Sends<1, 2, 3>)
#endif
#if HAVE_PARTITIONED
ROW(MPI_Psend_init,            9, Persistent,             OnComm<6>,  Pair, SendsPartitions)
ROW(MPI_Precv_init,            9, Persistent,             OnComm<6>,  Pair, Uncounted)
#endif

COLLECTIVE(Neighbor_allgather,   Ineighbor_allgather,   7,  8,  9, Neighbourly, SendsToNeighbours<1, 2>)
COLLECTIVE(Neighbor_allgatherv,  Ineighbor_allgatherv,  8,  9, 10, Neighbourly, SendsToNeighbours<1, 2>)
COLLECTIVE(Neighbor_alltoall,    Ineighbor_alltoall,    7,  8,  9, Neighbourly, SendsToNeighbours<1, 2>)
COLLECTIVE(Neighbor_alltoallv,   Ineighbor_alltoallv,   9, 10, 11, Neighbourly, SendsToNeighbours<1, 3>)
COLLECTIVE(Neighbor_alltoallw,   Ineighbor_alltoallw,   9, 10, 11, Neighbourly, SendsToNeighbours<1, 3>)
COLLECTIVE(Alltoall,             Ialltoall,             7,  8,  9, Ordered,     SendsToAll<1, 2, 4, 5>)
COLLECTIVE(Alltoallv,            Ialltoallv,            9, 10, 11, Ordered,     SendsToAll<1, 3, 5, 7>)
COLLECTIVE(Alltoallw,            Ialltoallw,            9, 10, 11, Ordered,     SendsToAll<1, 3, 5, 7>)
COLLECTIVE(Allgather,            Iallgather,            7,  8,  9, Ordered,     Uncounted)
COLLECTIVE(Allgatherv,           Iallgatherv,           8,  9, 10, Ordered,     Uncounted)
COLLECTIVE(Gather,               Igather,               8,  9, 10, Ordered,     Uncounted)
COLLECTIVE(Gatherv,              Igatherv,              9, 10, 11, Ordered,     Uncounted)
COLLECTIVE(Scatter,              Iscatter,              8,  9, 10, Ordered,     Uncounted)
COLLECTIVE(Scatterv,             Iscatterv,             9, 10, 11, Ordered,     Uncounted)
COLLECTIVE(Scan,                 Iscan,                 6,  7,  8, Ordered,     Uncounted)
COLLECTIVE(Exscan,               Iexscan,               6,  7,  8, Ordered,     Uncounted)
COLLECTIVE(Reduce_scatter,       Ireduce_scatter,       6,  7,  8, Ordered,     Uncounted)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, 6,  7,  8, Ordered,     Uncounted)
COLLECTIVE(Bcast,                Ibcast,                5,  6,  7, Rooted<3>,   Uncounted)
COLLECTIVE(Allreduce,            Iallreduce,            6,  7,  8, Reduces<4>,  Uncounted)
COLLECTIVE(Reduce,               Ireduce,               7,  8,  9, Reduces<4, Rooted<5>>, Uncounted)

ONE_SIDED(Put,            Rput,             8,  9, Sends<1, 2, 3>)
ONE_SIDED(Get,            Rget,             8,  9, Fetches<1, 2, 3>)
ONE_SIDED(Accumulate,     Raccumulate,      9, 10, Sends<1, 2, 3>)
ONE_SIDED(Get_accumulate, Rget_accumulate, 12, 13, GetsAndAccumulates)
ROW(MPI_Fetch_and_op,     7, Blocking, OnWindow<6>, Pair, FetchesAndOperates)
ROW(MPI_Compare_and_swap, 7, Blocking, OnWindow<6>, Pair, ComparesAndSwaps)
// clang-format on
