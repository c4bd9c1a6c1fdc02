#pragma once

#include <string>

#include "advice/submachine.hpp"
#include "launchers/launchers.hpp"
#include "plan/plan.hpp"
#include "runs/workload.hpp"

namespace toporank {

/// A placement beside the baseline, both scored on the same machine.
struct Comparison {
  Submachine submachine;
  SlotList baseline;
  SlotList slots;
  Score before;
  Score after;
  double gain = 0;  ///< In the objective.

  static Comparison of(const Traffic& traffic, const Allocation& allocation, SlotList slots,
                       const Options& options);
  int moved() const;
};

struct Advice {
  Comparison comparison;
  Plan plan;               ///< For its verdict, mapper and times.
  std::string obstacle{};  ///< Why no rank moves, where the plan does not say.
  std::string lost{};      ///< What the launcher could not express, if anything.
};

/// The best placement that `launcher` can really produce; any placement if it is null.
Advice advise(const Traffic& traffic, const Allocation& allocation, const Launcher* launcher,
              const Options& options, Workers& workers);

}  // namespace toporank
