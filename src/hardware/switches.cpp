#include "hardware/switches.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "hardware/host_list.hpp"
#include "hardware/lattice.hpp"
#include "hardware/switch_files.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

SwitchPaths from_table(const std::vector<NodeIdentity>& nodes, const SwitchTable& table) {
  SwitchPaths paths;
  if (table.paths.empty()) return paths;
  for (const NodeIdentity& node : nodes) {
    auto entry = table.path_of_host.find(node.host);
    if (entry == table.path_of_host.end()) {
      entry = table.path_of_host.find(std::string(short_name(node.host)));
    }
    if (entry == table.path_of_host.end()) {
      fail(Fault::input,
           "{}: host {} is on no switch; an empty --switches or TOPORANK_SWITCHES leaves them out",
           table.source, excerpt(node.host));
    }
    paths.push_back(table.paths[entry->second]);
  }
  return paths;
}

/// x4109c0s7b0n0 is cabinet 4109, chassis 0, slot 7, board 0, node 0.
SwitchPaths from_xnames(const std::vector<NodeIdentity>& nodes, std::string_view option) {
  constexpr int chassis_per_cabinet = 8;
  const auto fields = split(option, ':');
  const double cabinets = fields.size() == 1 ? 1 : parse_number<double>(fields[1]).value_or(0);
  const double chassis_per_group = cabinets * chassis_per_cabinet;
  if (!(chassis_per_group >= 1 && cabinets <= limits::hosts) ||
      std::fmod(chassis_per_group, 1) != 0) {
    fail(Fault::usage,
         "switches: {} is not xname:N, with the cabinets of a dragonfly group, such as 4 or 0.5",
         excerpt(option));
  }
  SwitchPaths paths;
  for (const NodeIdentity& node : nodes) {
    const std::string name = lower(short_name(node.host));
    const auto numbers = words(name, "xcsbn");
    const auto letters = words(name, "0123456789");
    const auto number = [&](size_t i) { return parse_number<int>(numbers[i]); };
    if (letters != std::vector<std::string_view>{"x", "c", "s", "b", "n"} || numbers.size() != 5 ||
        !number(0) || !number(1)) {
      fail(Fault::input, "host {} is not a Cray xname such as x1000c0s7b0n1", excerpt(node.host));
    }
    const int cabinet = *number(0);
    const int chassis = *number(1);
    if (cabinet > limits::hosts || chassis >= chassis_per_cabinet)
      fail(Fault::input, "host {} has a cabinet or chassis that no Cray has", excerpt(node.host));
    const int position = cabinet * chassis_per_cabinet + chassis;
    paths.push_back({static_cast<int>(position / chassis_per_group), position});
  }
  return paths;
}

/// "ring:position.node" or "torus:x:y:z.node". Empty unless each node has a place of its own.
SwitchPaths from_positions(const std::vector<NodeIdentity>& nodes) {
  Lattice lattice;
  std::set<std::string_view> places;
  for (const NodeIdentity& node : nodes) {
    const std::string_view place = split(node.switch_address, '.').front();
    const auto fields = split(place, ':');
    if ((fields.size() != 2 && fields.size() != 4) || !places.insert(place).second) return {};
    Lattice::Point point{};
    for (size_t axis = 0; axis + 1 < fields.size(); ++axis) {
      point[axis] = parse_number<int>(fields[axis + 1]).value_or(-1);
      if (point[axis] < 0 || point[axis] > Lattice::longest_side) return {};
    }
    lattice.add(fields.front(), point, "");
  }
  return lattice.table("").paths;
}

SwitchPaths from_addresses(const std::vector<NodeIdentity>& nodes) {
  SwitchPaths paths;
  std::map<std::string_view, int> ids;
  std::set<std::string_view> node_names;
  for (const NodeIdentity& node : nodes) {
    auto names = split(node.switch_address, '.');
    // A launcher that copies the batch script's environment gives all nodes the first's address.
    if (names.size() < 2 || names.size() > limits::switch_tiers ||
        !node_names.insert(names.back()).second) {
      return {};
    }
    std::vector<int> path(names.size() - 1);
    for (size_t tier = path.size(); tier-- > 0;) {
      if (names[tier].empty()) names[tier] = names[tier + 1];  // No switch at this tier.
      path[tier] = ids.try_emplace(names[tier], ids.size()).first->second;
    }
    paths.push_back(std::move(path));
  }
  // An address ends at the node's highest switch, which is then also all there is above.
  size_t tiers = 0;
  for (const auto& path : paths) tiers = std::max(tiers, path.size());
  for (auto& path : paths) path.insert(path.begin(), tiers - path.size(), int{path.front()});
  return paths;
}

}  // namespace

SwitchPaths switches_above(const std::vector<NodeIdentity>& nodes, const std::string& option) {
  if (is_xname_option(option)) return from_xnames(nodes, option);
  if (!option.empty()) return from_table(nodes, read_switches(option));
  SwitchPaths paths = from_positions(nodes);
  return paths.empty() ? from_addresses(nodes) : paths;
}

Located machine_of(std::span<const Location> locations, const std::vector<NodeIdentity>& nodes,
                   const SwitchPaths& switches) {
  std::vector<std::string> hosts;
  for (const NodeIdentity& node : nodes) hosts.push_back(node.host);
  std::vector<Slot> slots;
  Machine machine = Machine::over(locations, switches, slots, hosts);
  return {std::move(machine), Placement(std::move(slots))};
}

Located machine_of(const RankLayout& layout, int count, const std::string& switches_option) {
  std::vector<Location> locations;
  for (const Binding& binding : std::span(layout.bindings).first(count))
    locations.push_back(binding.location);
  return machine_of(locations, layout.nodes, switches_above(layout.nodes, switches_option));
}

std::vector<int> Located::new_ranks(const Placement& placement) const {
  std::vector<int> new_rank(launch.size());
  for (int rank = 0; rank < launch.size(); ++rank)
    new_rank[rank] = placement.vertex_in(launch.slot_of(rank));
  return new_rank;
}

Placement Located::placement_for(std::span<const int> new_rank) const {
  std::vector<Slot> slots(launch.size());
  for (int rank = 0; rank < launch.size(); ++rank) slots[new_rank[rank]] = launch.slot_of(rank);
  return Placement(std::move(slots));
}

std::string usable_switch_address(const char* address, const char* pattern) {
  if (!address || (pattern && split(address, '.').size() != split(pattern, '.').size())) return "";
  return address;
}

}  // namespace toporank
