#include <nlohmann/json.hpp>

#include <set>

#include "advice/node_descriptions.hpp"
#include "advice/shown_grid.hpp"
#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "hardware/switch_files.hpp"
#include "hardware/switches.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

void describe_workload(const Workload& workload, Json& json) {
  const Traffic& traffic = workload.traffic;
  std::vector<int> degree(traffic.vertex_count());
  Weight total = 0;
  if (traffic.grid()) {
    traffic.for_each_edge([&](Vertex u, Vertex v, Weight weight) {
      ++degree[u];
      ++degree[v];
      total += weight;
    });
  } else {
    for (Vertex v = 0; v < traffic.vertex_count(); ++v) degree[v] = traffic.graph().degree(v);
    total = traffic.graph().total_weight();
  }
  json["graph_format"] = workload.format;
  json["ranks"] = traffic.vertex_count();
  json["edges"] = traffic.edge_count();
  json["total_weight"] = number(total, workload.unit);
  json["highest_degree"] = *std::max_element(degree.begin(), degree.end());
  json["silent_ranks"] = std::count(degree.begin(), degree.end(), 0);
  const auto found = grid_to_show(traffic);
  json["grid"] = found ? Json(found->grid.sides()) : Json();
  if (!workload.reading.empty()) json["reading"] = workload.reading;
  if (!workload.question.empty()) json["question"] = workload.question;
}

void describe_devices(const std::vector<NodeHardware::Device>& devices, const std::string& kind,
                      Json& json) {
  json[kind + "s"] = devices.size();
  for (const NodeHardware::Device& device : devices)
    json[kind + "_cores"].push_back(as_ranges(device.cores));
}

void describe_node(const NodeHardware& node, Json& json) {
  json["sockets"] = node.count(&Location::socket);
  json["numa_domains"] = node.count(&Location::numa);
  json["l3_caches"] = node.count(&Location::l3);
  json["cores"] = node.core_count();
  json["threads"] = node.thread_count();
  describe_devices(node.parts().gpus, "gpu", json);
  describe_devices(node.parts().cards, "card", json);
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

void print_facts(const Json& json) {
  for (const auto& item : json.items()) {
    if (item.value().is_array() && !item.value().empty() && item.value().front().is_object())
      continue;
    std::string label = item.key();
    std::replace(label.begin(), label.end(), '_', ' ');
    fmt::print("{:<16}{}\n", label, as_text(item.value()));
  }
}

}  // namespace

int inspect_command(const AdviceFlags& flags, const Options& options) {
  MachineFlags machine = flags.machine;
  Json json = Json::object();
  std::optional<Workload> workload;
  if (flags.workload.given())
    describe_workload(workload.emplace(load_workload_as_it_stands(flags.workload)), json);
  const std::optional<RankLayout> recorded = workload ? workload->recorded : std::nullopt;
  const bool has_hosts = machine.gives_nodes() || recorded;
  const bool given_nothing =
      !workload && !has_hosts && machine.node.empty() && options.switches.empty();
  const bool in_job = given_nothing && !hosts_of_job().empty();
  if (given_nothing && !in_job) machine.node = {"this"};
  for (const std::string& value : machine.node) {
    Json& facts = machine.node.size() == 1
                      ? json
                      : json["nodes"].emplace_back(Json{{"node", printable(value)}});
    describe_node(NodeDescription::load(value, machine.gpus_per_node).hardware, facts);
  }
  if (!options.switches.empty() && (!is_xname_option(options.switches) || !has_hosts)) {
    describe_switches(read_switches(options.switches), json);
  }
  if (has_hosts || in_job) {
    describe_allocation(resolve_allocation({machine, recorded, options.switches,
                                            workload ? workload->traffic.vertex_count() : 0}),
                        json);
  }
  if (flags.json) {
    fmt::print("{}", json_text(json));
    return exit_ok;
  }
  print_facts(json);
  for (const Json& node : json.value("nodes", Json::array())) {
    fmt::print("\n");
    print_facts(node);
  }
  return exit_ok;
}

}  // namespace toporank
