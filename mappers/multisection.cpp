#include "mappers/multisection.hpp"

#include <algorithm>
#include <numeric>

#include "model/limits.hpp"
#include "search/best_partition.hpp"

namespace toporank {
namespace {

/// What the option `mapper` leaves of a budget.
Budget for_mapper(Budget budget, MapperName mapper) {
  if (mapper == MapperName::grid) return {};
  if (mapper == MapperName::scotch) return {.starts = budget.starts, .uses_strips = false};
  return budget;
}

Budget budget_for(const Search& search, const std::vector<BestPartition>& searches,
                  bool is_inside) {
  const Presets& presets = search.presets;
  Budget budget = is_inside                    ? presets.inside_nodes
                  : search.objective.is_time() ? presets.nodes_for_time
                                               : presets.nodes;
  // Annealing finds the tiles of a small grid sooner than they are recognised.
  if (is_inside) budget.uses_strips = false;
  if (!is_inside && searches.size() == 1 &&
      searches.front().problem->graph->edge_count() < presets::small_graph_edges)
    budget.starts *= presets::small_graph_tries;
  return for_mapper(std::move(budget), search.options().mapper);
}

class Multisection {
 public:
  Multisection(const Search& search, const Graph& graph, const Placement& launch, Vertex pinned)
      : search_(search),
        graph_(graph),
        launch_(launch),
        pinned_(pinned),
        occupants_(graph.vertex_count()),
        first_slot_{0, graph.vertex_count()} {
    std::iota(occupants_.begin(), occupants_.end(), 0);
  }

  /// Divides the current groups into those of `level`.
  void descend(const Level& level) {
    std::vector<BestPartition> searches;
    std::vector<int> begins;
    std::vector<Vertex> scratch(occupants_.size(), -1);
    for (size_t group = 0; group + 1 < first_slot_.size(); ++group) {
      const int begin = first_slot_[group];
      const std::span members(&occupants_[begin], first_slot_[group + 1] - begin);
      std::vector<int> sizes;
      for (int slot = begin; slot < first_slot_[group + 1]; slot += sizes.back()) {
        sizes.push_back(level.size(level.group_of[slot]));
      }
      if (sizes.size() == members.size()) place_pinned_among(members, begin);
      if (sizes.size() == 1 || sizes.size() == members.size()) continue;
      const bool is_whole = members.size() == occupants_.size();
      searches.emplace_back(PartitionProblem{
          is_whole ? SharedGraph::borrowing(graph_) : graph_.induced(members, scratch), sizes});
      begins.push_back(begin);
      if (is_whole) searches.back().launched = launch_parts(level);
    }
    const bool is_inside = level.kind > LevelKind::node && first_slot_.size() > 2;
    improve(searches, budget_for(search_, searches, is_inside), search_.seed, search_.workers);
    for (size_t s = 0; s < searches.size(); ++s) {
      honour_pin(searches[s], level, begins[s]);
      rearrange(searches[s].parts, level, begins[s]);
    }
    first_slot_ = level.first_slot;
  }

  /// Takes the groups of `level` as they were launched.
  void keep(const Level& level) {
    rearrange(launch_parts(level), level, 0);
    first_slot_ = level.first_slot;
  }

  const std::vector<Vertex>& occupants() const { return occupants_; }

 private:
  Partition launch_parts(const Level& level) const {
    Partition parts(occupants_.size());
    for (Vertex v = 0; v < launch_.size(); ++v) parts[v] = level.group(launch_.slot_of(v));
    return parts;
  }

  /// Groups of one need no search, but they may differ above or below this level.
  void place_pinned_among(std::span<Vertex> members, int begin) const {
    const auto pinned = std::find(members.begin(), members.end(), pinned_);
    if (pinned != members.end())
      std::swap(*pinned, members[index_of(launch_.slot_of(pinned_)) - begin]);
  }

  void honour_pin(BestPartition& search, const Level& level, int begin) {
    const auto members = occupants_.begin() + begin;
    const auto local = std::find(members, members + std::ssize(search.parts), pinned_) - members;
    if (local == std::ssize(search.parts)) return;
    const int part = level.group(launch_.slot_of(pinned_)) - level.group_of[begin];
    force_into_part(search, static_cast<Vertex>(local), part, search_.seed, search_.workers);
  }

  /// Each group's occupants stay in ascending order, as Graph::induced() needs them.
  void rearrange(const Partition& parts, const Level& level, int begin) {
    const std::vector<Vertex> members(&occupants_[begin], &occupants_[begin] + parts.size());
    const int first = level.group_of[begin];
    const int last = level.group_of[begin + parts.size() - 1];
    std::vector<int> next(&level.first_slot[first], &level.first_slot[last + 1]);
    for (size_t i = 0; i < parts.size(); ++i) occupants_.at(next[parts[i]]++) = members[i];
  }

