#include "advice/dealing.hpp"

#include <algorithm>
#include <numeric>

namespace toporank {

std::int64_t sum_of(const Counts& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

int even_level(const Counts& room, int ranks) {
  int low = 1;
  for (int high = *std::max_element(room.begin(), room.end()); low < high;) {
    const int level = std::midpoint(low, high);
    std::int64_t held = 0;
    for (const int slots : room) held += std::min(slots, level);
    if (held >= ranks) high = level;
    if (held < ranks) low = level + 1;
  }
  return low;
}

Counts dealt_evenly(const Counts& room, int ranks) {
  const int level = even_level(room, ranks);
  Counts counts;
  for (const int slots : room) counts.push_back(std::min(slots, level - 1));
  for (auto node = 0, left = static_cast<int>(ranks - sum_of(counts)); left > 0; ++node) {
    left -= room[node] >= level;
    counts[node] += room[node] >= level;
  }
  return counts;
}

std::vector<int> nodes_in_order(const Counts& counts, int ranks, bool cyclic) {
  std::vector<int> nodes;
  std::vector<int> open(counts.size());
  std::iota(open.begin(), open.end(), 0);
  for (int round = 0; std::ssize(nodes) < ranks; ++round) {
    std::erase_if(open, [&](int node) { return counts[node] <= round; });
    for (const int node : open) nodes.insert(nodes.end(), cyclic ? 1 : counts[node], node);
  }
  nodes.resize(ranks);
  return nodes;
}

}  // namespace toporank
