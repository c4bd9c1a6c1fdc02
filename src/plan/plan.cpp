#include "plan/plan.hpp"

#include "plan/constraints.hpp"
#include "plan/contest.hpp"
#include "plan/pipeline.hpp"
#include "plan/renumbered.hpp"
#include "plan/scramble.hpp"

namespace toporank {
namespace {

bool all_slots_alike(const Machine& machine) {
  const int count = machine.slot_count();
  return std::all_of(machine.levels().begin(), machine.levels().end(), [&](const Level& level) {
    return level.group_count() == 1 || level.group_count() == count;
  });
}

/// Places each class on its own slots, which suits programs that talk among themselves. A pinned
/// vertex takes part in each, and stays.
Placement placed_by_class(const Search& search) {
  const Problem& whole = search.problem();
  const Constraints constraints{whole.constraints.pins_first, whole.constraints.keeps_nodes};
  std::vector<Slot> result(whole.launch.size());
  std::vector<Vertex> scratch(whole.launch.size(), -1);
  for (std::vector<Vertex>& members : members_by_class(whole.constraints, whole.launch.size())) {
    if (constraints.pins_first) members.insert(members.begin(), 0);
    std::vector<Slot> slots;
    for (const Vertex v : members) slots.push_back(whole.launch.slot_of(v));
    std::vector<Slot> homes = slots;
    std::sort(slots.begin(), slots.end());
    for (Slot& home : homes)
      home = Slot{static_cast<int>(std::ranges::lower_bound(slots, home) - slots.begin())};
    const Plan part = plan({Traffic(search.objective.traffic().graph().induced(members, scratch)),
                            whole.machine.restricted(slots), Placement(homes), constraints},
                           search.options(), search.workers, search.presets);
    for (int i = 0; i < std::ssize(members); ++i)
      result[members[i]] = slots[index_of(part.placement.slot_of(i))];
  }
  return Placement(std::move(result));
}

/// What is left of a plan under the constraints that the search does not know.
Plan constrained(const Search& search, const Plan& free) {
  const Problem& problem = search.problem();
  const bool has_classes = problem.constraints.has_classes();
  std::vector<Placement> placements{within_classes(problem, free.placement)};
  if (has_classes) placements.push_back(placed_by_class(search));
  Contest contest(search.objective);
  for (Placement& placement : placements) {
    if (auto ordered = in_local_order(problem, std::move(placement)))
      contest.offer(*ordered, search.objective.quick_score(*ordered), free.mapper);
  }
  if (contest.has_winner()) return std::move(contest).result();
  return staying(search.objective, has_classes ? Reason::unlike_ranks : Reason::local_order);
}

Plan decide(const Search& search) {
  const Objective& objective = search.objective;
  const Problem& problem = search.problem();
  if (search.options().mode == Mode::scramble) {
    const Placement placement = scrambled(problem.launch, search.seed);
    Plan result = moving(objective, Reason::scrambled, placement, objective.score(placement));
    result.mapper = "scramble";
    return result;
  }
  if (objective.traffic().edge_count() == 0) return staying(objective, Reason::no_traffic);
  if (all_slots_alike(problem.machine))
    return staying(objective, objective.layouts().empty() || problem.machine.knows_switches()
                                  ? Reason::flat_machine
                                  : Reason::guessed_gain);

  Plan result = run_pipeline(search);
  if (result.moved > 0 && problem.constraints.ties_vertices_to_processes())
    result = constrained(search, result);
  if (!obeys(problem, result.placement))
    fail(Fault::internal, "a mapper moved a rank that must stay");
  return result;
}

}  // namespace

Plan plan(const Problem& problem, const Options& options, Workers& workers) {
  return plan(problem, options, workers, presets_for(options.effort, problem.launch.size()));
}

Plan plan(const Problem& problem, const Options& options, Workers& workers,
          const Presets& presets) {
  const int count = problem.machine.slot_count();
  if (problem.traffic.vertex_count() != count || problem.launch.size() != count) {
    fail(Fault::internal, "{} ranks do not fill {} slots", problem.traffic.vertex_count(), count);
  }
  const double cpu_before = thread_cpu_seconds() + workers.extra_cpu_seconds();
  const double path_before = thread_cpu_seconds() + workers.extra_path_seconds();
  std::optional<Renumbered> renumbered;
  if (Renumbered::pays_for(problem)) renumbered.emplace(problem);
  Plan result =
      decide({Objective(renumbered ? renumbered->problem() : problem, options), presets, workers});
  if (renumbered) result.placement = renumbered->for_original(result.placement);
  result.cpu_seconds = thread_cpu_seconds() + workers.extra_cpu_seconds() - cpu_before;
  result.path_seconds = thread_cpu_seconds() + workers.extra_path_seconds() - path_before;
  return result;
}

Plan choose(const Problem& problem, const Options& options, std::span<const Placement> placements) {
  const Objective objective(problem, options);
  Contest contest(objective);
  for (const Placement& placement : placements)
    contest.offer(placement, objective.quick_score(placement), "none");
  return std::move(contest).result();
}

Plan evaluate(const Problem& problem, const Options& options, Placement placement) {
  const Objective objective(problem, options);
  Score score = objective.score(placement);
  return moving(objective, Reason::given, std::move(placement), std::move(score));
}

}  // namespace toporank
