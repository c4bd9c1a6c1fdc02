#pragma once

#include <string>

#include "plan/plan.hpp"

/// A plan in words. Nothing is decided from these.
namespace toporank {

/// A gain in the objective, as a clause.
std::string gain_clause(Goal goal, double gain);

/// Why ranks did or did not move, as a clause.
std::string reason_clause(const Plan& plan);

}  // namespace toporank
