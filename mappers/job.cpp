#include "mappers/job.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <future>
#include <numeric>

#include "mappers/scotch.hpp"
#include "mappers/strips.hpp"

namespace toporank {
namespace {

/// Roughly in microseconds. Only the balance between workers depends on it.
double estimated_work(const Job& job) {
  const Graph& graph = job.split->graph;
  const double size = graph.vertex_count() + static_cast<double>(graph.edge_count());
  const double annealing = 0.001 * job.attempt.schedule.sweeps;
  const double bisecting =
      job.attempt.method == Method::scotch ? 0.2 * std::log2(job.split->part_count()) : 0;
  return size * (0.05 + annealing + bisecting);
}

/// Less work than this is done sooner than it is handed over.
constexpr double least_work_a_worker = 500;

}  // namespace

Parts run_attempt(const Split& split, const Attempt& attempt) {
  switch (attempt.method) {
    case Method::scotch: {
      const Parts parts = scotch_parts(split, attempt.seed, attempt.tolerance);
      return attempt.schedule.sweeps > 0 ? anneal(split, parts, attempt.schedule, attempt.seed)
                                         : parts;
    }
    case Method::strips: return strip_parts(split);
    case Method::anneal: return anneal(split, attempt.start, attempt.schedule, attempt.seed);
  }
  return {};
}

std::vector<Parts> Workers::run(const std::vector<Job>& jobs) {
  std::vector<std::pair<double, int>> largest_first;
  double total = 0;
  for (int job = 0; job < std::ssize(jobs); ++job) {
    largest_first.emplace_back(estimated_work(jobs[job]), job);
    total += largest_first.back().first;
  }
  std::sort(largest_first.rbegin(), largest_first.rend());
  const double useful = std::min(total / least_work_a_worker, static_cast<double>(jobs.size()));
  std::vector<Hand> hands(static_cast<size_t>(std::clamp<double>(useful, 1, count())));
  std::vector<double> load(hands.size());
  for (const auto& [work, job] : largest_first) {
    const auto idlest = std::min_element(load.begin(), load.end());
    *idlest += work;
    hands[idlest - load.begin()].push_back(job);
  }

  std::vector<Parts> results(jobs.size());
  const double before = thread_cpu_seconds();
  const std::vector<double> seconds = play(jobs, hands, results);
  const double spent_here = thread_cpu_seconds() - before;
  extra_cpu_ += std::reduce(seconds.begin(), seconds.end()) - spent_here;
  extra_path_ += *std::max_element(seconds.begin(), seconds.end()) - spent_here;
  return results;
}

double Workers::play_here(const std::vector<Job>& jobs, const Hand& hand,
                          std::vector<Parts>& results) {
  const double before = thread_cpu_seconds();
  for (const int job : hand) results[job] = run_attempt(*jobs[job].split, jobs[job].attempt);
  return thread_cpu_seconds() - before;
}

std::vector<double> ThreadWorkers::play(const std::vector<Job>& jobs,
                                        const std::vector<Hand>& hands,
                                        std::vector<Parts>& results) {
  std::vector<std::future<double>> others;
  for (size_t worker = 1; worker < hands.size(); ++worker) {
    others.push_back(std::async(std::launch::async,
                                [&, worker] { return play_here(jobs, hands[worker], results); }));
  }
  std::vector<double> seconds{play_here(jobs, hands[0], results)};
  for (auto& other : others) seconds.push_back(other.get());
  return seconds;
}

double thread_cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace toporank
