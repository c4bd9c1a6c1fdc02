#include "partition/best_partition.hpp"

#include <algorithm>
#include <limits>

#include "model/random.hpp"
#include "partition/windows.hpp"

namespace toporank {
namespace {

/// Anneals every split `tries` times from its best division, whole or in windows of `width` parts.
struct Round {
  int width;
  int tries;
  Schedule schedule;
  int repeats = 1;
};

struct Budget {
  int scotch_tries;
  int uneven_scotch_tries;
  std::vector<Round> rounds;
};

/// A start that this many rounds have not bettered has a structure that annealing only spoils.
constexpr int patience = 4;

constexpr int whole = std::numeric_limits<int>::max();

/// A long run over the whole graph finds the broad shape. Many short runs over small windows then
/// gain more than a longer run would, because each window keeps its own luck.
Budget budget_for(Effort effort, bool minor) {
  switch (effort) {
    case Effort::fast:
      if (minor) return {1, 1, {{whole, 1, {100, 0.05}}}};
      return {1, 3, {{whole, 1, {700, 0.06}}, {8, 1, {200, 0.05}, 3}}};
    case Effort::standard:
      if (minor) return {1, 2, {{whole, 1, {300, 0.06}}}};
      return {2, 10, {{whole, 2, {2400, 0.06}}, {8, 1, {250, 0.05}, 10}}};
    case Effort::high:
      if (minor) return {2, 4, {{whole, 3, {1000, 0.08}}}};
      return {4,
              24,
              {{whole, 2, {12000, 0.06}},
               {8, 1, {1000, 0.06}, 3},
               {whole, 4, {48000, 0.08}},
               {16, 1, {8000, 0.06}, 6},
               {8, 1, {2000, 0.06}, 40},
               {4, 1, {500, 0.06}, 40}}};
  }
  return {};
}

bool is_uneven(const PartitionProblem& split) {
  return std::count(split.sizes.begin(), split.sizes.end(), split.sizes[0]) < split.part_count();
}

/// With parts of several sizes it matters which region gets which size, and annealing seldom
/// changes that. So there are more starts, each annealed briefly before they are compared.
void find_starts(std::vector<BestPartition>& searches, Methods methods, const Budget& budget,
                 std::uint64_t seed, Workers& workers) {
  std::vector<Task> tasks;
  std::vector<BestPartition*> owners;
  for (BestPartition& search : searches) {
    const PartitionProblem& split = *search.split;
    search.offer(search.launched);
    if (search.cut.weight == 0) continue;
    if (methods.strips) tasks.push_back({search.split, {Method::strips, 0, 0, {}, {}}});
    const bool varied =
        methods.anneal && is_uneven(split) && split.part_count() <= widest_window(split);
    const Schedule brief =
        varied ? fitted(budget.rounds.front().schedule, split.graph) : Schedule{};
    for (int i = 0;
         methods.scotch && i < (varied ? budget.uneven_scotch_tries : budget.scotch_tries); ++i) {
      const double tolerance = i % 2 == 0 ? 0.08 : 0.02;
      tasks.push_back(
          {search.split,
           {Method::scotch, mix(seed, i), tolerance, {brief.sweeps / 3, brief.heat}, {}}});
    }
    owners.resize(tasks.size(), &search);
  }
  std::vector<Partition> results = workers.run(tasks);
  for (size_t task = 0; task < tasks.size(); ++task) owners[task]->offer(std::move(results[task]));
}

void anneal_round(const std::vector<BestPartition*>& searches, const Round& round,
                  std::uint64_t seed, Workers& workers) {
  std::vector<Task> tasks;
  std::vector<std::vector<Window>> windows(searches.size());
  const auto fits = [&](const PartitionProblem& split) {
    return split.part_count() <= std::min(round.width, widest_window(split));
  };
  for (size_t s = 0; s < searches.size(); ++s) {
    const BestPartition& search = *searches[s];
    const auto add_tries = [&](const std::shared_ptr<const PartitionProblem>& split,
                               const Partition& start) {
      for (int i = 0; i < round.tries; ++i) {
        tasks.push_back(annealing_task(split, start, round.schedule, mix(seed, i)));
      }
    };
    if (fits(*search.split)) {
      add_tries(search.split, search.parts);
      continue;
    }
    const int width = std::min(round.width, widest_window(*search.split));
    windows[s] = cover_with_windows(*search.split, search.parts, width, seed);
    for (const Window& window : windows[s]) add_tries(window.split, window.start);
  }

  std::vector<Partition> results = workers.run(tasks);
  auto result = results.begin();
  for (size_t s = 0; s < searches.size(); ++s) {
    BestPartition& search = *searches[s];
    for (int i = 0; fits(*search.split) && i < round.tries; ++i) {
      search.offer(std::move(*result++));
    }
    if (fits(*search.split)) continue;
    Partition merged = search.parts;
    for (const Window& window : windows[s]) {
      const auto weight = [&](const Partition& parts) {
        return cut_of(*window.split, parts).weight;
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
  constexpr Schedule barely_warm{100, 0.006};
  if (search.launched.empty() || search.split->part_count() > widest_window(*search.split)) return;
  search.offer(
      workers.run({annealing_task(search.split, search.launched, barely_warm, seed)}).front());
}

}  // namespace

BestPartition::BestPartition(PartitionProblem question)
    : split(std::make_shared<PartitionProblem>(std::move(question))),
      parts(consecutive_parts(split->sizes)),
      cut(cut_of(*split, parts)) {}

void BestPartition::offer(Partition candidate) {
  if (candidate.empty()) return;
  const Cut candidate_cut = cut_of(*split, candidate);
  if (!(cut < candidate_cut)) {
    parts = std::move(candidate);
    cut = candidate_cut;
  }
}

void improve(std::vector<BestPartition>& searches, Methods methods, const Options& options,
             bool minor, Workers& workers) {
  const Budget budget = budget_for(options.effort, minor);
  find_starts(searches, methods, budget, options.seed, workers);
  if (!methods.anneal) return;
  std::vector<BestPartition*> open;
  std::vector<Weight> at_start;
  for (BestPartition& search : searches) {
    if (search.cut.weight > 0) open.push_back(&search);
    // An uneven split's start has been annealed already, so its standing proves nothing.
    at_start.push_back(is_uneven(*search.split) ? -1 : search.cut.weight);
  }
  int rounds_done = 0;
  for (const Round& round : budget.rounds) {
    for (int repeat = 0; repeat < round.repeats; ++repeat) {
      anneal_round(open, round, mix(options.seed, ++rounds_done), workers);
      if (rounds_done < patience) continue;
      std::erase_if(open, [&](const BestPartition* search) {
        return search->cut.weight == at_start[search - searches.data()];
      });
    }
  }
  for (BestPartition& search : searches) mend_launch(search, options.seed, workers);
}

void force_into_part(BestPartition& search, Vertex vertex, int part, const Options& options,
                     Workers& workers) {
  const int current = search.parts[vertex];
  const auto exchange_labels = [](Partition& parts, int a, int b) {
    for (int& label : parts) label = label == a ? b : label == b ? a : label;
  };
  if (search.split->sizes[current] == search.split->sizes[part]) {
    return exchange_labels(search.parts, current, part);
  }
  // Either the vertex's whole part takes the other's place, or the vertex goes there alone.
  const Window window = window_around(*search.split, search.parts, current, part);
  const std::vector<Vertex>& members = window.outer_vertices;
  const auto locked = std::find(members.begin(), members.end(), vertex) - members.begin();
  window.split->locked = static_cast<Vertex>(locked);
  Partition together = window.start;
  exchange_labels(together, 0, 1);
  Partition alone = window.start;
  alone[locked] = 1;
  const Schedule schedule{options.effort == Effort::fast ? 400 : 4000, 0.05};
  const auto results = workers.run({annealing_task(window.split, together, schedule, options.seed),
                                    annealing_task(window.split, alone, schedule, options.seed)});
  const bool second = cut_of(*window.split, results[1]) < cut_of(*window.split, results[0]);
  window.write_back(results[second], search.parts);
  search.cut = cut_of(*search.split, search.parts);
}

}  // namespace toporank
