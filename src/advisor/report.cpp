#include "advisor/report.hpp"

#include <kainjow/mustache.hpp>

#include "advisor/pictures.hpp"
#include "mappers/grid_recognition.hpp"
#include "report_template.hpp"

namespace toporank {
namespace {

using kainjow::mustache::data;
using kainjow::mustache::list;
using kainjow::mustache::object;

data section(const char* title, const std::string& explanation, const PicturePair& pictures,
             const std::string& baseline) {
  return object{{"title", title},
                {"explanation", explanation},
                {"baseline", baseline},
                {"before", pictures.before},
                {"after", pictures.after}};
}

std::optional<FoundGrid> grid_of(const Traffic& traffic) {
  if (traffic.grid()) return FoundGrid{*traffic.grid(), {}, true};
  auto found = recognise_grid(traffic.graph());
  return found && found->grid.dimensions() > 1 ? found : std::nullopt;
}

}  // namespace

std::string report_html(const Summary& summary, const Outcome& outcome) {
  const Comparison& comparison = summary.comparison;
  const Traffic& traffic = summary.workload.traffic;
  const Machine& machine = comparison.seating.machine();
  const Placement before = comparison.seating.placement(comparison.baseline);
  const Placement after = comparison.seating.placement(comparison.seats);
  const std::string& baseline = summary.allocation.baseline_name();

  list sections;
  sections.push_back(
      section("Traffic between slots",
              "Slots are in machine order; up to 64 nodes are outlined. Blue traffic stays on its "
              "node and orange crosses the network; darker is heavier, on one logarithmic scale.",
              matrix_pictures(traffic, machine, before, after), baseline));
  if (const auto grid = grid_of(traffic)) {
    sections.push_back(section("The grid, coloured by node", grid_caption(grid->grid),
                               tile_pictures(*grid, machine, before, after), baseline));
  }
  std::vector<std::string> names;
  for (int node = 0; node < machine.nodes().group_count(); ++node)
    names.push_back(summary.node_name(node));
  sections.push_back(section(
      "Off-node load of each node",
      "What each node sends and receives over the network. An exchange waits for the tallest bar.",
      load_pictures(comparison.before.node_load, comparison.after.node_load, names,
                    summary.workload.unit),
      baseline));

  list rows;
  for (const TableRow& row : summary.rows()) {
    rows.push_back(object{{"label", row.label},
                          {"before", row.before},
                          {"after", row.after},
                          {"change", row.change}});
  }
  const data page = object{{"traffic", summary.traffic_line()},
                           {"machine", summary.machine_line()},
                           {"baseline", baseline},
                           {"verdict", outcome.verdict},
                           {"launch", outcome.launch.empty() ? data(false) : data(outcome.launch)},
                           {"notes", list(outcome.notes.begin(), outcome.notes.end())},
                           {"rows", rows},
                           {"sections", sections}};
  return kainjow::mustache::mustache(report_template).render(page);
}

}  // namespace toporank
