#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "search/refiners.hpp"

namespace toporank {
namespace {

/// For each slot, the group in which its vertex was launched. Alone in a loop, the look-ups of a
/// shuffled placement wait for memory together, and not one after another.
std::vector<int> home_groups(const Level& level, const std::vector<Slot>& homes) {
  std::vector<int> groups(homes.size());
  for (size_t slot = 0; slot < homes.size(); ++slot) groups[slot] = level.group(homes[slot]);
  return groups;
}

/// Sends each group of a level to a group of the same shape, under where its parent went.
class LevelMatcher {
 public:
  LevelMatcher(const Level& level, const std::vector<int>& shape, const Level& above,
               const std::vector<int>& parent_target)
      : level_(level),
        shape_(shape),
        parent_target_(parent_target),
        target_(level.group_count(), -1),
        taken_(level.group_count()) {
    for (int group = 0; group < level.group_count(); ++group)
      parent_.push_back(above.group_of[level.first_slot[group]]);
  }

  /// Greedy: the pairs that keep the most vertices at home go first.
  std::vector<int> match(const std::vector<int>& home, int pinned_slot) {
    std::vector<std::tuple<int, int, int>> overlaps;
    std::vector<int> count(level_.group_count());
    std::vector<int> touched;
    for (int group = 0; group < level_.group_count(); ++group) {
      for (int slot = level_.first_slot[group]; slot < level_.first_slot[group + 1]; ++slot) {
        const int other = home[slot];
        if (count[other]++ == 0) touched.push_back(other);
      }
      const size_t first = overlaps.size();
      for (const int other : touched) {
        if (kind_of(other) == kind_wanted(group))
          overlaps.emplace_back(-count[other], group, other);
        count[other] = 0;
      }
      touched.clear();
      if (const size_t kept = first + presets::max_homes_to_align; overlaps.size() > kept) {
        std::nth_element(&overlaps[first], &overlaps[kept], overlaps.data() + overlaps.size());
        overlaps.resize(kept);
      }
    }
    std::sort(overlaps.begin(), overlaps.end());
    if (pinned_slot >= 0) {
      const int group = level_.group_of[pinned_slot];
      const int other = home[pinned_slot];
      if (kind_of(other) == kind_wanted(group)) pair(group, other);
    }
    for (const auto& [size, group, other] : overlaps) pair(group, other);
    pair_the_rest();
    return target_;
  }

 private:
  using Kind = std::pair<int, int>;
  Kind kind_of(int group) const { return {parent_[group], shape_[group]}; }
  Kind kind_wanted(int group) const { return {parent_target_[parent_[group]], shape_[group]}; }

  void pair(int group, int other) {
    if (target_[group] >= 0 || taken_[other]) return;
    target_[group] = other;
    taken_[other] = 1;
  }

  void pair_the_rest() {
    std::map<Kind, std::vector<int>> free;
    for (int group = level_.group_count() - 1; group >= 0; --group) {
      if (!taken_[group]) free[kind_of(group)].push_back(group);
    }
    for (int group = 0; group < level_.group_count(); ++group) {
      if (target_[group] >= 0) continue;
      std::vector<int>& choices = free[kind_wanted(group)];
      pair(group, choices.back());
      choices.pop_back();
    }
  }

  const Level& level_;
  const std::vector<int>& shape_;
  const std::vector<int>& parent_target_;
  std::vector<int> parent_;
  std::vector<int> target_;
  std::vector<char> taken_;
};

/// Groups above the level `top` stay where they are.
Placement align_from(int top, const Problem& problem, const Placement& placement) {
  const Machine& machine = problem.machine;
  const auto shapes = machine.shapes();
  const Level root(LevelKind::switches, 0, {0, machine.slot_count()});
  std::vector<int> target(top == 0 ? 1 : machine.levels()[top - 1].group_count());
  std::iota(target.begin(), target.end(), 0);
  std::vector<Slot> homes(machine.slot_count());
  for (int slot = 0; slot < machine.slot_count(); ++slot)
    homes[slot] = problem.launch.slot_of(placement.vertex_in(Slot{slot}));
  const int pinned = problem.constraints.pins_first ? index_of(placement.slot_of(0)) : -1;
  for (int depth = top; depth < machine.depth(); ++depth) {
    const Level& above = depth == 0 ? root : machine.levels()[depth - 1];
    target = LevelMatcher(machine.levels()[depth], shapes[depth], above, target)
                 .match(home_groups(machine.levels()[depth], homes), pinned);
  }

  // The slots of a lowest group are all alike: those who are at home keep theirs.
  const Level& lowest = machine.levels().back();
  std::vector<Vertex> occupants(machine.slot_count(), -1);
  const std::vector<int> home_group = home_groups(lowest, homes);
  std::vector<Vertex> guests;
  for (int group = 0; group < lowest.group_count(); ++group) {
    for (int slot = lowest.first_slot[group]; slot < lowest.first_slot[group + 1]; ++slot) {
      const Vertex v = placement.vertex_in(Slot{slot});
      if (home_group[slot] == target[group]) {
        occupants[index_of(homes[slot])] = v;
      } else {
        guests.push_back(v);
      }
    }
    int slot = lowest.first_slot[target[group]];
    for (const Vertex v : guests) {
      while (occupants[slot] >= 0) ++slot;
      occupants[slot] = v;
    }
    guests.clear();
  }
  return Placement::from_occupants(occupants);
}

}  // namespace

Placement align(const Search& search, const Placement& placement) {
  return align_from(0, search.problem(), placement);
}

Placement align_inside_nodes(const Search& search, const Placement& placement) {
  return align_from(search.problem().machine.node_depth() + 1, search.problem(), placement);
}

}  // namespace toporank
