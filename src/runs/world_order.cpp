#include "runs/world_order.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "hardware/switches.hpp"
#include "model/random.hpp"
#include "plan/plan.hpp"

namespace toporank {
namespace {

std::vector<int> launch_order(size_t ranks) {
  std::vector<int> order(ranks);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<int> inverse(const std::vector<int>& permutation) {
  std::vector<int> result(permutation.size());
  for (int i = 0; i < std::ssize(permutation); ++i) result[permutation[i]] = i;
  return result;
}

/// Sorts each node's ranks. Returns false if a process then has a rank of another class.
bool restore_local_order(std::vector<int>& new_rank, const RankLayout& layout,
                         const TradingRules& rules) {
  const std::vector<int> nodes = nodes_of(layout);
  const std::vector<int> process_of = inverse(new_rank);
  std::vector<std::vector<int>> descending(layout.nodes.size());
  for (size_t rank = nodes.size(); rank-- > 0;)
    descending[nodes[process_of[rank]]].push_back(static_cast<int>(rank));
  for (size_t process = 0; process < nodes.size(); ++process) {
    new_rank[process] = descending[nodes[process]].back();
    descending[nodes[process]].pop_back();
    if (rules.classes[new_rank[process]] != rules.classes[process]) return false;
  }
  return true;
}

int count_unequal(std::span<const int> a, std::span<const int> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(), std::not_equal_to());
}

class OrderJudge {
 public:
  OrderJudge(const RankLayout& layout, const Traffic& traffic, const Options& options)
      : here_(machine_of(layout, traffic.vertex_count(), options.switches)),
        problem_(here_.problem(traffic)),
        objective_(problem_, options) {}

  double gain_of(const std::vector<int>& new_rank) const {
    std::vector<Slot> slots(new_rank.size());
    for (int process = 0; process < std::ssize(new_rank); ++process)
      slots[new_rank[process]] = here_.launch.slot_of(process);
    return objective_.gain(objective_.quick_score(Placement(std::move(slots))));
  }

 private:
  Located here_;
  Problem problem_;
  Objective objective_;
};

class WorldPlanner {
 public:
  WorldPlanner(const Traffic& traffic, const RankLayout& layout, const TradingRules& rules,
               const Options& options, Workers& workers)
      : traffic_(traffic),
        layout_(layout),
        rules_(rules),
        options_(options),
        workers_(workers),
        whole_(layout, traffic, options),
        ranks_(traffic.vertex_count()) {
    for (int rank = 1; rank < ranks_; ++rank)
      members_.try_emplace(rules.classes[rank], 1, 0).first->second.push_back(rank);
  }

  WorldOrder best() {
    std::vector<int> unruled = launch_order(ranks_);
    const Plan plan = plan_among(launch_order(ranks_), traffic_, unruled);
    if (plan.moved == 0) return {{}, 0, rules_.basis + plan.reason()};
    // The first suits programs that are coupled tightly; the second, those that talk among
    // themselves.
    std::vector<std::vector<int>> candidates{repaired(unruled)};
    if (members_.size() > 1) candidates.push_back(planned_by_class());
    WorldOrder best;
    for (std::vector<int>& candidate : candidates) {
      if (rules_.keep_local_order && !restore_local_order(candidate, layout_, rules_)) continue;
      const double gain = whole_.gain_of(candidate);
      if (gain > best.gain && gain >= options_.min_gain) best = {std::move(candidate), gain, ""};
    }
    if (best.new_rank.empty()) {
      best.reason =
          members_.size() > 1
              ? unlike_ranks_reason
              : "a better order would change local ranks, by which the program may choose a GPU";
    }
    return best;
  }

 private:
  int node_of(int process) const { return layout_.bindings[process].location.node; }

  /// Sets the new ranks of `members`, who have `traffic` among them. The first one stays.
  Plan plan_among(const std::vector<int>& members, const Traffic& traffic,
                  std::vector<int>& new_rank) const {
    RankLayout part{layout_.nodes, {}};
    for (const int process : members) part.bindings.push_back(layout_.bindings[process]);
    const Located here = machine_of(part, static_cast<int>(members.size()), options_.switches);
    const Placement& launch = here.launch;
    Plan result = plan(here.problem(traffic), options_, workers_);
    for (int i = 0; i < std::ssize(members); ++i)
      new_rank[members[i]] = members[result.placement.vertex_in(launch.slot_of(i))];
    return result;
  }

