#pragma once

#include "search/task.hpp"

namespace toporank {

/// Runs attempts that have no start, on problems of any size. One with too many parts for a table
/// is first divided into districts of several parts, which are then divided side by side.
std::vector<Partition> divide_afresh(const std::vector<Task>& tasks, Workers& workers);

}  // namespace toporank
