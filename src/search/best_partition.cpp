#include "search/best_partition.hpp"

#include <algorithm>
#include <functional>

#include "model/random.hpp"
#include "search/districts.hpp"
#include "search/windows.hpp"

namespace toporank {
namespace {

Attempt attempt_for(const Budget& budget, const Work& work, std::uint64_t seed, int nth,
                    Partition start = {}) {
  using presets::coarsening::widest_clusters;
  return {
      .seed = mix(seed, nth),
      .start = std::move(start),
      .levels = {work.coarse_sweeps, widest_clusters[nth % widest_clusters.size()], budget.packs},
      .schedule = work.schedule};
}

bool has_uneven_parts(const BestPartition* search) {
  const PartitionProblem& problem = *search->problem;
  return std::count(problem.sizes.begin(), problem.sizes.end(), problem.sizes[0]) <
             problem.part_count() &&
         problem.part_count() <= widest_window(problem);
}

/// Runs the starts from `first` to before `end`.
void start_afresh(const std::vector<BestPartition*>& searches, const Budget& budget, int first,
                  int end, std::uint64_t seed, Workers& workers) {
  std::vector<Task> tasks;
  std::vector<BestPartition*> owners;
  for (BestPartition* search : searches) {
    const int shares = has_uneven_parts(search) ? presets::coarsening::starts_for_uneven_parts : 1;
    Work work = budget.first;
    work.coarse_sweeps /= shares;
    work.schedule.sweeps /= shares;
    for (int i = shares * first; i < shares * end; ++i)
      tasks.push_back({search->problem, attempt_for(budget, work, seed, i)});
    owners.resize(tasks.size(), search);
  }
  std::vector<Partition> results = divide_afresh(tasks, workers);
  for (size_t task = 0; task < tasks.size(); ++task) owners[task]->offer(std::move(results[task]));
}

void offer_strips(const std::vector<BestPartition*>& searches, Workers& workers) {
  std::vector<Task> tasks;
  for (const BestPartition* search : searches)
    tasks.push_back({search->problem, {.method = Method::strips}});
  std::vector<Partition> results = workers.run(tasks);
  for (size_t task = 0; task < tasks.size(); ++task)
    searches[task]->offer(std::move(results[task]));
}

void anneal_round(const std::vector<BestPartition*>& searches, const Budget& budget,
                  const Round& round, std::uint64_t seed, Workers& workers) {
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
        tasks.push_back({problem, attempt_for(budget, round.work, seed, i, start)});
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

void improve(std::vector<BestPartition>& searches, const Budget& budget, std::uint64_t seed,
             Workers& workers) {
  std::vector<BestPartition*> open;
  for (BestPartition& search : searches) {
    search.offer(search.launched);
    if (search.cut.weight > 0) open.push_back(&search);
  }
  if (budget.uses_strips) offer_strips(open, workers);

  // A division that annealing has failed to better has a structure that it only spoils.
  std::vector<Weight> plain;
  for (const BestPartition& search : searches) plain.push_back(search.cut.weight);
  const auto close_settled = [&](bool spares_structure) {
    std::erase_if(open, [&](const BestPartition* search) {
      return search->cut.weight == 0 ||
             (spares_structure && search->cut.weight == plain[search - searches.data()]);
    });
  };
  const int probes =
      budget.spares_structure == After::first_starts ? (budget.starts + 1) / 2 : budget.starts;
  start_afresh(open, budget, 0, probes, seed, workers);
  close_settled(budget.spares_structure == After::first_starts &&
                std::ranges::none_of(open, has_uneven_parts));
  start_afresh(open, budget, probes, budget.starts, seed, workers);

  std::vector<BestPartition*> uneven = open;
  std::erase_if(uneven, std::not_fn(has_uneven_parts));
  if (budget.first.schedule.sweeps > 0)
    anneal_round(uneven, budget, {Round::whole, budget.starts, budget.first}, seed, workers);
  for (const Round& round : budget.rounds) {
    for (int repeat = 0; repeat < round.repeats; ++repeat) {
      anneal_round(open, budget, round, seed = mix(seed), workers);
      close_settled(budget.spares_structure != After::never);
    }
  }
}

void force_into_part(BestPartition& search, Vertex vertex, int part, std::uint64_t seed,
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
  const auto task_from = [&](const Partition& start) {
    return Task{window.problem,
                {.seed = seed, .start = start, .schedule = presets::annealing::around_pin}};
  };
  const auto results = workers.run({task_from(together), task_from(alone)});
  const bool second = cut_of(*window.problem, results[1]) < cut_of(*window.problem, results[0]);
  window.write_back(results[second], search.parts);
  search.cut = cut_of(*search.problem, search.parts);
}

}  // namespace toporank