  std::vector<int> planned_by_class() const {
    std::vector<int> new_rank = launch_order(ranks_);
    std::vector<Vertex> scratch(ranks_, -1);
    for (const auto& [id, members] : members_) {
      if (members.size() > 2)
        plan_among(members, Traffic(traffic_.on_the_wire().graph().induced(members, scratch)),
                   new_rank);
    }
    return new_rank;
  }

  /// Gives each rank to a process of its own class: the one that `wanted` names, else one on that
  /// node, else its own, else any.
  std::vector<int> repaired(const std::vector<int>& wanted) const {
    const std::vector<int> wanted_process = inverse(wanted);
    std::vector<int> new_rank(ranks_, 0);
    for (const auto& [id, members] : members_) {
      using NodeAndProcess = std::pair<int, int>;
      std::set<NodeAndProcess> free;
      std::vector<int> waiting(members.begin() + 1, members.end());
      for (const int process : waiting) free.emplace(node_of(process), process);
      const auto deal = [&](auto choose) {
        std::erase_if(waiting, [&](int rank) {
          const auto chosen = choose(rank, wanted_process[rank]);
          if (chosen == free.end()) return false;
          new_rank[chosen->second] = rank;
          free.erase(chosen);
          return true;
        });
      };
      deal([&](int, int process) { return free.find({node_of(process), process}); });
      deal([&](int, int process) {
        const auto first = free.lower_bound({node_of(process), 0});
        return first != free.end() && first->first == node_of(process) ? first : free.end();
      });
      deal([&](int rank, int) { return free.find({node_of(rank), rank}); });
      deal([&](int, int) { return free.begin(); });
    }
    return new_rank;
  }

  const Traffic& traffic_;
  const RankLayout& layout_;
  const TradingRules& rules_;
  const Options& options_;
  Workers& workers_;
  OrderJudge whole_;
  int ranks_;
  std::map<int, std::vector<int>> members_;  ///< Of each class, after rank 0, which anchors it.
};

}  // namespace

WorldOrder plan_world(const Traffic& traffic, const RankLayout& layout, const TradingRules& rules,
                      const Options& options, Workers& workers) {
  return WorldPlanner(traffic, layout, rules, options, workers).best();
}

WorldOrder scrambled_world(const RankLayout& layout, const TradingRules& rules, std::uint64_t seed,
                           int nth) {
  constexpr int draws = 32;
  const std::vector<int> launch_nodes = nodes_of(layout);
  std::map<int, std::vector<int>> classes;
  for (int rank = 1; rank < std::ssize(launch_nodes); ++rank)
    classes[rules.classes[rank]].push_back(rank);
  Random random(seed);
  WorldOrder best{{}, 0, unlike_ranks_reason};
  for (int launch = 0; launch <= nth; ++launch) {
    const std::vector<int> last_nodes =
        best.new_rank.empty() ? launch_nodes : nodes_after(best.new_rank, launch_nodes);
    int most_moved = 0;
    for (int draw = 0; draw < draws; ++draw) {
      std::vector<int> order(launch_nodes.size());
      for (const auto& [id, members] : classes) {
        const std::vector<int> shuffled = random.permutation(static_cast<int>(members.size()));
        for (size_t i = 0; i < members.size(); ++i) order[members[i]] = members[shuffled[i]];
      }
      if (rules.keep_local_order && !restore_local_order(order, layout, rules)) continue;
      const std::vector<int> nodes = nodes_after(order, launch_nodes);
      const int moved =
          std::min(count_unequal(nodes, launch_nodes), count_unequal(nodes, last_nodes));
      if (moved > most_moved) best = {std::move(order), 0, ""};
      most_moved = std::max(most_moved, moved);
    }
  }
  if (best.new_rank.empty() && classes.size() == 1)
    best.reason = "no rank but 0 could go to another node";
  return best;
}

std::vector<int> nodes_after(std::span<const int> new_rank, std::span<const int> launch_nodes) {
  std::vector<int> nodes(launch_nodes.size());
  for (size_t process = 0; process < nodes.size(); ++process)
    nodes[new_rank[process]] = launch_nodes[process];
  return nodes;
}

int moved_by(std::span<const int> new_rank) {
  return count_unequal(new_rank, launch_order(new_rank.size()));
}

double gain_of(const std::vector<int>& new_rank, const Traffic& traffic, const RankLayout& layout,
               const Options& options) {
  return OrderJudge(layout, traffic, options).gain_of(new_rank);
}

std::vector<int> local_ranks(const std::vector<int>& new_rank, const RankLayout& layout) {
  std::vector<int> result(new_rank.size());
  std::vector<int> next(layout.nodes.size());
  for (const int process : inverse(new_rank))
    result[process] = next[layout.bindings[process].location.node]++;
  return result;
}

}  // namespace toporank
