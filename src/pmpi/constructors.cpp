// MPI's four topology constructors, and the two calls that predict them.
#include "pmpi/guard.hpp"
#include "pmpi/interpose.hpp"
#include "pmpi/lifecycle.hpp"
#include "pmpi/recorder.hpp"
#include "runtime/announce.hpp"
#include "runtime/dist_graph.hpp"
#include "runtime/reorder.hpp"
#include "runtime/whole_topology.hpp"

namespace toporank {
namespace {

/// A program that is left alone is weighed only so often, and told at most once.
constexpr int most_weighings = 3;
std::atomic<int> weighings{0};

bool have_other_degrees(MPI_Comm a, MPI_Comm b) {
  const auto degrees = [](MPI_Comm comm) {
    std::array<int, 3> counts{};
    PMPI_Dist_graph_neighbors_count(comm, counts.data(), &counts[1], &counts[2]);
    return std::pair(counts[0], counts[1]);
  };
  return degrees(a) != degrees(b);
}

OwnedComm reorder_graph(Reordering& reordering) {
  const Channel& channel = reordering.channel();
  const bool guarded = reordering.options().guard && !reordering.agreement().used_info_keys;
  if (guarded && channel.any(guard::family_count() >= guard::most_families)) {
    throw MpiFailure(
        MPI_ERR_OTHER,
        fmt::format("{} guarded communicators exist already; free some, or set guard=off",
                    guard::most_families));
  }
  reordering.decide();
  if (!reordering.moves_ranks()) return {};
  OwnedComm result = reordering.construct();
  if (!guarded) return result;
  OwnedComm twin = reordering.construct_unreordered();
  OwnedComm votes = private_split(channel.comm());
  const bool degrees_moved = channel.any(have_other_degrees(result.get(), twin.get()));
  try {
    channel.together(Phase::construct, [&] {
      guard::watch(result.get(), std::move(twin), std::move(votes), degrees_moved,
                   reordering.options().verbose);
    });
  } catch (const MpiFailure&) {
    guard::unwatch(result.get());
    throw;
  }
  return result;
}

/// Misuse of these cannot be detected, so unless asked this only finds out what is being missed.
void weigh(const char* call, Reordering& reordering) {
  Options& options = reordering.options();
  if (options.mode == Mode::scramble || reordering.channel().any(weighings >= most_weighings))
    return;
  if (!reordering.channel().any(options.verbose > 0)) return;
  ++weighings;
  options.effort = Effort::fast;
  reordering.decide();
  if (reordering.report().moved > 0) weighings = most_weighings;
  if (!reordering.channel().is_root()) return;
  if (reordering.report().moved > 0) {
    announce_missed_gain(options, call, reordering.report());
  } else if (options.verbose > 1) {
    announce_decision(options, call, reordering.report());
  }
}

/// `reorder` returns whether it has set the result. If not, for whatever reason, MPI gets the
/// program's own arguments with reorder=0 and has the last word on them.
template <class Reorder>
int create(const char* call, MPI_Comm comm, Topology& topology, MPI_Info info, int reorder_flag,
           MPI_Comm* result, Reorder reorder) {
  const Inside inside;
  bool done = false;
  if (can_have_topology(comm)) {
    Reordering reordering(call, comm, topology);
    try {
      done = reordering.agree(info, reorder_flag != 0 && result && !recorder::is_on()) &&
             reorder(reordering);
    } catch (const MpiFailure& failure) {
      reordering.abandon(failure.what());
    }
  }
  const int status = done ? MPI_SUCCESS : topology.construct(comm, false, result);
  return status == MPI_SUCCESS ? guard::derive(comm, {*result}, guard::Derivation::other) : status;
}

int create_graph(const char* call, MPI_Comm comm, Topology&& graph, MPI_Info info, int reorder,
                 MPI_Comm* result) {
  return create(call, comm, graph, info, reorder, result, [&](Reordering& reordering) {
    *result = reorder_graph(reordering).release();
    reordering.conclude();
    return *result != MPI_COMM_NULL;
  });
}

int create_whole(const char* call, MPI_Comm comm, WholeTopology&& topology, int reorder,
                 MPI_Comm* result) {
  return create(call, comm, topology, MPI_INFO_NULL, reorder, result, [&](Reordering& reordering) {
    if (reordering.options().constructors != Constructors::all) {
      weigh(call, reordering);
      return false;
    }
    std::optional<RankLayout> layout;
    reordering.channel().together(Phase::locate, [&] {
      if (!reordering.channel().is_root()) return;
      layout = known_layout(comm);
      require(
          layout.has_value(),
          "constructors=all must be set before MPI_Init, and serves only its own MPI_COMM_WORLD");
    });
    const RankLayout none;
    reordering.decide(layout ? &*layout : &none);
    const bool moves = reordering.moves_ranks();
    if (moves) *result = reordering.construct().release();
    reordering.conclude();
    return moves;
  });
}

/// Works out alone what the constructor decides together, which gives the same by design.
int predict(auto& call, WholeTopology&& topology) {
  const Inside inside;
  MPI_Comm comm = call.template at<0>();
  const int status = call.forward();
  if (status != MPI_SUCCESS) return status;
  try {
    Agreement agreement;
    read_options(MPI_INFO_NULL, agreement);
    const Mode mode = agreement.options.mode;
    const auto layout = known_layout(comm);
    if (!layout || (mode != Mode::reorder && mode != Mode::scramble)) return status;
    const Channel channel(comm);
    topology.examine(channel.size());
    if (channel.rank() >= topology.member_count(channel.size())) return status;
    ThreadWorkers alone;
    *call.last() =
        plan_ranks(topology.traffic(), *layout, agreement.options, alone).new_rank[channel.rank()];
  } catch (const std::exception&) {
    // The constructor fails alike, says why, and keeps the order that MPI has just given.
  }
  return status;
}

int adjacent(Call<decltype(PMPI_Dist_graph_create_adjacent)>& call) {
  const auto& [comm, in, sources, in_weights, out, destinations, out_weights, info, reorder,
               result] = call.arguments;
  return create_graph(
      call.name, comm,
      AdjacentGraph({in, sources, in_weights}, {out, destinations, out_weights}, info), info,
      reorder, result);
}

int general(Call<decltype(PMPI_Dist_graph_create)>& call) {
  const auto& [comm, count, sources, degrees, destinations, weights, info, reorder, result] =
      call.arguments;
  return create_graph(call.name, comm,
                      GeneralGraph(count, sources, degrees, destinations, weights, info), info,
                      reorder, result);
}

/// The Cartesian and graph calls have the same shape: a count and two arrays.
template <class Kind>
int whole(auto& call) {
  const auto& [comm, count, first, second, reorder, result] = call.arguments;
  return create_whole(call.name, comm, Kind(count, first, second), reorder, result);
}

template <class Kind>
int whole_map(auto& call) {
  return predict(call, Kind(call.template at<1>(), call.template at<2>(), call.template at<3>()));
}

}  // namespace
}  // namespace toporank

using namespace toporank;

TOPORANK_REPLACE(MPI_Dist_graph_create_adjacent, 10, adjacent)
TOPORANK_REPLACE(MPI_Dist_graph_create, 9, general)
TOPORANK_REPLACE(MPI_Cart_create, 6, whole<CartesianTopology>)
TOPORANK_REPLACE(MPI_Graph_create, 6, whole<GraphTopology>)
TOPORANK_REPLACE(MPI_Cart_map, 5, whole_map<CartesianTopology>)
TOPORANK_REPLACE(MPI_Graph_map, 5, whole_map<GraphTopology>)
