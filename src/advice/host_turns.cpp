#include "advice/host_turns.hpp"

#include <algorithm>
#include <numeric>

#include "launchers/hydra.hpp"
#include "model/grid.hpp"

namespace toporank {
namespace {

/// Each node's slots are used up in this many rounds.
SlotList in_rounds(const std::vector<SlotList>& slots_on, int rounds) {
  SlotList slots;
  for (int round = 0; round < rounds; ++round) {
    for (const SlotList& node : slots_on) {
      const auto run = std::ssize(node) / rounds;
      slots.insert(slots.end(), node.begin() + round * run, node.begin() + (round + 1) * run);
    }
  }
  return slots;
}

/// The first hosts take `run` ranks at each turn. Empty if one of them runs out of slots.
SlotList in_runs(const Allocation& allocation, int hosts, int run) {
  SlotList slots;
  for (int rank = 0; rank < std::ssize(allocation.baseline()); ++rank) {
    const int node = rank / run % hosts;
    const int place = rank / run / hosts * run + rank % run;
    if (place >= allocation.size(node)) return {};
    slots.push_back(allocation.first_slot(node) + place);
  }
  return slots;
}

}  // namespace

std::vector<SlotList> host_turns(const Allocation& allocation, size_t max_count) {
  SlotList filled = allocation.baseline();
  std::sort(filled.begin(), filled.end());
  std::vector<SlotList> slots_on(allocation.node_count());
  for (const int slot : filled) slots_on[allocation.node_of(slot)].push_back(slot);
  std::erase(slots_on, SlotList{});
  int common = 0;
  for (const SlotList& node : slots_on) common = std::gcd(common, static_cast<int>(node.size()));

  std::vector<SlotList> turns;
  if (fits_machine_file(allocation.nodes_of(allocation.baseline())))
    turns.push_back(allocation.baseline());
  for (const int rounds : divisors(common)) turns.push_back(in_rounds(slots_on, rounds));
  if (!allocation.switches().empty()) {
    std::stable_sort(slots_on.begin(), slots_on.end(), [&](const SlotList& a, const SlotList& b) {
      return allocation.switches()[allocation.node_of(a[0])] <
             allocation.switches()[allocation.node_of(b[0])];
    });
    for (const int rounds : divisors(common)) turns.push_back(in_rounds(slots_on, rounds));
  }
  const int ranks = static_cast<int>(filled.size());
  const int fewest = static_cast<int>(slots_on.size());
  const int most =
      ranks < allocation.slot_count() ? std::min(allocation.node_count(), 2 * fewest) : 0;
  for (int hosts = fewest; hosts <= most; ++hosts) {
    for (int run = 1;
         run <= allocation.size(0) && run * (hosts - 1) < ranks && turns.size() < max_count;
         ++run) {
      if (SlotList slots = in_runs(allocation, hosts, run); !slots.empty())
        turns.push_back(std::move(slots));
    }
  }
  return turns;
}

}  // namespace toporank
