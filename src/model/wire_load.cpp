#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "model/collective_algorithms.hpp"
#include "model/run_traffic.hpp"
#include "model/stage_totals.hpp"

namespace toporank {
namespace {

/// Every root's tree is walked in a job of up to a thousand ranks, and fewer in a larger one.
int max_roots_for(int ranks) { return std::max(8, (1 << 20) / ranks); }

/// What each node's link carries.
class Links {
 public:
  explicit Links(int nodes) : sent_(nodes), received_(nodes) {}

  void send(int from_node, int to_node, double bytes) {
    if (from_node == to_node) return;
    sent_[from_node] += bytes;
    received_[to_node] += bytes;
  }

  void send_and_receive(int node, double bytes) {
    sent_[node] += bytes;
    received_[node] += bytes;
  }

  /// Thinned flows can hold less of an all-to-all than is taken out for it.
  WireLoad load() const {
    WireLoad load;
    for (size_t node = 0; node < sent_.size(); ++node) {
      load.total += std::max(0.0, sent_[node]);
      load.busiest = std::max({load.busiest, sent_[node], received_[node]});
    }
    return load;
  }

 private:
  std::vector<double> sent_;
  std::vector<double> received_;
};

/// The collectives of one group whose ranks are on given nodes.
class GroupOnNodes {
 public:
  GroupOnNodes(const RunHeader& header, const std::vector<int>& members, std::span<const int> nodes)
      : style_(header.style),
        among_ranks_(max_roots_for(header.ranks)),
        among_leaders_(max_roots_for(header.ranks)) {
    for (const int member : members) {
      const int node = nodes[member];
      const auto [host, is_new] = hosts_.try_emplace(node, Host{shape_.nodes});
      if (is_new) {
        leaders_nodes_.push_back(node);
        ++shape_.nodes;
      } else if (node != nodes_.back()) {
        shape_.is_consecutive = false;
      }
      host->second.ranks.push_back(shape_.ranks++);
      nodes_.push_back(node);
    }
    shape_.is_even = std::ranges::all_of(leaders_nodes_, [&](int node) {
      return std::ssize(hosts_.at(node).ranks) * shape_.nodes == shape_.ranks;
    });
    shape_.was_consecutive =
        shape_.is_consecutive && shape_.nodes > 1 && shape_.nodes < shape_.ranks;
  }

  void was_launched_as(const GroupOnNodes& launched) {
    shape_.was_consecutive = launched.shape_.was_consecutive;
  }

  /// The rank here of the process that is `rank` in another order of the same processes. Only its
  /// node is known, so one that has moved is taken to keep its place among that node's ranks.
  int rank_of_process(int rank, const GroupOnNodes& other) const {
    const int node = other.nodes_[rank];
    const auto host = hosts_.find(node);
    if (node == nodes_[rank] || host == hosts_.end()) return rank;
    const std::vector<int>& there = other.hosts_.at(node).ranks;
    const std::vector<int>& here = host->second.ranks;
    return here[(std::ranges::lower_bound(there, rank) - there.begin()) % std::ssize(here)];
  }

  void add(const Calls& calls) {
    if (shape_.nodes == 1) return;
    const auto bytes = static_cast<double>(calls.bytes);
    const double headers = header_bytes * static_cast<double>(calls.count);
    if (calls.kind == Collective::alltoall) {
      // The flows have each block as sent directly. What MPI really sends takes their place.
      const bool is_relayed =
          relays_alltoall(style_, calls.traits, shape_.ranks, mean_bytes(calls));
      between_all_ranks_ -= bytes + (is_relayed ? 0 : headers);
    }
    for (Stage stage : stages_of(style_, calls, shape_)) {
      if (stage.algorithm == Algorithm::all_pairs) {
        (stage.by_node ? between_all_leaders_ : between_all_ranks_) +=
            stage.scale * bytes + headers;
      } else if (stage.by_node) {
        stage.root = hosts_.at(nodes_[stage.root]).leader;
        among_leaders_.add(stage, calls);
      } else {
        among_ranks_.add(stage, calls);
      }
    }
  }

  void send(Links& links) const {
    const FlowVisitor send = [&](int from, int to, double bytes, double messages) {
      links.send(from, to, bytes + header_bytes * messages);
    };
    among_ranks_.for_each_flow(nodes_, send);
    among_leaders_.for_each_flow(leaders_nodes_, send);
    // Counting the pairs is exact, where walking a sample of them would favour some orders.
    for (const int node : leaders_nodes_) {
      const auto here = static_cast<double>(hosts_.at(node).ranks.size());
      links.send_and_receive(node, between_all_ranks_ * here * (shape_.ranks - here) +
                                       between_all_leaders_ * (shape_.nodes - 1));
    }
  }

 private:
  struct Host {
    int leader;  ///< Its rank among the leaders.
    std::vector<int> ranks{};
  };

  CollectiveStyle style_;
  GroupShape shape_{0, 0};
  std::vector<int> nodes_;
  std::vector<int> leaders_nodes_;
  std::unordered_map<int, Host> hosts_;
  StageTotals among_ranks_;
  StageTotals among_leaders_;
  double between_all_ranks_ = 0;  ///< Bytes from each to each.
  double between_all_leaders_ = 0;
};

}  // namespace

WireLoad wire_load(const RunRecord& run, std::span<const int> nodes,
                   std::span<const int> launch_nodes) {
  if (launch_nodes.empty()) launch_nodes = nodes;
  Links links(std::max(std::ranges::max(nodes), std::ranges::max(launch_nodes)) + 1);
  for (const Flow& flow : run.counts.flows) {
    links.send(nodes[flow.from], nodes[flow.to],
               static_cast<double>(flow.bytes) + header_bytes * static_cast<double>(flow.messages));
  }
  for (const auto& [members, all_calls] : run.counts.groups) {
    GroupOnNodes placed(run.header, members, nodes);
    GroupOnNodes launched(run.header, members, launch_nodes);
    placed.was_launched_as(launched);
    for (Calls calls : all_calls) {
      if (runs_on_real_world(run.header.style, calls)) {
        calls.root = launched.rank_of_process(calls.root, placed);
        launched.add(calls);
      } else {
        placed.add(calls);
      }
    }
    placed.send(links);
    launched.send(links);
  }
  return links.load();
}

double total_bytes(const RunRecord& run) {
  std::vector<int> each_alone(run.header.ranks);
  std::iota(each_alone.begin(), each_alone.end(), 0);
  return off_node_bytes(run, each_alone);
}

}  // namespace toporank
