#pragma once

#include <vector>

namespace toporank {

/// The OS ids of the CPUs that any thread of this process may run on, ascending.
std::vector<int> own_cpus();

}  // namespace toporank
