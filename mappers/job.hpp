#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "mappers/anneal.hpp"
#include "mappers/split.hpp"

namespace toporank {

enum class Method { scotch, strips, anneal };

/// One try at a split. Its result depends on nothing else, so any thread or process may run it.
struct Attempt {
  Method method{};
  std::uint64_t seed = 0;
  double tolerance = 0;  ///< For Scotch.
  Schedule schedule{};   ///< For annealing: from `start`, or after Scotch.
  Parts start;

  static void fields(auto& self, auto& visit) {
    visit(self.method, self.seed, self.tolerance, self.schedule, self.start);
  }
};

/// Returns exact parts, or none if the method does not apply.
Parts run_attempt(const Split& split, const Attempt& attempt);

struct Job {
  std::shared_ptr<const Split> split;
  Attempt attempt;
};

/// Whoever runs jobs: threads in the advisor, the job's own processes inside MPI.
class Workers {
 public:
  virtual ~Workers() = default;

  /// The result of each job.
  std::vector<Parts> run(const std::vector<Job>& jobs);

  /// What to add to the calling thread's CPU time to get that of all workers, and that of the
  /// longest path through them, which is the wall time if each has a core.
  double extra_cpu_seconds() const { return extra_cpu_; }
  double extra_path_seconds() const { return extra_path_; }

 protected:
  using Hand = std::vector<int>;  ///< The indices of one worker's jobs.

  virtual int count() const = 0;

  /// Fills `results` and returns each worker's CPU seconds. Worker 0 is the caller.
  virtual std::vector<double> play(const std::vector<Job>& jobs, const std::vector<Hand>& hands,
                                   std::vector<Parts>& results) = 0;

  /// Runs a hand on this thread and returns the CPU seconds that it took.
  static double play_here(const std::vector<Job>& jobs, const Hand& hand,
                          std::vector<Parts>& results);

 private:
  double extra_cpu_ = 0;
  double extra_path_ = 0;
};

class ThreadWorkers : public Workers {
 public:
  explicit ThreadWorkers(int threads = 1) : threads_(threads) {}

 private:
  int count() const override { return threads_; }
  std::vector<double> play(const std::vector<Job>& jobs, const std::vector<Hand>& hands,
                           std::vector<Parts>& results) override;

  int threads_;
};

/// For reports only: no decision may depend on it.
double thread_cpu_seconds();

}  // namespace toporank
