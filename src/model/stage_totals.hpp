#pragma once

#include <functional>
#include <iterator>
#include <map>

#include "model/collective_algorithms.hpp"

namespace toporank {

using FlowVisitor = std::function<void(int from, int to, double bytes, double messages)>;

/// Adds up the stages of one group that send alike, so that each pattern is walked once.
class StageTotals {
 public:
  /// Calls from further roots are taken to come from these, or every rank as a root would be P x P.
  explicit StageTotals(int max_roots) : max_roots_(max_roots) {}

  void add(const Stage& stage, const Calls& calls) {
    std::map<int, Total>& roots = totals_[stage.algorithm];
    Total& total = std::ssize(roots) < max_roots_ || roots.contains(stage.root)
                       ? roots[stage.root]
                       : std::next(roots.begin(), stage.root % max_roots_)->second;
    total.calls += static_cast<double>(calls.count);
    total.bytes += stage.scale * static_cast<double>(calls.bytes);
  }

  /// The group's rank r is visited as names[r].
  void for_each_flow(const std::vector<int>& names, const FlowVisitor& visit) const {
    for (const auto& [algorithm, roots] : totals_) {
      for (const auto& entry : roots) {
        const Total& total = entry.second;
        for_each_message(algorithm, static_cast<int>(names.size()), entry.first,
                         [&](int from, int to, double size, double messages) {
                           visit(names[from], names[to], size * total.bytes,
                                 messages * total.calls);
                         });
      }
    }
  }

 private:
  struct Total {
    double calls = 0;
    double bytes = 0;
  };
  int max_roots_;
  std::map<Algorithm, std::map<int, Total>> totals_;
};

}  // namespace toporank
