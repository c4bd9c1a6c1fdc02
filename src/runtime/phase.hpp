#pragma once

#include <array>

namespace toporank {

/// The steps of a reorder, in order.
enum class Phase { agree, locate, gather, plan, broadcast, split, hand_over, construct };

inline constexpr std::array phase_names{"agree",     "locate", "gather",    "plan",
                                        "broadcast", "split",  "hand_over", "construct"};

using PhaseSeconds = std::array<double, phase_names.size()>;

/// Called on every rank before each piece of local work. Tests set it, to throw there.
inline void (*before_local_work)(Phase) = nullptr;

}  // namespace toporank
