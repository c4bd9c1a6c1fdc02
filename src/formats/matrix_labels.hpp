#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace toporank {

/// Which rank each label of a matrix stands for.
class MatrixLabels {
 public:
  /// Labels that have numbers are ranks by those. Others are ranks in the order of `columns`.
  /// Throws if a label is repeated, or is of neither kind.
  MatrixLabels(const std::vector<std::string_view>& columns,
               const std::vector<std::string_view>& rows);

  int rank_of(std::string_view label) const { return ranks_.at(label); }
  int rank_count() const { return rank_count_; }

  /// How they were understood, for the user.
  const std::string& reading() const { return reading_; }

 private:
  std::unordered_map<std::string_view, int> ranks_;
  int rank_count_ = 0;
  std::string reading_;
};

}  // namespace toporank
