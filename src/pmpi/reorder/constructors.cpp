#include "reorder/constructors.hpp"

#include <map>

#include "calls/inside.hpp"
#include "loader/objects.h"
#include "runtime/announce.hpp"
#include "runtime/dist_graph.hpp"
#include "runtime/locate.hpp"
#include "runtime/reorder.hpp"
#include "runtime/whole_topology.hpp"
#include "runtime/world.hpp"

namespace toporank {
namespace {

bool has_closing_line = false;
const RankLayout* world_layout = nullptr;

/// Where the ranks of `comm` run, if that is known without communicating.
std::optional<RankLayout> known_layout(MPI_Comm comm) {
  if (!world_layout) return std::nullopt;
  // Nodes are numbered as locate() would number them, so that both give one placement.
  RankLayout layout;
  std::map<int, int> renumbered;
  for (const int rank : world_ranks_of(comm)) {
    if (rank == MPI_UNDEFINED) return std::nullopt;
    int& node = layout.bindings.emplace_back(world_layout->bindings[rank]).location.node;
    const auto [entry, is_new] = renumbered.try_emplace(node, renumbered.size());
    if (is_new) layout.nodes.push_back(world_layout->nodes[node]);
    node = entry->second;
  }
  return layout;
}

/// Every constructor asks, and with hundreds of libraries a search takes longer than the call.
bool has_reorder_library() {
  thread_local std::uint64_t changes_when_searched = 0;
  thread_local bool found = false;
  std::uint64_t changes = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* result) {
        *static_cast<std::uint64_t*>(result) = object->dlpi_adds + object->dlpi_subs;
        return 1;
      },
      &changes);
  if (std::exchange(changes_when_searched, changes) == changes) return found;
  found = false;
  for (const link_map* object = first_object(); object; object = object->l_next)
    found |= std::string_view(soname_of(object)).starts_with("libtoporank_reorder.");
  return found;
}

/// One call of a constructor by the program.
struct Request {
  const char* name;
  MPI_Comm comm;
  ConstructorArgs& args;
  bool is_distributed;
  MPI_Info info;
  int reorder;
  MPI_Comm* result;
};

/// Most programs pass reorder=1 for a grid without a thought, so a watched one is not told of that.
void tell_of_declaring(const Request& request, const ConstructorCall& call,
                       const Agreement& agreement) {
  const Options& options = agreement.options;
  if (!call.channel.is_root() || options.mode == Mode::scramble ||
      !reason_to_keep_order(call, agreement).empty() ||
      (!request.is_distributed && has_closing_line && options.verbose < 2))
    return;
  announce_problem(
      options, fmt::format("{}: ", call.name),
      fmt::format("not reordered. If the program follows its new rank, which 'toporank "
                  "verify' tests, declare it: {}",
                  request.is_distributed ? "set TOPORANK_GUARD=off, or link libtoporank_reorder.so"
                                         : "set TOPORANK_CONSTRUCTORS=all"));
}

/// A program that is not declared gets `unchanged`, which is its own call. Otherwise, if no rank
/// moves, MPI gets reorder=0, since Open MPI's own reordering does not keep the role contract.
int create(const Request& request, const std::function<int()>& unchanged) {
  if (Inside::now()) return unchanged();
  const Inside inside;
  if (!can_have_topology(request.comm) || reaches_another_job(request.comm)) return unchanged();
  ConstructorCall call(request.name, request.comm, request.args, request.info,
                       request.reorder != 0 && request.result);
  Door door{.is_declared = has_reorder_library()};
  door.takes_call = [&](const Agreement& agreement) {
    const bool is_declared = request.is_distributed
                                 ? agreement.declared
                                 : agreement.options.constructors == Constructors::all;
    if (!is_declared) tell_of_declaring(request, call, agreement);
    // MPI's own constructor could hang on ranks that disagree.
    return is_declared || !agreement.disagreement.empty();
  };
  // MPI_Cart_map has answered from this layout.
  if (!request.is_distributed) door.known_layout = [&] { return known_layout(request.comm); };
  bool has_result = false;
  door.finish = [&](const Report& report) {
    if (report.moved == 0) return;
    *request.result = construct(call, report).release();
    has_result = true;
  };
  // With no closing line to come, the user could not tell that the library was loaded at all.
  door.tells_of_no_move = !has_closing_line;
  try {
    if (!run_constructor(call, door)) return unchanged();
  } catch (const MpiFailure&) {
    // The root has said why, and the program gets what MPI alone would have given it.
  }
  return has_result ? MPI_SUCCESS : request.args.construct(request.comm, false, request.result);
}

