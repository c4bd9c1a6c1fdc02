#include "advice/advice.hpp"

#include <algorithm>
#include <numeric>

#include "advice/host_turns.hpp"
#include "launchers/hydra.hpp"
#include "runs/world_order.hpp"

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
  if (allocation.slot_count() == ranks || allocation.terms().fixes_counts) return {};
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

  /// With `may_spread`, it also has the slots that the baseline leaves empty.
  Advice best(bool may_spread) {
    if (has_rules()) return by_the_rules();
    const SlotList spare =
        may_spread ? spare_slots(allocation_, traffic_.vertex_count()) : SlotList{};
    return plan_on(union_of(allocation_, {&spare, &allocation_.baseline()}), allocation_.baseline(),
                   false);
  }

  /// The best way for the nodes to take turns, and then the best order inside each.
  Advice block_cyclic() {
    constexpr std::int64_t edges_to_score = 20'000'000;
    const std::int64_t work = 1 + traffic_.edge_count() + traffic_.vertex_count();
    std::vector<SlotList> candidates =
        host_turns(allocation_, std::clamp<std::int64_t>(edges_to_score / work, 16, 512));
    if (allocation_.terms().keeps_widths)
      std::erase_if(candidates, [&](const SlotList& slots) {
        return widths_of(slots) != widths_of(allocation_.baseline());
      });
    const char* refusal =
        "a Hydra machine file can express nothing as good as the {} order: keep launching as "
        "you do, choose another --format, or use 'toporank place'";
    if (candidates.empty()) fail(Fault::usage, fmt::runtime(refusal), allocation_.baseline_name());
    const SlotList& start = best_between_nodes(candidates);
    Advice advice =
        has_rules() ? with_slots(start) : plan_on(union_of(allocation_, {&start}), start, true);
    if (start == allocation_.baseline()) return advice;
    advice.comparison = Comparison::of(traffic_, allocation_, advice.comparison.slots, options_);
    if (advice.comparison.gain < 0)
      fail(Fault::usage, fmt::runtime(refusal), allocation_.baseline_name());
    advice.plan.verdict = Verdict::moved;
    advice.plan.best_gain = advice.comparison.gain;
    return advice;
  }

 private:
  bool has_rules() const {
    return allocation_.terms().keeps_widths || allocation_.terms().keeps_local_order;
  }

  std::vector<int> widths_of(SlotList slots) const {
    for (int& slot : slots)
      slot = allocation_.terms().keeps_widths ? allocation_.width_of(slot) : 0;
    return slots;
  }

  Advice with_slots(SlotList slots) const {
    Advice advice{Comparison::of(traffic_, allocation_, std::move(slots), options_), {}};
    Plan& plan = advice.plan;
    plan.moved = advice.comparison.moved();
    plan.verdict = plan.moved > 0 ? Verdict::moved : Verdict::already_best;
    plan.goal = options_.objective;
    plan.best_gain = advice.comparison.gain;
    plan.mapper = name_of(options_.mapper);
    plan.cpu_seconds = thread_cpu_seconds() + workers_.extra_cpu_seconds() - cpu_at_start_;
    plan.path_seconds =
        plan.cpu_seconds - workers_.extra_cpu_seconds() + workers_.extra_path_seconds();
    return advice;
  }

  /// Ranks trade places as they do inside a job.
  Advice by_the_rules() {
    const SlotList& baseline = allocation_.baseline();
    const WorldOrder order = plan_world(
        traffic_, allocation_.layout(baseline),
        {widths_of(baseline), allocation_.terms().keeps_local_order}, options_, workers_);
    SlotList slots = baseline;
    for (size_t process = 0; process < order.new_rank.size(); ++process)
      slots[order.new_rank[process]] = baseline[process];
    Advice advice = with_slots(std::move(slots));
    advice.obstacle = order.reason == unlike_ranks_reason
                          ? "a better order would change the number of cores that a rank has"
                          : order.reason;
    return advice;
  }

  /// The order inside the nodes is still open, so this judges on a machine of nodes alone. The
  /// baseline, if it is a candidate, is the first and is left only for min_gain.
  const SlotList& best_between_nodes(const std::vector<SlotList>& candidates) const {
    SlotList slots = allocation_.baseline();
    for (const SlotList& candidate : candidates)
      slots = union_of(allocation_, {&slots, &candidate});
    Options by_nodes = options_;
    std::fill(by_nodes.distances.of_kind.begin() + static_cast<int>(LevelKind::socket),
              by_nodes.distances.of_kind.end(), 0);
    const Submachine submachine(allocation_, slots);
    const Placement launch = submachine.placement(allocation_.baseline());
    const Problem problem{traffic_, submachine.machine(),      launch, false,
                          false,    submachine.nodes_by_name()};
    const Objective objective(problem, by_nodes);
    size_t best = 0;
    Score best_score = objective.quick_score(submachine.placement(candidates.front()));
    for (size_t i = 1; i < candidates.size(); ++i) {
      Score score = objective.quick_score(submachine.placement(candidates[i]));
      if (!objective.is_better(score, best_score)) continue;
      best = i;
      best_score = std::move(score);
    }
    const bool stays = candidates.front() == allocation_.baseline() &&
                       objective.gain(best_score) < options_.min_gain;
    return candidates[stays ? 0 : best];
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
            std::move(result)};
  }

  const Traffic& traffic_;
  const Allocation& allocation_;
  const Options& options_;
  Workers& workers_;
  double cpu_at_start_ = thread_cpu_seconds();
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
  Advice best = advisor.best(reach != Reach::same_slots);
  if (reach == Reach::anywhere || reach == Reach::same_slots) return best;

  const std::vector<int> nodes = allocation.nodes_of(best.comparison.slots);
  if (fits_machine_file(nodes)) return best;
  std::string why = rankmap_obstacle(nodes);
  if (why.empty() && reach == Reach::rankmap) return best;
  why = why.empty() ? "; so can --format hydra-rankmap, with MPICH 4.1 or later" : ". And " + why;
  Advice limited = advisor.block_cyclic();
  const Comparison& free = best.comparison;
  if (limited.comparison.gain < free.gain) {
    limited.lost = fmt::format(
        "A machine file cannot express the best placement, with which {}. 'toporank place' can{}.",
        gain_clause(Goal::time, 1 - 1 / free.after.speedup), why);
  }
  return limited;
}

}  // namespace toporank
