#include "advice/allocation.hpp"

#include <algorithm>

#include "hardware/switches.hpp"
#include "model/text.hpp"

namespace toporank {

Allocation::Allocation(Parts parts, const std::string& switches) : parts_(std::move(parts)) {
  for (Node& node : parts_.nodes) {
    first_slot_.push_back(slot_count() + static_cast<int>(parts_.kinds[node.kind].size()));
    nodes_.push_back(std::move(node.identity));
  }
  if (!switches.empty() && nodes_.front().host.empty())
    fail(Fault::usage, "switches are found by host name: give --hosts or --hostfile");
  switches_ = switches_above(nodes_, switches);
}

int Allocation::node_of(int slot) const {
  return static_cast<int>(std::upper_bound(first_slot_.begin(), first_slot_.end(), slot) -
                          first_slot_.begin()) -
         1;
}

std::vector<int> Allocation::nodes_of(SlotList slots) const {
  for (int& slot : slots) slot = node_of(slot);
  return slots;
}

std::string Allocation::node_name(int node) const {
  return nodes_[node].host.empty() ? fmt::format("node {}", node) : printable(nodes_[node].host);
}

int Allocation::width_of(int slot) const {
  const int node = node_of(slot);
  return static_cast<int>(slots_on(node)[slot - first_slot_[node]].cores.size());
}

std::vector<int> Allocation::widths_of(SlotList slots) const {
  for (int& slot : slots) slot = width_of(slot);
  return slots;
}

/// Ranks that are tied to their processes trade places as they do inside a job, where rank 0 stays.
Constraints Allocation::constraints() const {
  return {.pins_first = terms().keeps_widths || terms().keeps_local_order,
          .keeps_local_order = terms().keeps_local_order,
          .classes = terms().keeps_widths ? widths_of(baseline()) : std::vector<int>()};
}

std::vector<Location> Allocation::locations(const SlotList& slots) const {
  std::vector<Location> result;
  result.reserve(slots.size());
  int node = 0;
  for (const int slot : slots) {
    while (slot >= first_slot_[node + 1]) ++node;
    result.push_back(slots_on(node)[slot - first_slot_[node]].location);
    result.back().node = node;
  }
  return result;
}

RankLayout Allocation::layout(const SlotList& slot_of_rank) const {
  RankLayout result{nodes_, {}};
  for (const int slot : slot_of_rank) {
    const int node = node_of(slot);
    Binding& binding = result.bindings.emplace_back(slots_on(node)[slot - first_slot_[node]]);
    binding.location.node = node;
    if (terms().binds_relatively) binding.cpus.clear();
  }
  return result;
}

}  // namespace toporank
