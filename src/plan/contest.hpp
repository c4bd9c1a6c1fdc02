#pragma once

#include <optional>

#include "plan/plan.hpp"

namespace toporank {

/// Keeps the best placement that is worth moving ranks for, or else why there is none. Only this
/// applies `min_gain`.
class Contest {
 public:
  explicit Contest(const Objective& objective) : objective_(objective) {}

  /// `score` is at least the objective's quick_score().
  void offer(Placement placement, Score score, std::string_view mapper);

  /// Whether a placement could win whose score is at best `bound`. If not, it counts as offered.
  bool admits(const Score& bound, std::string_view mapper);

  bool has_winner() const { return winner_.has_value(); }

  /// The winner's, or launch order's.
  const Score& leading_score() const { return winner_ ? winner_->score : objective_.launch(); }

  /// Why no placement has won so far.
  Reason refusal() const { return refusal_; }

  Plan result() &&;

 private:
  struct Entry {
    Placement placement;
    Score score;
    int moved;
    std::string_view mapper;
  };

  /// If it does not, the reason is kept, unless a greater gain has been refused.
  bool pays(const Score& score, std::string_view mapper);

  const Objective& objective_;
  std::optional<Entry> winner_;
  Reason refusal_ = Reason::already_best;
  double refused_gain_ = 0;
  std::string_view refused_mapper_ = "none";
};

/// Launch order, for that reason.
Plan staying(const Objective& objective, Reason reason);

/// `score` is the placement's in full.
Plan moving(const Objective& objective, Reason reason, Placement placement, Score score);

}  // namespace toporank
