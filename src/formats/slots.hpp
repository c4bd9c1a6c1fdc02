#pragma once

#include <string>
#include <vector>

#include "io/text_file.hpp"

namespace toporank {

/// Line r holds the slot of rank r.
std::string slots_text(const std::vector<int>& slot_of_rank);

/// Fails unless the file gives each of the ranks a slot of its own.
std::vector<int> read_slots(const TextFile& file, int ranks, int slots);

}  // namespace toporank
