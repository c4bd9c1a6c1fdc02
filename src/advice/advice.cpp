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

/// The first slots of the allocation, up to about twice the ranks, for ranks to spread out on.
SlotList spare_slots(const Allocation& allocation, int ranks) {
  if (allocation.slot_count() == ranks) return {};
  const int last_node = allocation.node_of(std::min(2 * ranks, allocation.slot_count()) - 1);
  SlotList spare(std::min(allocation.first_slot(last_node + 1), 4 * ranks));
  std::iota(spare.begin(), spare.end(), 0);
  return spare;
}

class Advisor {
 public:
  Advisor(const Traffic& traffic, const Allocation& allocation, const Options& options,
          Workers& workers)
      : traffic_(traffic), allocation_(allocation), options_(options), workers_(workers) {}

  Advice in_the_same_slots() {
    return plan_on(union_of(allocation_, {&allocation_.baseline()}), allocation_.baseline(), false);
  }

  /// Also has the slots that the baseline leaves empty.
  Advice anywhere() {
    const SlotList spare = spare_slots(allocation_, traffic_.vertex_count());
    return plan_on(union_of(allocation_, {&spare, &allocation_.baseline()}), allocation_.baseline(),
                   false);
  }

  /// The best way for the nodes to take turns, and then the best order inside each.
  Advice block_cyclic() {
    const SlotList slots = union_of(allocation_, {&allocation_.baseline()});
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
    const SlotList& start = best_between_nodes(candidates, slots);
    Advice advice = plan_on(slots, start, true);
    if (start == allocation_.baseline()) return advice;
    advice.comparison = Comparison::of(traffic_, allocation_, advice.comparison.slots, options_);
    if (advice.comparison.gain < 0) {
      fail(Fault::usage,
           "a Hydra machine file can express nothing as good as the {} order: keep launching as "
           "you do, or choose another --format",
           allocation_.baseline_name());
    }
    advice.plan.verdict = Verdict::moved;
    advice.plan.best_gain = advice.comparison.gain;
    return advice;
  }

 private:
  /// The order inside the nodes is still open, so this judges on a machine of nodes alone. The
  /// baseline, if it is a candidate, is the first and is left only for min_gain.
  const SlotList& best_between_nodes(const std::vector<SlotList>& candidates,
                                     const SlotList& slots) const {
    Options by_nodes = options_;
    std::fill(by_nodes.distances.of_kind.begin() + static_cast<int>(LevelKind::socket),
              by_nodes.distances.of_kind.end(), 0);
    const Submachine submachine(allocation_, slots);
    const Placement launch = submachine.placement(allocation_.baseline());
    const Problem problem{traffic_, submachine.machine(),      launch, false,
                          false,    submachine.nodes_by_name()};
    const Objective objective(problem, by_nodes);
    std::vector<double> gains;
    for (const SlotList& candidate : candidates)
      gains.push_back(objective.gain(objective.quick_score(submachine.placement(candidate))));
    const auto best = std::max_element(gains.begin(), gains.end());
    const bool stays = candidates.front() == allocation_.baseline() && *best < options_.min_gain;
    return candidates[stays ? 0 : best - gains.begin()];
  }

  Advice plan_on(SlotList slots, const SlotList& start, bool keep_nodes) {
    const int ranks = traffic_.vertex_count();
    Submachine submachine(allocation_, std::move(slots));
    std::optional<Traffic> padded;
    if (submachine.machine().slot_count() > ranks)
      padded = traffic_.padded(submachine.machine().slot_count());
    const Placement launch = submachine.placement(start);
    Plan result = plan({padded ? *padded : traffic_, submachine.machine(), launch, false,
                        keep_nodes, submachine.nodes_by_name()},
                       options_, workers_);
    result.cpu_seconds = cpu_seconds_ += result.cpu_seconds;
    result.path_seconds = path_seconds_ += result.path_seconds;
    SlotList chosen = submachine.slots(result.placement, ranks);
    const double gain = result.moved > 0 ? result.best_gain : 0;
    return {{std::move(submachine), allocation_.baseline(), std::move(chosen), result.before,
             result.after, gain},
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
                          const Options& options) {
  const SlotList spare = spare_slots(allocation, traffic.vertex_count());
  Submachine submachine(allocation, union_of(allocation, {&slots, &allocation.baseline(), &spare}));
  const Placement launch = submachine.placement(allocation.baseline());
  const Problem problem{traffic, submachine.machine(),      launch, false,
                        false,   submachine.nodes_by_name()};
  const Objective objective(problem, options);
  Score after = objective.score(submachine.placement(slots));
  const double gain = objective.gain(after);
  return {std::move(submachine), allocation.baseline(), std::move(slots),
          objective.launch(),    std::move(after),      gain};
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
  if (limited.comparison.gain < free.gain) {
    limited.lost =
        fmt::format("A machine file cannot express the best placement, with which {}; {}.",
                    gain_clause(options.objective, free.gain), why);
  }
  return limited;
}

}  // namespace toporank
