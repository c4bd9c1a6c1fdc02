#include "cli/summary.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "advice/diagnosis.hpp"
#include "model/run_traffic.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

std::string level_label(const Machine& machine, int depth) {
  const Level& level = machine.levels()[std::min(depth, machine.depth() - 1)];
  const LevelTraits& traits = traits_of(level.kind);
  if (depth == machine.depth()) return fmt::format("inside {} {}", traits.article, traits.one);
  if (level.tier > 1) return fmt::format("between tier-{} switches", level.tier);
  if (level.kind == LevelKind::node && depth > 0) return "between nodes on a switch";
  return fmt::format("between {}", traits.many);
}

}  // namespace

Json number(Cost value, double unit) {
  if (unit == 1 && value <= std::numeric_limits<std::uint64_t>::max()) {
    return static_cast<std::uint64_t>(value);
  }
  return unit < 1 ? static_cast<double>(value) / std::round(1 / unit)
                  : static_cast<double>(value) * unit;
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json run_json(const Workload& workload) {
  if (!workload.run) return nullptr;
  const TimeShares shares = TimeShares::of(*workload.run);
  return {{"partial", workload.run->is_partial},
          {"stale", workload.is_stale},
          {"wall_seconds", workload.run->wall_seconds()},
          {"mpi_share", shares.in_mpi},
          {"most_gain", shares.most_gain}};
}

Cost Summary::wire_bytes(const SlotList& slots) const {
  return workload.run ? static_cast<Cost>(off_node_bytes(*workload.run, allocation.nodes_of(slots)))
                      : 0;
}

std::string Summary::run_line() const { return workload.run ? describe_time(*workload.run) : ""; }

std::vector<std::string> Summary::notes() const {
  return diagnose(workload, advice.plan.after.speedup, allocation.nodes_of(allocation.baseline()),
                  allocation.nodes_of(advice.slots));
}

std::string Summary::speedup_line() const {
  const Score& after = advice.plan.after;
  const std::string mean = fmt::format("{:.2f}", after.speedup);
  const std::string least = fmt::format("{:.2f}", after.least_speedup);
  return fmt::format(
      "predicted speed-up {}{}", mean,
      least == mean ? "" : fmt::format(", and at least {} on every plausible network", least));
}

std::string Summary::quantity(Cost weight) const {
  const double value = static_cast<double>(weight) * workload.unit;
  return workload.bytes_per_weight > 0 ? byte_amount(value * workload.bytes_per_weight)
                                       : amount(value) + " units";
}

std::string Summary::traffic_line() const {
  return fmt::format("{} ({}{}): {} ranks, {} edges{}", workload.name, workload.format,
                     workload.reading.empty() ? "" : "; " + workload.reading,
                     workload.traffic.vertex_count(), workload.traffic.edge_count(),
                     workload.bytes_per_weight > 0 ? "" : "; its weights have no unit");
}

std::string Summary::machine_line() const {
  const Machine& machine = advice.submachine.machine();
  const int idle = allocation.slot_count() - machine.slot_count();
  std::string text =
      machine.describe() + (idle > 0 ? fmt::format(", and {} slots left out", idle) : "");
  const auto [fewest, most] = std::ranges::minmax(allocation.nodes(), {}, &NodeIdentity::gpus);
  if (most.gpus > 0)
    text +=
        fmt::format("; GPUs per node: {}{}", fewest.gpus < most.gpus ? "up to " : "", most.gpus);
  if (allocation.terms().cards > 0)
    text += fmt::format("; network cards per node: {}", allocation.terms().cards);
  return text;
}

std::string Summary::node_name(int machine_node) const {
  const Slot first{advice.submachine.machine().nodes().first_slot[machine_node]};
  return allocation.node_name(allocation.node_of(advice.submachine.number_of(first)));
}

std::vector<TableRow> Summary::rows() const {
  const Machine& machine = advice.submachine.machine();
  const Score& before = advice.plan.before;
  const Score& after = advice.plan.after;
  std::vector<TableRow> result;
  const auto add_as = [&](std::string label, Cost from, Cost to, auto shown) {
    const std::string change = from == to  ? "same"
                               : from == 0 ? "new"
                                           : fmt::format("{:+.1f}%", -100 * saving(from, to));
    result.push_back({std::move(label), shown(from), shown(to), change});
  };
  const auto add = [&](std::string label, Cost from, Cost to) {
    add_as(std::move(label), from, to, [&](Cost weight) { return quantity(weight); });
  };
  for (int depth = 0; depth <= machine.depth(); ++depth) {
    add(level_label(machine, depth), before.traffic[depth], after.traffic[depth]);
  }
  if (machine.node_depth() > 0) add("off node in all", before.off_node, after.off_node);
  if (workload.run)
    add("bytes on the wire", wire_bytes(allocation.baseline()), wire_bytes(advice.slots));
  add("busiest node", before.busiest_load(), after.busiest_load());
  add_as("cost (weight x distance)", before.cost, after.cost,
         [&](Cost cost) { return amount(static_cast<double>(cost) * workload.unit); });
  return result;
}

std::string Summary::text() const {
  constexpr const char* layout = "  {:<26}{:>16}{:>16}{:>10}\n";
  std::string text = fmt::format("Exchange {}\nTraffic  {}\nMachine  {}\n", speedup_line(),
                                 traffic_line(), machine_line());
  text += workload.run ? fmt::format("Run      {}\n\n", run_line()) : "\n";
  text += fmt::format(layout, "", allocation.baseline_name() + " order", "after", "change");
  for (const TableRow& row : rows())
    text += fmt::format(layout, row.label, row.before, row.after, row.change);
  text += "\n";
  if (advice.plan.before.off_node > 0 && advice.plan.after.off_node > 0) {
    text +=
        fmt::format("Busiest  {} before, {} after\n", node_name(advice.plan.before.busiest_node),
                    node_name(advice.plan.after.busiest_node));
  }
  return text;
}

Json Summary::json() const {
  const Machine& machine = advice.submachine.machine();
  const Score& before = advice.plan.before;
  const Score& after = advice.plan.after;
  const double unit = workload.unit;
  Json levels = Json::array();
  for (int depth = 0; depth <= machine.depth(); ++depth) {
    levels.push_back({{"level", machine.level_name(depth)},
                      {"before", number(before.traffic[depth], unit)},
                      {"after", number(after.traffic[depth], unit)}});
  }
  Json json{
      {"speedup", after.speedup},
      {"least_speedup", after.least_speedup},
      {"ranks", workload.traffic.vertex_count()},
      {"edges", workload.traffic.edge_count()},
      {"reading", workload.reading},
      {"bytes_per_unit", workload.bytes_per_weight > 0 ? Json(workload.bytes_per_weight) : Json()},
      {"nodes", allocation.node_count()},
      {"slots", allocation.slot_count()},
      {"baseline", allocation.baseline_name()},
      {"cost", number(after.cost, unit)},
      {"cost_before", number(before.cost, unit)},
      {"gain", saving(before.cost, after.cost)},
      {"off_node", number(after.off_node, unit)},
      {"off_node_before", number(before.off_node, unit)},
      {"busiest_load", number(after.busiest_load(), unit)},
      {"busiest_load_before", number(before.busiest_load(), unit)},
      {"busiest_node", node_name(after.busiest_node)},
      {"busiest_node_before", node_name(before.busiest_node)},
      {"levels", levels},
      {"moved", advice.plan.moved}};
  if (workload.run) {
    json.update({{"wire_bytes", number(wire_bytes(advice.slots), 1)},
                 {"wire_bytes_before", number(wire_bytes(allocation.baseline()), 1)},
                 {"run", run_json(workload)}});
  }
  return json;
}

}  // namespace toporank
