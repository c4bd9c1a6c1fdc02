#include "model/run_traffic.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "model/collective_algorithms.hpp"

namespace toporank {
namespace {

using FlowVisitor = std::function<void(int from, int to, double bytes, double messages)>;

/// Calls from further roots are taken to come from these, or every rank as a root would be P x P.
constexpr size_t max_roots = 8;

/// Adds up the calls that send alike, so that each pattern is walked once.
class Patterns {
 public:
  void add(const std::vector<int>& members, Algorithm algorithm, int root, const Calls& calls) {
    std::map<int, Total>& roots = totals_[members][algorithm];
    Total& total = roots.size() < max_roots || roots.contains(root)
                       ? roots[root]
                       : std::next(roots.begin(), root % static_cast<int>(max_roots))->second;
    total.calls += static_cast<double>(calls.count);
    total.bytes += static_cast<double>(calls.bytes);
  }

  void for_each_flow(const FlowVisitor& visit) const {
    for (const auto& group : totals_) {
      const std::vector<int>& members = group.first;
      const int size = static_cast<int>(members.size());
      for (const auto& [algorithm, roots] : group.second) {
        for (const auto& entry : roots) {
          const auto rank = [&](int index) { return members[(index + entry.first) % size]; };
          for_each_message(algorithm, size, [&](int from, int to, double share, double messages) {
            visit(rank(from), rank(to), share * entry.second.bytes, messages * entry.second.calls);
          });
        }
      }
    }
  }

 private:
  struct Total {
    double calls = 0;
    double bytes = 0;
  };
  std::map<std::vector<int>, std::map<Algorithm, std::map<int, Total>>> totals_;
};

Algorithm algorithm_of(const RunRecord& run, const Calls& calls, size_t ranks) {
  return algorithm_for(run.header.style, calls.kind, static_cast<int>(ranks),
                       static_cast<double>(calls.bytes) / static_cast<double>(calls.count));
}

/// A tree crosses between nodes as often as a collective that goes by node does, as long as the
/// group's ranks on each node follow one another. So it keeps the group together.
Algorithm tree_for(Collective kind) {
  if (kind == Collective::bcast) return Algorithm::binomial_down;
  return kind == Collective::reduce ? Algorithm::binomial_up : Algorithm::binomial_up_and_down;
}

/// A few short calls, as for setting up and for printing results, are over in microseconds.
bool is_incidental(const Calls& calls) { return calls.count < 8 && calls.bytes < 1024; }

/// Visits all that holds for any placement. Returns what each node's link carries besides, for
/// the collectives that go by node and span the job.
double for_each_flow(const RunRecord& run, const FlowVisitor& visit) {
  for (const Flow& flow : run.counts.flows)
    visit(flow.from, flow.to, static_cast<double>(flow.bytes), static_cast<double>(flow.messages));
  Patterns patterns;
  double on_every_node = 0;
  for (const auto& [members, all_calls] : run.counts.groups) {
    for (const Calls& calls : all_calls) {
      if (is_incidental(calls)) continue;
      if (!goes_by_node(run.header.style, calls.kind)) {
        patterns.add(members, algorithm_of(run, calls, members.size()), calls.root, calls);
      } else if (std::ssize(members) < run.header.ranks) {
        patterns.add(members, tree_for(calls.kind), calls.root, calls);
      } else {
        const int passes = tree_for(calls.kind) == Algorithm::binomial_up_and_down ? 2 : 1;
        on_every_node += passes * (static_cast<double>(calls.bytes) +
                                   bytes_per_message * static_cast<double>(calls.count));
      }
    }
  }
  patterns.for_each_flow(visit);
  return on_every_node;
}

/// A weight that the sum of many cannot overflow.
Weight rounded(double weight) { return std::llround(std::min(weight, 0x1p60)); }

}  // namespace

Traffic traffic_of(const RunRecord& run) {
  std::vector<Edge> bytes;
  std::vector<Edge> on_the_wire;
  const double background = for_each_flow(run, [&](int from, int to, double size, double messages) {
    bytes.push_back({from, to, rounded(size)});
    on_the_wire.push_back({from, to, rounded(size + bytes_per_message * messages)});
  });
  return {Graph(run.header.ranks, bytes, Direction::known),
          Graph(run.header.ranks, on_the_wire, Direction::known), background};
}

WireLoad wire_load(const RunRecord& run, std::span<const int> nodes,
                   std::span<const int> /*launch_nodes*/) {
  std::vector<double> sent(*std::ranges::max_element(nodes) + 1);
  std::vector<double> received(sent.size());
  const FlowVisitor add = [&](int from, int to, double bytes, double messages) {
    if (nodes[from] == nodes[to]) return;
    sent[nodes[from]] += bytes + header_bytes * messages;
    received[nodes[to]] += bytes + header_bytes * messages;
  };
  for (const Flow& flow : run.counts.flows)
    add(flow.from, flow.to, static_cast<double>(flow.bytes), static_cast<double>(flow.messages));
  Patterns patterns;
  for (const auto& [members, all_calls] : run.counts.groups) {
    std::vector<int> leaders;
    std::set<int> led;
    for (const int rank : members) {
      if (led.insert(nodes[rank]).second) leaders.push_back(rank);
    }
    for (const Calls& calls : all_calls) {
      // All that leaders send leaves its node, whichever of them is the root.
      const bool by_node = goes_by_node(run.header.style, calls.kind);
      const std::vector<int>& senders = by_node ? leaders : members;
      patterns.add(senders, algorithm_of(run, calls, senders.size()), by_node ? 0 : calls.root,
                   calls);
    }
  }
  patterns.for_each_flow(add);
  return {std::reduce(sent.begin(), sent.end()),
          std::max(std::ranges::max(sent), std::ranges::max(received))};
}

double total_bytes(const RunRecord& run) {
  std::vector<int> each_alone(run.header.ranks);
  std::iota(each_alone.begin(), each_alone.end(), 0);
  return off_node_bytes(run, each_alone);
}

}  // namespace toporank
