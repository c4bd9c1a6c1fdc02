#include "model/run_traffic.hpp"

#include <algorithm>
#include <cmath>

#include "model/collective_algorithms.hpp"
#include "model/stage_totals.hpp"

namespace toporank {
namespace {

/// Each root's tree adds its edges to the graph.
constexpr int max_roots = 8;

/// A few short calls, as for setting up and for printing results, are over in microseconds.
bool is_incidental(const Calls& calls) { return calls.count < 8 && calls.bytes < 1024; }

/// The nodes are not known yet, so two stand for any.
bool goes_by_node(CollectiveStyle style, const Calls& calls, int ranks, bool is_consecutive) {
  // An all-to-all's blocks are flows, and cross between nodes either way.
  return ranks > 2 && calls.kind != Collective::alltoall &&
         std::ranges::any_of(stages_of(style, calls, {ranks, 2, is_consecutive}), &Stage::by_node);
}

/// A graph cannot say "once for each node". This pattern crosses between nodes about as often, as
/// long as the group's ranks on each node follow one another. So it keeps them that way.
Stage stand_in_for(const Calls& calls, int ranks) {
  switch (calls.kind) {
    using enum Collective;
    case bcast: return {Algorithm::binomial_down, calls.root};
    case reduce: return {Algorithm::binomial_up, calls.root};
    case scan: return {Algorithm::chain_down, 0, std::log2(ranks)};
    case allgather:
    case allgatherv: return {Algorithm::ring};
    case gather: return {Algorithm::binomial_gather, calls.root};
    case scatter: return {Algorithm::binomial_scatter, calls.root};
    default: return {Algorithm::binomial_up_and_down};
  }
}

/// About what a node's link carries for calls that span the job and go by node.
double load_by_node(const Calls& calls, int ranks) {
  const int passes =
      calls.kind == Collective::barrier || calls.kind == Collective::allreduce ? 2 : 1;
  const double blocks = calls.kind >= Collective::allgather ? ranks : 1;
  return passes * (blocks * static_cast<double>(calls.bytes) +
                   bytes_per_message * static_cast<double>(calls.count));
}

/// Visits all that depends on the placement. Returns what each node's link carries besides.
double for_each_flow(const RunRecord& run, std::span<const int> launch_nodes,
                     const FlowVisitor& visit) {
  for (const Flow& flow : run.counts.flows)
    visit(flow.from, flow.to, static_cast<double>(flow.bytes), static_cast<double>(flow.messages));
  const CollectiveStyle style = run.header.style;
  RunRecord on_real_world{{.ranks = run.header.ranks, .style = style}};
  double background = 0;
  for (const auto& [members, all_calls] : run.counts.groups) {
    const auto ranks = static_cast<int>(members.size());
    StageTotals totals(max_roots);
    std::vector<Calls> unmoved;
    for (const Calls& calls : all_calls) {
      if (is_incidental(calls)) continue;
      if (ranks == run.header.ranks && goes_by_node(style, calls, ranks, false)) {
        background += load_by_node(calls, ranks);
      } else if (!launch_nodes.empty() && runs_on_real_world(style, calls)) {
        unmoved.push_back(calls);
      } else if (goes_by_node(style, calls, ranks, true)) {
        totals.add(stand_in_for(calls, ranks), calls);
      } else {
        for (const Stage& stage : stages_of(style, calls, GroupShape::one_a_node(ranks))) {
          const bool is_in_flows =
              calls.kind == Collective::alltoall && stage.algorithm == Algorithm::all_pairs;
          if (!is_in_flows) totals.add(stage, calls);
        }
      }
    }
    totals.for_each_flow(members, visit);
    if (!unmoved.empty()) on_real_world.counts.groups.push_back({members, std::move(unmoved)});
  }
  if (!on_real_world.is_empty())
    background += wire_load(on_real_world, launch_nodes, launch_nodes).busiest;
  return background;
}

/// A weight that the sum of many cannot overflow.
Weight rounded(double weight) { return std::llround(std::min(weight, 0x1p60)); }

}  // namespace

Traffic traffic_of(const RunRecord& run, std::span<const int> launch_nodes) {
  std::vector<Edge> bytes;
  std::vector<Edge> on_the_wire;
  const double background =
      for_each_flow(run, launch_nodes, [&](int from, int to, double size, double messages) {
        bytes.push_back({from, to, rounded(size)});
        on_the_wire.push_back({from, to, rounded(size + bytes_per_message * messages)});
      });
  return {Graph(run.header.ranks, bytes, Direction::known),
          Graph(run.header.ranks, on_the_wire, Direction::known), background};
}

}  // namespace toporank
