#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "search/multilevel.hpp"

namespace toporank {

enum class Method { multilevel, strips };

/// One try at a problem. Its result depends on nothing else, so any thread or process may run it.
struct Attempt {
  Method method = Method::multilevel;
  std::uint64_t seed = 0;
  Partition start{};
  CoarseLevels levels{};
  Schedule schedule{};

  void serialize(auto& archive) { archive(method, seed, start, levels, schedule); }
};

/// Returns exact parts, or none if the method does not apply.
Partition run_attempt(const PartitionProblem& problem, const Attempt& attempt);

struct Task {
  std::shared_ptr<const PartitionProblem> problem;
  Attempt attempt;
};

/// Whoever runs tasks: threads in the advisor, the job's own processes inside MPI.
class Workers {
 public:
  virtual ~Workers() = default;

  /// The result of each task.
  std::vector<Partition> run(const std::vector<Task>& tasks);

  /// What to add to the calling thread's CPU time to get that of all workers, and that of the
  /// longest path through them, which is the wall time if each has a core.
  double extra_cpu_seconds() const { return extra_cpu_; }
  double extra_path_seconds() const { return extra_path_; }

 protected:
  using Batch = std::vector<int>;  ///< The indices of one worker's tasks.

  virtual int count() const = 0;

  /// Fills `results` and returns each worker's CPU seconds. Worker 0 is the caller.
  virtual std::vector<double> run_batches(const std::vector<Task>& tasks,
                                          const std::vector<Batch>& batches,
                                          std::vector<Partition>& results) = 0;

  /// Runs a batch on this thread and returns the CPU seconds that it took.
  static double run_here(const std::vector<Task>& tasks, const Batch& batch,
                         std::vector<Partition>& results);

 private:
  double extra_cpu_ = 0;
  double extra_path_ = 0;
};

class ThreadWorkers : public Workers {
 public:
  explicit ThreadWorkers(int threads = 1) : threads_(threads) {}

 private:
  int count() const override { return threads_; }
  std::vector<double> run_batches(const std::vector<Task>& tasks, const std::vector<Batch>& batches,
                                  std::vector<Partition>& results) override;

  int threads_;
};

/// For reports only: no decision may depend on it.
double thread_cpu_seconds();

}  // namespace toporank
