#include "hardware/switches.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>
#include <set>

#include "hardware/host_list.hpp"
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
      fail(Fault::input, "{}: host {} is on no switch", table.source, excerpt(node.host));
    }
    paths.push_back(table.paths[entry->second]);
  }
  return paths;
}

/// x4109c0s7b0n0 is cabinet 4109, chassis 0, slot 7, board 0, node 0.
SwitchPaths from_xnames(const std::vector<NodeIdentity>& nodes) {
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
    paths.push_back({*number(0), *number(1)});
  }
  return paths;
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
  if (option.empty()) return from_addresses(nodes);
  return option == "xname" ? from_xnames(nodes) : from_table(nodes, read_switches(option));
}

std::vector<int> order_by_name(const std::vector<std::string>& names) {
  std::vector<int> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  const auto compare = [&](int a, int b) { return strverscmp(names[a].c_str(), names[b].c_str()); };
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return compare(a, b) < 0; });
  const bool repeats = std::adjacent_find(order.begin(), order.end(), [&](int a, int b) {
                         return compare(a, b) == 0;
                       }) != order.end();
  return repeats || std::is_sorted(order.begin(), order.end()) ? std::vector<int>{} : order;
}

Located machine_of(const RankLayout& layout, int count, const std::string& switches_option) {
  std::vector<Location> locations;
  for (const Binding& binding : std::span(layout.bindings).first(count))
    locations.push_back(binding.location);
  std::vector<Slot> slots;
  Machine machine = Machine::over(locations, switches_above(layout.nodes, switches_option), slots);
  std::vector<std::string> names(machine.nodes().group_count());
  for (int rank = 0; rank < count; ++rank) {
    std::string& name = names[machine.nodes().group(slots[rank])];
    if (name.empty()) name = layout.nodes[locations[rank].node].host;
  }
  std::vector<int> by_name = order_by_name(names);
  return {std::move(machine), Placement(std::move(slots)), std::move(names), std::move(by_name)};
}

std::string usable_switch_address(const char* address, const char* pattern) {
  if (!address || (pattern && split(address, '.').size() != split(pattern, '.').size())) return "";
  return address;
}

}  // namespace toporank
