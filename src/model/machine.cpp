#include "model/machine.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>
#include <tuple>

#include "model/error.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {

Level::Level(LevelKind kind, int tier, std::vector<int> first_slot)
    : kind(kind), tier(tier), first_slot(std::move(first_slot)), group_of(this->first_slot.back()) {
  for (int group = 0; group < group_count(); ++group) {
    std::fill_n(group_of.begin() + this->first_slot[group], size(group), group);
  }
}

std::string Machine::level_name(int depth) const {
  if (depth == this->depth()) return traits_of(LevelKind::core).key;
  const Level& level = levels_[depth];
  return traits_of(level.kind).key + (level.tier > 1 ? std::to_string(level.tier) : "");
}

Machine::Machine(std::vector<Level> levels) {
  int groups_above = 1;
  for (Level& level : levels) {
    knows_switches_ |= level.kind == LevelKind::switches;
    if (level.kind == LevelKind::node) {
      node_depth_ = depth();
    } else if (level.group_count() == groups_above) {
      continue;
    }
    groups_above = level.group_count();
    levels_.push_back(std::move(level));
  }
}

std::vector<int> order_by_name(std::span<const std::string> names) {
  std::vector<int> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  const auto compare = [&](int a, int b) { return strverscmp(names[a].c_str(), names[b].c_str()); };
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return compare(a, b) < 0; });
  const bool repeats = std::adjacent_find(order.begin(), order.end(), [&](int a, int b) {
                         return compare(a, b) == 0;
                       }) != order.end();
  return repeats || std::is_sorted(order.begin(), order.end()) ? std::vector<int>{} : order;
}

std::vector<ShapeTerm> parse_shape(std::string_view shape) {
  std::vector<ShapeTerm> terms;
  double slots = 0;
  const std::string text = lower(shape);
  for (const std::string_view term : split(text, '+')) {
    std::vector<std::int64_t> n;
    for (const auto factor : split(term, 'x')) {
      n.push_back(parse_number<std::int64_t>(factor).value_or(0));
    }
    if (n.size() != 3 || *std::min_element(n.begin(), n.end()) < 1) {
      fail(Fault::usage, "machine {} is not NODESxSOCKETSxRANKS, such as 32x2x16 or 3x2x24+1x1x7",
           excerpt(shape));
    }
    slots += static_cast<double>(n[0]) * static_cast<double>(n[1]) * static_cast<double>(n[2]);
    if (slots > limits::ranks) {
      fail(Fault::limit, "machine {} has more slots than the limit of {}", excerpt(shape),
           limits::ranks);
    }
    terms.push_back({static_cast<int>(n[0]), static_cast<int>(n[1]), static_cast<int>(n[2])});
  }
  return terms;
}

Machine Machine::over(std::span<const Location> locations, const SwitchPaths& switches,
                      std::vector<Slot>& slots, std::span<const std::string> hosts) {
  const int count = static_cast<int>(locations.size());
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  const auto before = [&](int i, int j) {
    const Location& a = locations[i];
    const Location& b = locations[j];
    if (a.node != b.node && !switches.empty() && switches[a.node] != switches[b.node]) {
      return switches[a.node] < switches[b.node];
    }
    return std::tie(a.node, a.socket, a.numa, a.gpu_package, a.gpu, a.l3) <
           std::tie(b.node, b.socket, b.numa, b.gpu_package, b.gpu, b.l3);
  };
  if (!std::is_sorted(order.begin(), order.end(), before)) {
    std::stable_sort(order.begin(), order.end(), before);
  }
  slots.resize(count);
  for (int slot = 0; slot < count; ++slot) slots[order[slot]] = Slot{slot};

  std::vector<Level> levels;
  std::vector<char> starts_group(count, 0);
  const auto add_level = [&](LevelKind kind, int tier, auto id_of) {
    std::vector<int> first{0};
    for (int slot = 1; slot < count; ++slot) {
      const int id = id_of(locations[order[slot]]);
      if (id == Location::unknown || id != id_of(locations[order[slot - 1]]))
        starts_group[slot] = 1;
      if (starts_group[slot]) first.push_back(slot);
    }
    first.push_back(count);
    const bool branches = levels.empty() || first.size() > levels.back().first_slot.size();
    if (branches || kind == LevelKind::node) levels.emplace_back(kind, tier, std::move(first));
  };
  const int tiers = switches.empty() ? 0 : static_cast<int>(switches.front().size());
  for (int tier = tiers; tier > 0; --tier) {
    add_level(LevelKind::switches, tier,
              [&](const Location& location) { return switches[location.node][tiers - tier]; });
  }
  for (const LevelTraits& level : located_levels)
    add_level(level.kind, 0, [&](const Location& location) { return location.*level.id; });
  Machine machine(std::move(levels));
  const Level& nodes = machine.nodes();
  for (int node = 0; !hosts.empty() && node < nodes.group_count(); ++node)
    machine.hosts_.push_back(hosts[locations[order[nodes.first_slot[node]]].node]);
  return machine;
}

Machine Machine::restricted(std::span<const Slot> slots) const {
  std::vector<Level> levels;
  std::vector<std::string> hosts;
  for (const Level& level : levels_) {
    std::vector<int> first;
    for (int i = 0; i < std::ssize(slots); ++i) {
      if (i > 0 && level.group(slots[i]) == level.group(slots[i - 1])) continue;
      first.push_back(i);
      if (level.kind == LevelKind::node && !hosts_.empty())
        hosts.push_back(hosts_[level.group(slots[i])]);
    }
    first.push_back(static_cast<int>(slots.size()));
    levels.emplace_back(level.kind, level.tier, std::move(first));
  }
  Machine machine(std::move(levels));
  machine.hosts_ = std::move(hosts);
  machine.knows_switches_ = knows_switches_;
  return machine;
}

std::vector<std::vector<int>> Machine::shapes() const {
  std::vector<std::vector<int>> shapes(depth());
  for (int d = depth() - 1; d >= 0; --d) {
    const Level& level = levels_[d];
    std::map<std::vector<int>, int> known;
    std::vector<int> signature;
    for (int group = 0; group < level.group_count(); ++group) {
      signature.assign(1, level.size(group));
      if (d + 1 < depth()) {
        const std::vector<int>& below = levels_[d + 1].group_of;
        signature.insert(signature.end(), shapes[d + 1].begin() + below[level.first_slot[group]],
                         shapes[d + 1].begin() + below[level.first_slot[group + 1] - 1] + 1);
      }
      shapes[d].push_back(known.try_emplace(signature, known.size()).first->second);
    }
  }
  return shapes;
}

bool Machine::is_even() const {
  for (const Level& level : levels_) {
    for (int group = 1; group < level.group_count(); ++group) {
      if (level.size(group) != level.size(0)) return false;
    }
  }
  return true;
}

std::string Machine::describe() const {
  std::vector<std::string> counts;
  for (const Level& level : levels_) {
    const int groups = level.group_count();
    counts.push_back(fmt::format(
        "{} {}", groups, groups == 1 ? traits_of(level.kind).one : traits_of(level.kind).many));
  }
  return fmt::format("{} slots in {}", slot_count(), join(counts, ", "));
}

}  // namespace toporank
