#pragma once

#include <string>

#include "advice/submachine.hpp"
#include "launchers/launchers.hpp"
#include "plan/plan.hpp"
#include "runs/workload.hpp"

namespace toporank {

/// A plan for an allocation, beside its baseline.
struct Advice {
  Submachine submachine;  ///< That the plan is on.
  SlotList slots;
  Plan plan;
  std::string lost{};  ///< What the launcher could not express, if anything.
};

/// The figures of the given slots.
Advice evaluate(const Traffic& traffic, const Allocation& allocation, SlotList slots,
                const Options& options);

/// The best placement that `launcher` can really produce; any placement if it is null.
Advice advise(const Traffic& traffic, const Allocation& allocation, const Launcher* launcher,
              const Options& options, Workers& workers);

}  // namespace toporank
