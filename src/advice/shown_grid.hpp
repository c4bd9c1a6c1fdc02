#pragma once

#include "model/traffic.hpp"
#include "search/grid_recognition.hpp"

namespace toporank {

/// The grid that a user would say the traffic has, if any. The mappers may try bolder guesses.
std::optional<FoundGrid> grid_to_show(const Traffic& traffic);

}  // namespace toporank
