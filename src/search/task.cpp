#include "search/task.hpp"

#include <algorithm>
#include <ctime>
#include <future>
#include <numeric>

#include "search/strips.hpp"

namespace toporank {
namespace {

using namespace presets::sharing;

double estimated_work(const Task& task) {
  const Graph& graph = *task.problem->graph;
  const double size = graph.vertex_count() + static_cast<double>(graph.edge_count());
  const Attempt& attempt = task.attempt;
  const double annealing = sweep_work * (attempt.schedule.sweeps + 2 * attempt.levels.sweeps);
  return size * (base_work + annealing + (attempt.start.empty() ? start_work : 0));
}

}  // namespace

Partition run_attempt(const PartitionProblem& problem, const Attempt& attempt) {
  if (attempt.method == Method::strips) return strip_parts(problem);
  return multilevel(problem, attempt.start, attempt.levels, attempt.schedule, attempt.seed);
}

std::vector<Partition> Workers::run(const std::vector<Task>& tasks) {
  std::vector<std::pair<double, int>> largest_first;
  double total = 0;
  for (int task = 0; task < std::ssize(tasks); ++task) {
    largest_first.emplace_back(estimated_work(tasks[task]), task);
    total += largest_first.back().first;
  }
  std::sort(largest_first.rbegin(), largest_first.rend());
  const double useful = std::min(total / min_work_per_worker, static_cast<double>(tasks.size()));
  std::vector<Batch> batches(static_cast<size_t>(std::clamp<double>(useful, 1, count())));
  std::vector<double> load(batches.size());
  for (const auto& [work, task] : largest_first) {
    const auto idlest = std::min_element(load.begin(), load.end());
    *idlest += work;
    batches[idlest - load.begin()].push_back(task);
  }

  std::vector<Partition> results(tasks.size());
  const double before = thread_cpu_seconds();
  const std::vector<double> seconds = run_batches(tasks, batches, results);
  const double spent_here = thread_cpu_seconds() - before;
  extra_cpu_ += std::reduce(seconds.begin(), seconds.end()) - spent_here;
  extra_path_ += *std::max_element(seconds.begin(), seconds.end()) - spent_here;
  return results;
}

double Workers::run_here(const std::vector<Task>& tasks, const Batch& batch,
                         std::vector<Partition>& results) {
  const double before = thread_cpu_seconds();
  for (const int task : batch)
    results[task] = run_attempt(*tasks[task].problem, tasks[task].attempt);
  return thread_cpu_seconds() - before;
}

std::vector<double> ThreadWorkers::run_batches(const std::vector<Task>& tasks,
                                               const std::vector<Batch>& batches,
                                               std::vector<Partition>& results) {
  std::vector<std::future<double>> others;
  for (size_t worker = 1; worker < batches.size(); ++worker) {
    others.push_back(std::async(std::launch::async,
                                [&, worker] { return run_here(tasks, batches[worker], results); }));
  }
  std::vector<double> seconds{run_here(tasks, batches[0], results)};
  for (auto& other : others) seconds.push_back(other.get());
  return seconds;
}

double thread_cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace toporank
