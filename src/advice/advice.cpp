#include "advice/advice.hpp"

#include <algorithm>
#include <numeric>

#include "launchers/hydra.hpp"

namespace toporank {
namespace {

/// The slots that any of the lists has, in ascending order.
SlotList union_of(const Allocation& allocation, std::initializer_list<const SlotList*> lists) {
  std::vector<char> used(allocation.slot_count());
  for (const SlotList* list : lists) {
    for (const int slot : *list) used[slot] = 1;
  }
  SlotList slots;
  slots.reserve((*lists.begin())->size());
  for (int slot = 0; slot < allocation.slot_count(); ++slot) {
    if (used[slot]) slots.push_back(slot);
  }
  return slots;
}

class Advisor {
 public:
  Advisor(const Traffic& traffic, const Allocation& allocation, const Options& options,
          Workers& workers)
      : traffic_(traffic), allocation_(allocation), options_(options), workers_(workers) {}

  Advice in_the_same_slots() {
    return plan_on(union_of(allocation_, {&allocation_.baseline()}), allocation_.baseline(), false);
  }

  /// Also tries the slots that the baseline leaves empty, up to about twice the ranks.
  Advice anywhere() {
    Advice best = in_the_same_slots();
    const int ranks = traffic_.vertex_count();
    if (allocation_.slot_count() == ranks) return best;
    const int last_node = allocation_.node_of(std::min(2 * ranks, allocation_.slot_count()) - 1);
    SlotList spare(std::min(allocation_.first_slot(last_node + 1), 4 * ranks));
    std::iota(spare.begin(), spare.end(), 0);
    Advice roomy = plan_on(union_of(allocation_, {&spare, &allocation_.baseline()}),
                           allocation_.baseline(), false);
    return std::move(roomy.comparison.after.cost < best.comparison.after.cost ? roomy : best);
  }

  /// The best way for the nodes to take turns, and then the best order inside each.
  Advice block_cyclic() {
    const SlotList slots = union_of(allocation_, {&allocation_.baseline()});
    const Submachine submachine(allocation_, slots);
    std::vector<SlotList> slots_on(allocation_.node_count());
    for (const int slot : slots) slots_on[allocation_.node_of(slot)].push_back(slot);
    std::erase(slots_on, SlotList{});
    int common = 0;
    for (const SlotList& node : slots_on) common = std::gcd(common, static_cast<int>(node.size()));

    std::vector<SlotList> candidates;
    if (fits_machine_file(allocation_.nodes_of(allocation_.baseline())))
      candidates.push_back(allocation_.baseline());
    for (const int rounds : divisors(common)) candidates.push_back(dealt(slots_on, rounds));
    if (!allocation_.switches().empty()) {
      std::stable_sort(slots_on.begin(), slots_on.end(), [&](const SlotList& a, const SlotList& b) {
        return allocation_.switches()[allocation_.node_of(a[0])] <
               allocation_.switches()[allocation_.node_of(b[0])];
      });
      for (const int rounds : divisors(common)) candidates.push_back(dealt(slots_on, rounds));
    }
    std::vector<Cost> costs;
    for (const SlotList& candidate : candidates) {
      const Score scored = score(traffic_, submachine.machine(), options_.distances,
                                 submachine.placement(candidate));
      const auto distance = options_.distances.by_level(submachine.machine());
      Cost between_nodes = 0;
      for (int level = 0; level <= submachine.machine().node_depth(); ++level) {
        between_nodes += Cost{scored.traffic[level]} * distance[level];
      }
      costs.push_back(between_nodes);
    }
    const SlotList& start =
        candidates[std::min_element(costs.begin(), costs.end()) - costs.begin()];
    Advice advice = plan_on(slots, start, true);
    Comparison& comparison = advice.comparison;
    const double gain = saving(comparison.before.cost, comparison.after.cost);
    if (start == allocation_.baseline()) return advice;
    if (gain > 0 && gain >= options_.min_gain) {
      advice.plan.verdict = Verdict::moved;
      advice.plan.best_gain = gain;
    } else if (candidates.front() == allocation_.baseline()) {
      return plan_on(slots, allocation_.baseline(), true);
    } else if (gain < 0) {
      fail(Fault::usage,
           "a Hydra machine file can express nothing as good as the {} order: keep launching as "
           "you do, or choose another --format",
           allocation_.baseline_name());
    }
    return advice;
  }

