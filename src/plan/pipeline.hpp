#pragma once

#include "plan/plan.hpp"

namespace toporank {

/// Takes the mappers' placements through the refiners. Of the constraints it knows only the pin and
/// `keeps_nodes`.
Plan run_pipeline(const Search& search);

}  // namespace toporank
