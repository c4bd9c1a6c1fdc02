#include "search/districts.hpp"

#include <algorithm>
#include <numeric>

#include "search/windows.hpp"

namespace toporank {
namespace {

using namespace presets::windows;

/// The first part of each district, and then the number of parts. Empty if there is no need.
std::vector<int> districts_of(const Task& task) {
  const int parts = task.problem->part_count();
  if (task.attempt.schedule.sweeps == 0 || parts <= widest_window(*task.problem)) return {};
  const int count = std::clamp(parts / parts_per_district, 2, max_districts);
  std::vector<int> first(count + 1);
  for (int i = 0; i <= count; ++i) first[i] = static_cast<int>(std::int64_t{parts} * i / count);
  return first;
}

std::vector<int> sizes_in(const Task& task, const std::vector<int>& first, size_t district) {
  const auto sizes = task.problem->sizes.begin();
  return {sizes + first[district], sizes + first[district + 1]};
}

Task into_districts(const Task& task, const std::vector<int>& first) {
  std::vector<int> sizes;
  for (size_t district = 0; district + 1 < first.size(); ++district) {
    const std::vector<int> parts = sizes_in(task, first, district);
    sizes.push_back(std::reduce(parts.begin(), parts.end()));
  }
  Attempt attempt = task.attempt;
  attempt.schedule.sweeps = 1 + static_cast<int>(district_work * attempt.schedule.sweeps);
  attempt.levels = {1 + static_cast<int>(2 * district_work * attempt.levels.sweeps),
                    widest_district_cluster, attempt.levels.packs};
  return {std::make_shared<PartitionProblem>(PartitionProblem{task.problem->graph, sizes}),
          attempt};
}

}  // namespace

std::vector<Partition> divide_afresh(const std::vector<Task>& tasks, Workers& workers) {
  if (tasks.empty()) return {};
  std::vector<std::vector<int>> firsts;
  std::vector<Task> now;
  for (const Task& task : tasks) {
    const std::vector<int>& first = firsts.emplace_back(districts_of(task));
    now.push_back(first.empty() ? task : into_districts(task, first));
  }
  std::vector<Partition> results = workers.run(now);
  now.clear();

  struct District {
    size_t task;
    int first_part;
    std::vector<Vertex> members;
  };
  std::vector<District> districts;
  for (size_t t = 0; t < tasks.size(); ++t) {
    if (firsts[t].empty()) continue;
    std::vector<Vertex> scratch(results[t].size(), -1);
    auto members = members_of(results[t], static_cast<int>(firsts[t].size()) - 1);
    for (size_t d = 0; d < members.size(); ++d) {
      PartitionProblem inner{tasks[t].problem->graph->induced(members[d], scratch),
                             sizes_in(tasks[t], firsts[t], d)};
      now.push_back({std::make_shared<PartitionProblem>(std::move(inner)), tasks[t].attempt});
      districts.push_back({t, firsts[t][d], std::move(members[d])});
    }
  }
  const std::vector<Partition> inner = divide_afresh(now, workers);
  for (size_t d = 0; d < districts.size(); ++d) {
    const auto& [task, first_part, members] = districts[d];
    for (size_t i = 0; i < members.size(); ++i)
      results[task][members[i]] = first_part + inner[d][i];
  }
  return results;
}

}  // namespace toporank