 private:
  Advice plan_on(SlotList slots, const SlotList& start, bool keep_nodes) {
    const int ranks = traffic_.vertex_count();
    Submachine submachine(allocation_, std::move(slots));
    std::optional<Traffic> padded;
    if (submachine.machine().slot_count() > ranks) {
      Graph graph = traffic_.graph();
      graph.pad(submachine.machine().slot_count());
      padded.emplace(std::move(graph));
    }
    const Placement launch = submachine.placement(start);
    Plan result =
        plan({padded ? *padded : traffic_, submachine.machine(), launch, false, keep_nodes},
             options_, workers_);
    result.cpu_seconds = cpu_seconds_ += result.cpu_seconds;
    result.path_seconds = path_seconds_ += result.path_seconds;
    SlotList chosen = submachine.slots(result.placement, ranks);
    const SlotList& baseline = allocation_.baseline();
    Score before = start == baseline ? result.before
                                     : score(traffic_, submachine.machine(), options_.distances,
                                             submachine.placement(baseline));
    return {{std::move(submachine), baseline, std::move(chosen), std::move(before), result.after},
            std::move(result),
            ""};
  }

  static SlotList dealt(const std::vector<SlotList>& slots_on, int rounds) {
    SlotList slots;
    for (int round = 0; round < rounds; ++round) {
      for (const SlotList& node : slots_on) {
        const auto run = std::ssize(node) / rounds;
        slots.insert(slots.end(), node.begin() + round * run, node.begin() + (round + 1) * run);
      }
    }
    return slots;
  }

  const Traffic& traffic_;
  const Allocation& allocation_;
  const Options& options_;
  Workers& workers_;
  double cpu_seconds_ = 0;
  double path_seconds_ = 0;
};

}  // namespace

Comparison Comparison::of(const Traffic& traffic, const Allocation& allocation, SlotList slots,
                          const Distances& distances) {
  Submachine submachine(allocation, union_of(allocation, {&slots, &allocation.baseline()}));
  Score before =
      score(traffic, submachine.machine(), distances, submachine.placement(allocation.baseline()));
  Score after = score(traffic, submachine.machine(), distances, submachine.placement(slots));
  return {std::move(submachine), allocation.baseline(), std::move(slots), std::move(before),
          std::move(after)};
}

int Comparison::moved() const {
  int count = 0;
  for (size_t rank = 0; rank < slots.size(); ++rank) count += slots[rank] != baseline[rank];
  return count;
}

Advice advise(const Traffic& traffic, const Allocation& allocation, const Launcher* launcher,
              const Options& options, Workers& workers) {
  Advisor advisor(traffic, allocation, options, workers);
  const Reach reach = launcher ? launcher->reach : Reach::anywhere;
  Advice best = reach == Reach::same_slots ? advisor.in_the_same_slots() : advisor.anywhere();
  if (reach == Reach::anywhere || reach == Reach::same_slots) return best;

  const std::vector<int> nodes = allocation.nodes_of(best.comparison.slots);
  if (fits_machine_file(nodes)) return best;
  std::string why = rankmap_obstacle(nodes);
  if (why.empty() && reach == Reach::rankmap) return best;
  if (why.empty()) why = "with MPICH 4.1 or later, --format hydra-rankmap can";
  Advice limited = advisor.block_cyclic();
  const Comparison& free = best.comparison;
  if (limited.comparison.after.cost > free.after.cost) {
    limited.lost = fmt::format(
        "A machine file cannot express the best placement, which would save {:.1f}% of the cost "
        "and {:.1f}% of the off-node traffic; {}.",
        100 * saving(free.before.cost, free.after.cost),
        100 * saving(free.before.off_node, free.after.off_node), why);
  }
  return limited;
}

}  // namespace toporank
