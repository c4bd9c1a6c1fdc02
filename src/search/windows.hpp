#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "search/partition.hpp"

namespace toporank {

/// A few parts of a larger problem, as a problem of their own. Edges that leave the window stay cut
/// whatever happens inside, so windows improve independently and their gains add up.
struct Window {
  std::shared_ptr<PartitionProblem> problem;
  Partition start;
  std::vector<int> outer_parts;
  std::vector<Vertex> outer_vertices;

  void write_back(const Partition& inner, Partition& outer) const;
};

/// The most parts of this problem that one window should hold.
int widest_window(const PartitionProblem& problem);

/// Disjoint windows of up to `width` closely tied parts. Another seed draws other borders.
std::vector<Window> cover_with_windows(const PartitionProblem& problem, const Partition& parts,
                                       int width, std::uint64_t seed);

/// The same around the given parts in turn, until they hold `enough` parts.
std::vector<Window> windows_around(const PartitionProblem& problem, const Partition& parts,
                                   std::span<const int> centres, int width, int enough);

/// One window that holds both given parts and those tied most closely to them.
Window window_around(const PartitionProblem& problem, const Partition& parts, int part,
                     int other_part);

}  // namespace toporank
