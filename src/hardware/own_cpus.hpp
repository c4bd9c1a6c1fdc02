#pragma once

#include <vector>

namespace toporank {

/// The OS ids of the CPUs that any thread of this process may run on, ascending.
std::vector<int> own_cpus();

/// Their ids, ascending.
std::vector<int> own_threads();

/// From now on own_cpus() leaves out all other threads that there are, such as MPI's helpers,
/// which do not follow a program that binds itself.
void ignore_threads_besides(const std::vector<int>& threads);

}  // namespace toporank
