#include <algorithm>
#include <numeric>

#include "launchers/writers.hpp"

namespace toporank {

/// The inverse of the other files: the position is the slot, and the value is the rank.
LaunchFiles write_cray(const LaunchRequest& request) {
  const std::vector<Binding>& bindings = request.layout.bindings;
  std::vector<int> ranks(bindings.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::sort(ranks.begin(), ranks.end(),
            [&](int a, int b) { return request.slot_of_rank[a] < request.slot_of_rank[b]; });
  std::string text;
  std::vector<int> on_node{0};
  for (size_t i = 0; i < ranks.size(); ++i) {
    const bool last = i + 1 == ranks.size();
    const bool ends_node =
        last || bindings[ranks[i]].location.node != bindings[ranks[i + 1]].location.node;
    text += fmt::format("{}{}", ranks[i], ends_node ? '\n' : ',');
    ++on_node.back();
    if (ends_node && !last) on_node.push_back(0);
  }
  // Only a job with equal counts, or one short last node, can be asked of srun with one number.
  const bool plain =
      std::count(on_node.begin(), on_node.end() - 1, on_node.front()) == std::ssize(on_node) - 1 &&
      on_node.back() <= on_node.front();
  const std::string layout =
      !plain ? "--distribution=block:block"
      : on_node.back() == on_node.front()
          ? fmt::format("--ntasks-per-node={} --distribution=block:block", on_node.front())
          : fmt::format("--ntasks-per-node={} --distribution=block:block,Pack", on_node.front());
  return {
      {{request.path, text}},
      fmt::format("MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE={} srun -N {} -n {} {}",
                  path_word(request.path), on_node.size(), bindings.size(), layout),
      "This file only moves ranks between the slots that srun fills. Keep your binding flags: the "
      "score assumes that slots follow each other socket by socket."};
}

}  // namespace toporank
