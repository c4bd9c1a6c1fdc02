#include "search/best_partition.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "model/random.hpp"
#include "search/districts.hpp"
#include "search/windows.hpp"

namespace toporank {
namespace {

/// The work of one multilevel run.
struct Work {
  int coarse_sweeps;
  Schedule schedule;
};

/// Runs every problem `tries` times from its best division, whole or in windows of `width` parts.
struct Round {
  int width;
  int tries;
  Work work;
  int repeats = 1;
  bool afresh = false;  ///< Ignores the division that there is.
};

struct Budget {
  int starts;
  Work first;
  std::vector<Round> rounds;
};

constexpr int huge_graph_vertices = 1 << 16;
constexpr int whole = std::numeric_limits<int>::max();

/// A long run over the whole graph finds the broad shape. Many short and cooler runs over windows
/// then gain more than a longer run would, because each keeps its own luck.
Budget budget_for(Effort effort, bool minor) {
  switch (effort) {
    case Effort::fast:
      if (minor) return {1, {18, {42, 0.12}}, {}};
      return {1, {180, {780, 0.09}}, {{24, 1, {30, {150, 0.045}}, 4}}};
    case Effort::standard:
      if (minor) return {1, {60, {200, 0.12}}, {}};
      return {2, {260, {780, 0.09}}, {{24, 1, {30, {150, 0.045}}, 14}}};
    case Effort::high:
      if (minor) return {6, {200, {600, 0.12}}, {}};
      return {12,
              {1000, {12000, 0.11}},
              {{whole, 4, {1000, {24000, 0.11}}},
               {24, 2, {300, {2000, 0.06}}, 20},
               {8, 1, {100, {1000, 0.1}}, 40},
               {4, 1, {50, {300, 0.1}}, 40}}};
  }
  return {};
}

/// Two tiles that could as well be cut the other way, which no small step leads to.
constexpr Round recut_pairs{.width = 2, .tries = 1, .work = {0, {12, 0.01}}, .afresh = true};

/// Wide clusters suit weights that span orders of magnitude, and none suit a lattice, so further
/// tries differ in that too.
Attempt attempt_for(const Work& work, std::uint64_t seed, int nth, Partition start = {}) {
  constexpr std::array widest_clusters{1.0, 0.0, 0.25};
  return {.seed = mix(seed, nth),
          .start = std::move(start),
          .levels = {work.coarse_sweeps, widest_clusters[nth % widest_clusters.size()]},
          .schedule = work.schedule};
}

/// With parts of several sizes it matters which region gets which size, and annealing seldom
/// changes that. So there are more and shorter starts, and only the best is annealed at length.
bool needs_more_starts(const PartitionProblem& problem) {
  return std::count(problem.sizes.begin(), problem.sizes.end(), problem.sizes[0]) <
             problem.part_count() &&
         problem.part_count() <= widest_window(problem);
}

/// Returns, for each search, the best cut that was found without annealing.
std::vector<Weight> find_starts(std::vector<BestPartition>& searches, Methods methods,
                                const Budget& budget, std::uint64_t seed, Workers& workers) {
  std::vector<Task> tasks;
  std::vector<size_t> owners;
  std::vector<Weight> plain;
  for (BestPartition& search : searches) {
    search.offer(search.launched);
    plain.push_back(search.cut.weight);
    if (search.cut.weight == 0) continue;
    if (methods.strips) tasks.push_back({search.problem, {.method = Method::strips}});
    const int shares = needs_more_starts(*search.problem) ? 4 : 1;
    Work work = methods.anneal ? budget.first : Work{};
    work.coarse_sweeps /= shares;
    work.schedule.sweeps /= shares;
    for (int i = 0; methods.scotch && i < shares * budget.starts; ++i)
      tasks.push_back({search.problem, attempt_for(work, seed, i)});
    owners.resize(tasks.size(), plain.size() - 1);
  }
  std::vector<Partition> results = divide_afresh(tasks, workers);
  for (size_t task = 0; task < tasks.size(); ++task) {
    BestPartition& search = searches[owners[task]];
    search.offer(std::move(results[task]));
    if (tasks[task].attempt.method == Method::strips) plain[owners[task]] = search.cut.weight;
  }
  return plain;
}

void anneal_round(const std::vector<BestPartition*>& searches, const Round& round,
                  std::uint64_t seed, Workers& workers) {
  std::vector<Task> tasks;
  std::vector<std::vector<Window>> windows(searches.size());
  const auto fits = [&](const PartitionProblem& problem) {
    return problem.part_count() <= std::min(round.width, widest_window(problem));
  };
  for (size_t s = 0; s < searches.size(); ++s) {
    const BestPartition& search = *searches[s];
    const auto add_tries = [&](const std::shared_ptr<const PartitionProblem>& problem,
                               const Partition& start) {
      for (int i = 0; i < round.tries; ++i)
        tasks.push_back(
            {problem, attempt_for(round.work, seed, i, round.afresh ? Partition{} : start)});
    };
    if (fits(*search.problem)) {
      add_tries(search.problem, search.parts);
      continue;
    }
    const int width = std::min(round.width, widest_window(*search.problem));
    windows[s] = cover_with_windows(*search.problem, search.parts, width, seed);
    for (const Window& window : windows[s]) add_tries(window.problem, window.start);
  }

  std::vector<Partition> results = workers.run(tasks);
  auto result = results.begin();
  for (size_t s = 0; s < searches.size(); ++s) {
    BestPartition& search = *searches[s];
    for (int i = 0; fits(*search.problem) && i < round.tries; ++i) {
      search.offer(std::move(*result++));
    }
    if (fits(*search.problem)) continue;
    Partition merged = search.parts;
    for (const Window& window : windows[s]) {
      const auto weight = [&](const Partition& parts) {
        return cut_of(*window.problem, parts).weight;
      };
      const auto best = std::min_element(result, result + round.tries,
                                         [&](auto& a, auto& b) { return weight(a) < weight(b); });
      if (weight(*best) <= weight(window.start)) window.write_back(*best, merged);
      result += round.tries;
    }
    search.offer(std::move(merged));
  }
}

/// A division close to the launched one comes last, and so wins a tie: it moves the fewest ranks.
void mend_launch(BestPartition& search, std::uint64_t seed, Workers& workers) {
  constexpr Schedule barely_warm{60, 0.02};
  if (search.launched.empty() || search.problem->part_count() > widest_window(*search.problem))
    return;
  // Mending never gains much.
  const Weight to_gain = cut_of(*search.problem, search.launched).weight - search.cut.weight;
  if (to_gain > search.problem->graph.total_weight() / 8) return;
  const Attempt attempt{.seed = seed, .start = search.launched, .schedule = barely_warm};
  search.offer(workers.run({{search.problem, attempt}}).front());
}

}  // namespace

BestPartition::BestPartition(PartitionProblem question)
    : problem(std::make_shared<PartitionProblem>(std::move(question))),
      parts(consecutive_parts(problem->sizes)),
      cut(cut_of(*problem, parts)) {}

void BestPartition::offer(Partition candidate) {
  if (candidate.empty()) return;
  const Cut candidate_cut = cut_of(*problem, candidate);
  if (!(cut < candidate_cut)) {
    parts = std::move(candidate);
    cut = candidate_cut;
  }
}

void improve(std::vector<BestPartition>& searches, Methods methods, const Options& options,
             bool minor, Workers& workers) {
  Budget budget = budget_for(options.effort, minor);
  // On a small graph luck matters most, and more tries cost little.
  if (!minor && searches.size() == 1 && searches[0].problem->graph.edge_count() < small_graph_edges)
    budget.starts *= 4;
  if (options.effort == Effort::fast && !minor && !searches.empty() &&
      searches[0].problem->graph.vertex_count() > huge_graph_vertices)
    budget = {1, {36, {240, 0.09}}, {{24, 1, {0, {150, 0.045}}, 2}}};
  // For time, the nodes will be annealed again by their loads.
  if (options.objective == Goal::time && options.effort != Effort::high) {
    for (Round& round : budget.rounds) round.repeats = (round.repeats + 2) / 3;
  }
  // Annealing finds the tiles of a small grid sooner than they are recognised.
  methods.strips &= !minor || !methods.anneal;
  const std::vector<Weight> plain = find_starts(searches, methods, budget, options.seed, workers);
  if (!methods.anneal) return;
  std::vector<BestPartition*> open;
  for (BestPartition& search : searches) {
    if (search.cut.weight > 0) open.push_back(&search);
  }
  std::vector<BestPartition*> uneven = open;
  std::erase_if(uneven, [](BestPartition* search) { return !needs_more_starts(*search->problem); });
  anneal_round(uneven, {whole, budget.starts, budget.first}, options.seed, workers);
  // What annealing has not bettered after a round has a structure that it only spoils.
  const auto is_structured = [&](const BestPartition* search) {
    return search->cut.weight == plain[search - searches.data()];
  };
  std::vector<BestPartition*> structured;
  if (!minor) std::copy_if(open.begin(), open.end(), std::back_inserter(structured), is_structured);
  std::uint64_t seed = options.seed;
  for (const Round& round : budget.rounds) {
    for (int repeat = 0; repeat < round.repeats; ++repeat) {
      anneal_round(open, round, seed = mix(seed), workers);
      std::erase_if(open, [&](BestPartition* search) {
        return options.effort != Effort::high && is_structured(search);
      });
    }
  }
  for (int repeat = 0; repeat < budget.starts; ++repeat)
    anneal_round(structured, recut_pairs, seed = mix(seed), workers);
  for (BestPartition& search : searches) mend_launch(search, options.seed, workers);
}

void force_into_part(BestPartition& search, Vertex vertex, int part, const Options& options,
                     Workers& workers) {
  const int current = search.parts[vertex];
  const auto exchange_labels = [](Partition& parts, int a, int b) {
    for (int& label : parts) label = label == a ? b : label == b ? a : label;
  };
  if (search.problem->sizes[current] == search.problem->sizes[part]) {
    return exchange_labels(search.parts, current, part);
  }
  // Either the vertex's whole part takes the other's place, or the vertex goes there alone.
  const Window window = window_around(*search.problem, search.parts, current, part);
  const std::vector<Vertex>& members = window.outer_vertices;
  const auto locked = std::find(members.begin(), members.end(), vertex) - members.begin();
  window.problem->locked = static_cast<Vertex>(locked);
  Partition together = window.start;
  exchange_labels(together, 0, 1);
  Partition alone = window.start;
  alone[locked] = 1;
  const Schedule schedule{options.effort == Effort::fast ? 200 : 1000, 0.08};
  const auto task_from = [&](const Partition& start) {
    return Task{window.problem, {.seed = options.seed, .start = start, .schedule = schedule}};
  };
  const auto results = workers.run({task_from(together), task_from(alone)});
  const bool second = cut_of(*window.problem, results[1]) < cut_of(*window.problem, results[0]);
  window.write_back(results[second], search.parts);
  search.cut = cut_of(*search.problem, search.parts);
}

}  // namespace toporank