  const Search& search_;
  const Graph& graph_;
  const Placement& launch_;
  Vertex pinned_;
  std::vector<Vertex> occupants_;
  std::vector<int> first_slot_;
};

/// Moves whole nodes' worth of vertices between equal nodes, to cut the least between switches.
std::vector<Vertex> regroup_nodes(const Search& search, const std::vector<Vertex>& occupants) {
  const Problem& problem = search.problem();
  const Level& nodes = problem.machine.nodes();
  const std::vector<int> shapes = problem.machine.shapes()[problem.machine.node_depth()];
  if (*std::max_element(shapes.begin(), shapes.end()) > 0) return occupants;
  const int size = nodes.size(0);
  Partition node_of(occupants.size());
  for (size_t slot = 0; slot < occupants.size(); ++slot)
    node_of[occupants[slot]] = nodes.group_of[slot];
  const Graph graph = search.objective.traffic().contracted(node_of, nodes.group_count());
  const Placement in_order = Placement::in_order(nodes.group_count());
  Multisection walk(search, graph, in_order, problem.constraints.pins_first ? node_of[0] : -1);
  for (const Level& level :
       std::span(problem.machine.levels()).first(problem.machine.node_depth())) {
    std::vector<int> first_node = level.first_slot;
    for (int& first : first_node) first /= size;
    walk.descend(Level(level.kind, level.tier, first_node));
  }
  std::vector<Vertex> regrouped;
  for (const int node : walk.occupants()) {
    const auto members = occupants.begin() + nodes.first_slot[node];
    regrouped.insert(regrouped.end(), members, members + size);
  }
  return regrouped;
}

/// Divides along the levels from `top` to before `end`. With `nodes_of`, within that placement's
/// nodes.
std::vector<Vertex> walk(const Search& search, int top, int end,
                         const Placement* nodes_of = nullptr) {
  const Problem& problem = search.problem();
  Multisection walker(search, search.objective.traffic().graph(),
                      nodes_of ? *nodes_of : problem.launch,
                      problem.constraints.pins_first ? 0 : -1);
  if (nodes_of) walker.keep(problem.machine.nodes());
  for (int depth = top; depth < end; ++depth) walker.descend(problem.machine.levels()[depth]);
  return walker.occupants();
}

}  // namespace

Proposal propose_multisection(const Search& search) {
  const Problem& problem = search.problem();
  const Options& options = search.options();
  const Machine& machine = problem.machine;
  if (problem.traffic.grid() && problem.traffic.edge_count() > options.max_edges) {
    fail(Fault::limit,
         "the grid has no exact tiling, and its {} edges are more than {}, which is {}",
         problem.traffic.edge_count(),
         options.max_edges == limits::edges ? "the limit for any graph" : "max_edges",
         options.max_edges);
  }
  Proposal proposal{options.mapper == MapperName::automatic ? MapperName::anneal : options.mapper,
                    {}};
  const bool is_time = search.objective.is_time();
  if (is_time) proposal.finish = Proposal::Finish::nodes_only;
  if (problem.constraints.keeps_nodes || machine.nodes().group_count() == 1) {
    if (!is_time) proposal.placements.push_back(map_inside_nodes(search, problem.launch));
    return proposal;
  }
  const int end = is_time ? machine.node_depth() + 1 : machine.depth();
  std::vector<std::vector<Vertex>> walks{walk(search, machine.node_depth(), end)};
  if (machine.node_depth() > 0)
    walks = {regroup_nodes(search, walks.front()), walk(search, 0, end)};
  for (const std::vector<Vertex>& occupants : walks) {
    Placement& placement = proposal.placements.emplace_back(Placement::from_occupants(occupants));
    const Slot home = problem.launch.slot_of(0);
    if (problem.constraints.pins_first && end < machine.depth()) {
      // Any node of the same shape will do, but not any slot of it.
      const Level& nodes = machine.nodes();
      const int offset = index_of(home) - nodes.first_slot[nodes.group(home)];
      placement.swap(0, placement.vertex_in(
                            Slot{nodes.first_slot[nodes.group(placement.slot_of(0))] + offset}));
    }
  }
  return proposal;
}

Placement map_inside_nodes(const Search& search, const Placement& placement) {
  const Machine& machine = search.problem().machine;
  return Placement::from_occupants(walk(search, machine.node_depth(), machine.depth(), &placement));
}

}  // namespace toporank
