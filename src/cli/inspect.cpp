#include <nlohmann/json.hpp>

#include <set>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "hardware/switch_files.hpp"
#include "model/text.hpp"
#include "partition/grid_recognition.hpp"

namespace toporank {
namespace {

void describe_workload(const Workload& workload, Json& json) {
  const Traffic& traffic = workload.traffic;
  std::vector<int> degree(traffic.vertex_count());
  Weight total = 0;
  traffic.for_each_edge([&](Vertex u, Vertex v, Weight weight) {
    ++degree[u];
    ++degree[v];
    total += weight;
  });
  json["graph_format"] = workload.format;
  json["ranks"] = traffic.vertex_count();
  json["edges"] = traffic.edge_count();
  json["total_weight"] = number(total, workload.unit);
  json["highest_degree"] = *std::max_element(degree.begin(), degree.end());
  json["silent_ranks"] = std::count(degree.begin(), degree.end(), 0);
  json["grid"] = nullptr;
  if (traffic.grid()) {
    json["grid"] = traffic.grid()->sides();
  } else if (const auto found = recognise_grid(traffic.graph());
             found && found->grid.dimensions() > 1) {
    json["grid"] = found->grid.sides();
  }
}

void describe_node(const NodeHardware& node, Json& json) {
  json["sockets"] = node.count(&Location::socket);
  json["numa_domains"] = node.count(&Location::numa);
  json["l3_caches"] = node.count(&Location::l3);
  json["cores"] = node.core_count();
  json["threads"] = node.thread_count();
}

void describe_switches(const SwitchTable& table, Json& json) {
  std::vector<size_t> groups;
  for (int tier = 0; tier < table.tier_count(); ++tier) {
    std::set<int> ids;
    for (const auto& path : table.paths) ids.insert(path[tier]);
    groups.push_back(ids.size());
  }
  json["hosts"] = table.path_of_host.size();
  json["switches"] = table.switch_count;
  json["switch_groups"] = groups;
}

void describe_allocation(const Allocation& allocation, Json& json) {
  SlotList slots(allocation.slot_count());
  std::iota(slots.begin(), slots.end(), 0);
  json["hosts"] = allocation.node_count();
  json["slots"] = allocation.slot_count();
  json["machine"] = Submachine(allocation, slots).machine().describe();
  for (int node = 0; node < allocation.node_count(); ++node) {
    json["host_names"].push_back(allocation.node_name(node));
    json["host_slots"].push_back(allocation.size(node));
  }
}

std::string as_text(const Json& value) {
  constexpr size_t max_shown = 8;
  if (value.is_string()) return value;
  if (!value.is_array()) return value.is_null() ? "none" : value.dump();
  std::vector<std::string> items;
  for (size_t i = 0; i < std::min(value.size(), max_shown); ++i) {
    items.push_back(value[i].is_string() ? value[i].get<std::string>() : value[i].dump());
  }
  if (value.size() > max_shown)
    items.push_back(fmt::format("and {} more", value.size() - max_shown));
  return join(items, ", ");
}

}  // namespace

int inspect_command(const AdviceFlags& flags, const Options& options) {
  MachineFlags machine = flags.machine;
  Json json = Json::object();
  std::optional<Workload> workload;
  if (flags.workload.given())
    describe_workload(workload.emplace(load_workload(flags.workload)), json);
  const bool has_hosts = !machine.machine.empty() || !machine.hosts.empty() ||
                         !machine.hostfile.empty() || machine.nodes > 0 ||
                         (workload && workload->recorded);
  const bool given_nothing =
      !workload && !has_hosts && machine.node.empty() && options.switches.empty();
  const bool in_job = given_nothing && !hosts_of_job().empty();
  if (given_nothing && !in_job) machine.node = "this";
  if (!machine.node.empty()) describe_node(load_node(machine.node), json);
  if (!options.switches.empty() && (options.switches != "xname" || !has_hosts)) {
    describe_switches(read_switches(options.switches), json);
  }
  if (has_hosts || in_job) {
    describe_allocation(
        Allocation::resolve(machine, workload ? workload->recorded : std::nullopt, options.switches,
                            workload ? workload->traffic.vertex_count() : 0),
        json);
  }
  if (flags.json) {
    fmt::print("{}", json_text(json));
    return exit_ok;
  }
  for (const auto& item : json.items()) {
    std::string label = item.key();
    std::replace(label.begin(), label.end(), '_', ' ');
    fmt::print("{:<16}{}\n", label, as_text(item.value()));
  }
  return exit_ok;
}

}  // namespace toporank