/// Works out alone what the constructor decides together, which gives the same by design.
void predict(MPI_Comm comm, WholeTopology&& topology, int* new_rank) try {
  if (Inside::now()) return;
  const Inside inside;
  const Agreement agreement = read_options(MPI_INFO_NULL);
  const Mode mode = agreement.options.mode;
  const auto layout = known_layout(comm);
  if (!layout || (mode != Mode::reorder && mode != Mode::place && mode != Mode::scramble)) return;
  const Channel channel(comm);
  topology.examine(channel.size());
  if (channel.rank() >= topology.member_count(channel.size())) return;
  ThreadWorkers alone;
  *new_rank =
      plan_ranks(topology.traffic(), *layout, agreement.options, alone).new_rank[channel.rank()];
} catch (const std::exception&) {
  // The constructor fails alike, says why, and keeps the order that MPI has just given.
}

}  // namespace

void expect_closing_line() { has_closing_line = true; }

void locate_world_for_maps() {
  const Channel world(MPI_COMM_WORLD);
  RankLayout layout = locate(world);
  world.broadcast(Phase::locate, layout);
  world_layout = new RankLayout(std::move(layout));
}

int create_adjacent(decltype(&PMPI_Dist_graph_create_adjacent) next, MPI_Comm comm, int indegree,
                    const int* sources, const int* source_weights, int outdegree,
                    const int* destinations, const int* destination_weights, MPI_Info info,
                    int reorder, MPI_Comm* result) {
  AdjacentGraph graph({indegree, sources, source_weights},
                      {outdegree, destinations, destination_weights}, info);
  return create({"MPI_Dist_graph_create_adjacent", comm, graph, true, info, reorder, result}, [&] {
    return next(comm, indegree, sources, source_weights, outdegree, destinations,
                destination_weights, info, reorder, result);
  });
}

int create_general(decltype(&PMPI_Dist_graph_create) next, MPI_Comm comm, int count,
                   const int* sources, const int* degrees, const int* destinations,
                   const int* weights, MPI_Info info, int reorder, MPI_Comm* result) {
  GeneralGraph graph(count, sources, degrees, destinations, weights, info);
  return create({"MPI_Dist_graph_create", comm, graph, true, info, reorder, result}, [&] {
    return next(comm, count, sources, degrees, destinations, weights, info, reorder, result);
  });
}

int create_cartesian(decltype(&PMPI_Cart_create) next, MPI_Comm comm, int dimensions,
                     const int* sides, const int* periods, int reorder, MPI_Comm* result) {
  CartesianTopology grid(dimensions, sides, periods);
  return create({"MPI_Cart_create", comm, grid, false, MPI_INFO_NULL, reorder, result},
                [&] { return next(comm, dimensions, sides, periods, reorder, result); });
}

int create_graph(decltype(&PMPI_Graph_create) next, MPI_Comm comm, int vertices, const int* index,
                 const int* edges, int reorder, MPI_Comm* result) {
  GraphTopology graph(vertices, index, edges);
  return create({"MPI_Graph_create", comm, graph, false, MPI_INFO_NULL, reorder, result},
                [&] { return next(comm, vertices, index, edges, reorder, result); });
}

int map_cartesian(decltype(&PMPI_Cart_map) next, MPI_Comm comm, int dimensions, const int* sides,
                  const int* periods, int* new_rank) {
  const int status = next(comm, dimensions, sides, periods, new_rank);
  if (status == MPI_SUCCESS) predict(comm, CartesianTopology(dimensions, sides, periods), new_rank);
  return status;
}

int map_graph(decltype(&PMPI_Graph_map) next, MPI_Comm comm, int vertices, const int* index,
              const int* edges, int* new_rank) {
  const int status = next(comm, vertices, index, edges, new_rank);
  if (status == MPI_SUCCESS) predict(comm, GraphTopology(vertices, index, edges), new_rank);
  return status;
}

}  // namespace toporank
