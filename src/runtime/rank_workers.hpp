#pragma once

#include <optional>

#include "runtime/channel.hpp"
#include "search/task.hpp"

namespace toporank {

/// Spreads the mappers' tasks over the ranks, which would otherwise wait idle for the root.
class RankWorkers : public Workers {
 public:
  /// On all ranks. Runs `job` on the root, as part of `work`, while other ranks serve its tasks.
  static void run_on_root(const Channel& channel, LocalWork& work,
                          const std::function<void(Workers&)>& job);

 private:
  explicit RankWorkers(const Channel& channel);

  int count() const override { return count_; }
  std::vector<double> run_batches(const std::vector<Task>& tasks, const std::vector<Batch>& batches,
                                  std::vector<Partition>& results) override;

  int rank_of(size_t worker) const;
  bool is_helper() const;
  void serve() const;
  void dismiss_helpers() const;
  bool send(const Bytes& message, int to) const;
  std::optional<Bytes> receive(std::int64_t size, int from) const;

  const Channel& channel_;
  int count_;
};

}  // namespace toporank
