#pragma once

#include <span>
#include <string>

#include "model/traffic.hpp"

/// An order that is fitted to partners that a program draws at random gains nothing on its next
/// run, and loses what launch order had.
namespace toporank {

/// Why one run cannot show that this gain will last, as "gain may be chance, since ..."; empty if
/// it can. The gain comes from moving each rank from its node `before` to its node `after`.
std::string doubt_about(double gain, const Traffic& traffic, std::span<const int> before,
                        std::span<const int> after);

}  // namespace toporank
