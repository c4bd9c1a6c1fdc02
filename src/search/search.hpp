#pragma once

#include "model/objective.hpp"
#include "search/presets.hpp"
#include "search/task.hpp"

namespace toporank {

/// What every mapper and refiner is given.
struct Search {
  const Objective& objective;
  const Presets& presets;
  Workers& workers;
  std::uint64_t seed = objective.options().seed;

  const Problem& problem() const { return objective.problem(); }
  const Options& options() const { return objective.options(); }
};

}  // namespace toporank
