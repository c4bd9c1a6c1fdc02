#pragma once

#include <cstdint>

#include "mappers/split.hpp"

namespace toporank {

/// Recursive bisection: Scotch cuts at a loose tolerance, where it does best, and single moves then
/// make each cut exact.
Parts scotch_parts(const Split& split, std::uint64_t seed, double tolerance);

}  // namespace toporank
