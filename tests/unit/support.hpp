#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <numeric>
#include <string>
#include <tuple>
#include <vector>

#include "model/error.hpp"
#include "model/random.hpp"
#include "plan/plan.hpp"

namespace toporank {

using testing::ElementsAre;
using testing::HasSubstr;

using EdgeList = std::vector<std::tuple<int, int, Weight>>;

inline EdgeList edges_of(const Graph& graph) {
  EdgeList edges;
  graph.for_each_edge([&](Vertex u, Vertex v, Weight w) { edges.emplace_back(u, v, w); });
  return edges;
}

inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline Graph graph_of(int vertices, const std::vector<Edge>& edges) { return {vertices, edges}; }

inline Graph shuffled(const Graph& graph, std::uint64_t seed) {
  const std::vector<int> label = Random(seed).permutation(graph.vertex_count());
  std::vector<Edge> edges;
  graph.for_each_edge([&](Vertex u, Vertex v, Weight w) {
    edges.push_back({label[u], label[v], w});
  });
  return {graph.vertex_count(), edges};
}

inline Grid star_grid(const std::vector<int>& sides, bool periodic = false) {
  return {sides, std::vector<bool>(sides.size(), periodic),
          star_stencil(static_cast<int>(sides.size()), 1)};
}

inline Machine machine_shaped(std::string_view shape) {
  std::vector<Location> locations;
  int node = 0;
  for (const ShapeTerm& term : parse_shape(shape)) {
    for (const int end = node + term.nodes; node < end; ++node) {
      for (int slot = 0; slot < term.sockets * term.ranks_per_socket; ++slot)
        locations.push_back({node, slot / term.ranks_per_socket});
    }
  }
  std::vector<Slot> slots;
  return Machine::over(locations, {}, slots);
}

inline Options options_with(const std::map<std::string, std::string>& values = {}) {
  Options options = default_options();
  options.min_gain = 0;
  for (const auto& [name, value] : values) option_named(name).set(options, value, name);
  return options;
}

inline Options by_cost(std::map<std::string, std::string> values = {}) {
  values["objective"] = "cost";
  return options_with(values);
}

inline Plan plan_for(const Traffic& traffic, const Machine& machine,
                     const Options& options = options_with(), bool pin = false) {
  ThreadWorkers workers;
  return plan({traffic, machine, Placement::in_order(machine.slot_count()), {pin}}, options,
              workers);
}

}  // namespace toporank
