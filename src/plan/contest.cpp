#include "plan/contest.hpp"

namespace toporank {

bool Contest::pays(const Score& score, std::string_view mapper) {
  const auto is_enough = [&](double gain) {
    return gain > 0 && gain >= objective_.options().min_gain;
  };
  const bool is_time = objective_.is_time();
  const double gain = objective_.gain(score);
  if (is_enough(gain) && (!is_time || is_enough(share_saved(score.sure_speedup)))) return true;

  const double promised =
      !is_time
          ? gain
          : share_saved(gain < 0 ? std::max(score.speedup, score.sure_speedup) : score.speedup);
  if (promised <= refused_gain_ || (gain < 0 && !is_enough(promised))) return false;
  refusal_ = gain < 0          ? Reason::may_be_slower
             : is_enough(gain) ? Reason::guessed_gain
                               : Reason::small_gain;
  refused_gain_ = promised;
  refused_mapper_ = mapper;
  return false;
}

bool Contest::admits(const Score& bound, std::string_view mapper) {
  // A bound has no cost, so it would win a tie.
  return pays(bound, mapper) && share_saved(bound.speedup / leading_score().speedup) > 0;
}

void Contest::offer(Placement placement, Score score, std::string_view mapper) {
  if (!pays(score, mapper) || (winner_ && objective_.is_better(winner_->score, score))) return;
  const int moved = placement.moved_from(objective_.problem().launch);
  if (!winner_ || objective_.is_better(score, winner_->score) || moved < winner_->moved)
    winner_ = {std::move(placement), std::move(score), moved, mapper};
}

Plan Contest::result() && {
  if (!winner_) {
    Plan result = staying(objective_, refusal_);
    result.best_gain = refused_gain_;
    result.mapper = refused_mapper_;
    return result;
  }
  Score score =
      objective_.is_time() ? std::move(winner_->score) : objective_.score(winner_->placement);
  Plan result = moving(objective_, Reason::gains, std::move(winner_->placement), std::move(score));
  result.mapper = winner_->mapper;
  return result;
}

Plan staying(const Objective& objective, Reason reason) {
  return {objective.problem().launch, objective.launch(), objective.launch(), reason,
          objective.options().objective};
}

Plan moving(const Objective& objective, Reason reason, Placement placement, Score score) {
  const double gain = objective.gain(score);
  const int moved = placement.moved_from(objective.problem().launch);
  return {std::move(placement),
          objective.launch(),
          std::move(score),
          reason,
          objective.options().objective,
          gain,
          moved};
}

}  // namespace toporank
