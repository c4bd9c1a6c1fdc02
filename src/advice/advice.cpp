#include "advice/advice.hpp"

#include <algorithm>
#include <numeric>

#include "advice/host_turns.hpp"
#include "launchers/hydra.hpp"
#include "plan/explain.hpp"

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

int moved_between(const SlotList& a, const SlotList& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(), std::not_equal_to());
}

class Advisor {
 public:
  Advisor(const Traffic& traffic, const Allocation& allocation, const Options& options,
          Workers& workers)
      : traffic_(traffic), allocation_(allocation), options_(options), workers_(workers) {}

  /// With `may_spread`, it also has the slots that the baseline leaves empty.
  Advice best(bool may_spread) {
    const SlotList& baseline = allocation_.baseline();
    const Constraints constraints = allocation_.constraints();
    const SlotList spare = may_spread && !constraints.pins_first
                               ? spare_slots(allocation_, traffic_.vertex_count())
                               : SlotList{};
    return plan_on(union_of(allocation_, {&spare, &baseline}), baseline, constraints);
  }

  /// The best way for the nodes to take turns, and then the best order inside each.
  Advice block_cyclic() {
    constexpr std::int64_t edges_to_score = 20'000'000;
    const std::int64_t work = 1 + traffic_.edge_count() + traffic_.vertex_count();
    std::vector<SlotList> candidates =
        host_turns(allocation_, std::clamp<std::int64_t>(edges_to_score / work, 16, 512));
    const Constraints constraints = allocation_.constraints();
    if (!constraints.classes.empty())
      std::erase_if(candidates, [&](const SlotList& slots) {
        return allocation_.widths_of(slots) != constraints.classes;
      });
    const char* refusal =
        "a Hydra machine file can express nothing as good as the {} order: keep launching as "
        "you do, choose another --format, or use 'toporank place'";
    if (candidates.empty()) fail(Fault::usage, fmt::runtime(refusal), allocation_.baseline_name());
    SlotList slots = best_between_nodes(candidates);
    if (!constraints.pins_first) {
      Advice inside = plan_on(union_of(allocation_, {&slots}), slots, {.keeps_nodes = true});
      if (slots == allocation_.baseline()) return inside;
      slots = std::move(inside.slots);
    }
    Advice advice = evaluate(traffic_, allocation_, std::move(slots), options_);
    if (advice.plan.best_gain < 0)
      fail(Fault::usage, fmt::runtime(refusal), allocation_.baseline_name());
    advice.plan.mapper = name_of(options_.mapper);
    advice.plan.cpu_seconds = cpu_seconds_;
    advice.plan.path_seconds = path_seconds_;
    return advice;
  }

 private:
  /// The order inside the nodes is still open, so this judges on a machine of nodes alone. The
  /// baseline, if it is a candidate, is the first.
  SlotList best_between_nodes(const std::vector<SlotList>& candidates) const {
    SlotList slots;
    for (const SlotList& candidate : candidates)
      slots = union_of(allocation_, {&candidate, &slots});
    Options by_nodes = options_;
    std::fill(by_nodes.distances.of_kind.begin() + static_cast<int>(LevelKind::socket),
              by_nodes.distances.of_kind.end(), 0);
    const Submachine submachine(allocation_, slots);
    std::vector<Placement> placements;
    for (const SlotList& candidate : candidates)
      placements.push_back(submachine.placement(candidate));
    const Plan best =
        choose({traffic_, submachine.machine(), placements.front()}, by_nodes, placements);
    return submachine.slots(best.placement, traffic_.vertex_count());
  }

  Advice plan_on(SlotList slots, const SlotList& start, Constraints constraints) {
    const int ranks = traffic_.vertex_count();
    Submachine submachine(allocation_, std::move(slots));
    std::optional<Traffic> padded;
    if (submachine.machine().slot_count() > ranks)
      padded = traffic_.padded(submachine.machine().slot_count());
    Plan result = plan({padded ? *padded : traffic_, submachine.machine(),
                        submachine.placement(start), std::move(constraints)},
                       options_, workers_);
    result.cpu_seconds = cpu_seconds_ += result.cpu_seconds;
    result.path_seconds = path_seconds_ += result.path_seconds;
    SlotList chosen = submachine.slots(result.placement, ranks);
    result.moved = moved_between(chosen, start);
    return {std::move(submachine), std::move(chosen), std::move(result)};
  }

  const Traffic& traffic_;
  const Allocation& allocation_;
  const Options& options_;
  Workers& workers_;
  double cpu_seconds_ = 0;
  double path_seconds_ = 0;
};

}  // namespace

Advice evaluate(const Traffic& traffic, const Allocation& allocation, SlotList slots,
                const Options& options) {
  const SlotList spare = spare_slots(allocation, traffic.vertex_count());
  Submachine submachine(allocation, union_of(allocation, {&slots, &allocation.baseline(), &spare}));
  Plan result =
      evaluate({traffic, submachine.machine(), submachine.placement(allocation.baseline())},
               options, submachine.placement(slots));
  result.moved = moved_between(slots, allocation.baseline());
  return {std::move(submachine), std::move(slots), std::move(result)};
}

Advice advise(const Traffic& traffic, const Allocation& allocation, const Launcher* launcher,
              const Options& options, Workers& workers) {
  Advisor advisor(traffic, allocation, options, workers);
  const Reach reach = launcher ? launcher->reach : Reach::anywhere;
  Advice best = advisor.best(reach != Reach::same_slots);
  if (reach == Reach::anywhere || reach == Reach::same_slots) return best;

  const std::vector<int> nodes = allocation.nodes_of(best.slots);
  if (fits_machine_file(nodes)) return best;
  std::string why = rankmap_obstacle(nodes);
  if (why.empty() && reach == Reach::rankmap) return best;
  why = why.empty() ? "--format hydra-rankmap can, with MPICH 4.1 or later" : "And " + why;
  Advice limited = advisor.block_cyclic();
  const auto gain_of = [](const Plan& plan) { return plan.moved > 0 ? plan.best_gain : 0; };
  if (gain_of(limited.plan) < gain_of(best.plan)) {
    limited.lost = fmt::format(
        "A machine file cannot express the best placement, with which {}. {}. 'toporank place' has "
        "no such limit, but only for a job that it need not leave alone.",
        gain_clause(Goal::time, share_saved(best.plan.after.speedup)), why);
  }
  return limited;
}

}  // namespace toporank
