#include "mappers/multisection.hpp"

#include <algorithm>
#include <numeric>

#include "model/limits.hpp"
#include "search/best_partition.hpp"

namespace toporank {
namespace {

class Multisection {
 public:
  Multisection(const Graph& graph, const Placement& launch, Vertex pinned, Methods methods,
               const Options& options, Workers& workers)
      : graph_(graph),
        launch_(launch),
        pinned_(pinned),
        methods_(methods),
        options_(options),
        workers_(workers),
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
      searches.emplace_back(PartitionProblem{graph_.induced(members, scratch), sizes});
      begins.push_back(begin);
      if (members.size() == occupants_.size()) searches.back().launched = launch_parts(level);
    }
    const bool minor = level.kind > LevelKind::node && first_slot_.size() > 2;
    improve(searches, methods_, options_, minor, workers_);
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
    force_into_part(search, static_cast<Vertex>(local), part, options_, workers_);
  }

  /// Each group's occupants stay in ascending order, as Graph::induced() needs them.
  void rearrange(const Partition& parts, const Level& level, int begin) {
    const std::vector<Vertex> members(&occupants_[begin], &occupants_[begin] + parts.size());
    const int first = level.group_of[begin];
    const int last = level.group_of[begin + parts.size() - 1];
    std::vector<int> next(&level.first_slot[first], &level.first_slot[last + 1]);
    for (size_t i = 0; i < parts.size(); ++i) occupants_.at(next[parts[i]]++) = members[i];
  }

  const Graph& graph_;
  const Placement& launch_;
  Vertex pinned_;
  Methods methods_;
  const Options& options_;
  Workers& workers_;
  std::vector<Vertex> occupants_;
  std::vector<int> first_slot_;
};

/// Moves whole nodes' worth of vertices between equal nodes, to cut the least between switches.
std::vector<Vertex> regroup_nodes(const Problem& problem, const std::vector<Vertex>& occupants,
                                  Methods methods, const Options& options, Workers& workers) {
  const Level& nodes = problem.machine.nodes();
  const std::vector<int> shapes = problem.machine.shapes()[problem.machine.node_depth()];
  if (*std::max_element(shapes.begin(), shapes.end()) > 0) return occupants;
  const int size = nodes.size(0);
  Partition node_of(occupants.size());
  for (size_t slot = 0; slot < occupants.size(); ++slot)
    node_of[occupants[slot]] = nodes.group_of[slot];
  const Graph graph = problem.traffic.graph().contracted(node_of, nodes.group_count());
  const Placement in_order = Placement::in_order(nodes.group_count());
  Multisection walk(graph, in_order, problem.pin_first ? node_of[0] : -1, methods, options,
                    workers);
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

Methods methods_for(MapperName mapper) {
  return {.scotch = mapper != MapperName::grid,
          .strips = mapper != MapperName::scotch,
          .anneal = mapper != MapperName::grid && mapper != MapperName::scotch};
}

/// Divides along the levels from `top` to before `end`.
std::vector<Vertex> walk(const Problem& problem, int top, int end, const Options& options,
                         Workers& workers) {
  Multisection walker(problem.traffic.graph(), problem.launch, problem.pin_first ? 0 : -1,
                      methods_for(options.mapper), options, workers);
  if (problem.keep_nodes) walker.keep(problem.machine.nodes());
  for (int depth = top; depth < end; ++depth) walker.descend(problem.machine.levels()[depth]);
  return walker.occupants();
}

}  // namespace

Proposal propose_multisection(const Objective& objective, Workers& workers) {
  const Problem& problem = objective.to_solve();
  const Options& options = objective.options();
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
  if (objective.is_time() && !problem.keep_nodes && machine.nodes().group_count() > 1)
    proposal.finish = Proposal::Finish::nodes_only;
  const int end =
      proposal.finish == Proposal::Finish::nodes_only ? machine.node_depth() + 1 : machine.depth();
  std::vector<std::vector<Vertex>> walks{
      walk(problem, machine.node_depth(), end, options, workers)};
  if (machine.node_depth() > 0 && !problem.keep_nodes) {
    walks = {regroup_nodes(problem, walks.front(), methods_for(options.mapper), options, workers),
             walk(problem, 0, end, options, workers)};
  }
  for (const std::vector<Vertex>& occupants : walks) {
    Placement& placement = proposal.placements.emplace_back(Placement::from_occupants(occupants));
    const Slot home = problem.launch.slot_of(0);
    if (problem.pin_first && end < machine.depth()) {
      // Any node of the same shape will do, but not any slot of it.
      const Level& nodes = machine.nodes();
      const int offset = index_of(home) - nodes.first_slot[nodes.group(home)];
      placement.swap(0, placement.vertex_in(
                            Slot{nodes.first_slot[nodes.group(placement.slot_of(0))] + offset}));
    }
  }
  return proposal;
}

Placement map_inside_nodes(const Objective& objective, const Placement& placement,
                           Workers& workers) {
  const Problem& whole = objective.to_solve();
  const Problem inside{whole.traffic, whole.machine, placement, whole.pin_first, true};
  return Placement::from_occupants(walk(inside, whole.machine.node_depth(), whole.machine.depth(),
                                        objective.options(), workers));
}

}  // namespace toporank
