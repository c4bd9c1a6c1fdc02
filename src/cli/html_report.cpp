#include "cli/html_report.hpp"

#include "advice/shown_grid.hpp"
#include "cli/html.hpp"
#include "cli/pictures.hpp"
#include "report_template.hpp"

namespace toporank {
namespace {

/// Fills in `markup` with texts, all escaped.
template <class... Texts>
std::string html(const char* markup, const Texts&... texts) {
  return fmt::format(fmt::runtime(markup), html_escape(texts)...);
}

std::string figure(const std::string& caption, const std::string& svg) {
  return html("<figure><figcaption>{}</figcaption>", caption) + svg + "</figure>\n";
}

std::string section(const char* title, const std::string& explanation, const PicturePair& pictures,
                    const std::string& baseline) {
  return html("<h2>{}</h2>\n<p>{}</p>\n<div class=\"pair\">\n", title, explanation) +
         figure(fmt::format("Before: {} order", baseline), pictures.before) +
         figure("After", pictures.after) + "</div>\n";
}

}  // namespace

std::string report_html(const Summary& summary, const Outcome& outcome) {
  const Advice& advice = summary.advice;
  const Traffic& traffic = summary.workload.traffic;
  const Machine& machine = advice.submachine.machine();
  const Placement before = advice.submachine.placement(summary.allocation.baseline());
  const Placement after = advice.submachine.placement(advice.slots);
  const std::string& baseline = summary.allocation.baseline_name();

  std::string sections =
      section("Traffic between slots",
              "Slots are in machine order; up to 64 nodes are outlined. Blue traffic stays on its "
              "node and orange crosses the network; darker is heavier, on one logarithmic scale.",
              matrix_pictures(traffic, machine, before, after), baseline);
  if (const auto grid = grid_to_show(traffic)) {
    sections += section("The grid, coloured by node", grid_caption(grid->grid),
                        tile_pictures(*grid, machine, before, after), baseline);
  }
  std::vector<std::string> names;
  for (int node = 0; node < machine.nodes().group_count(); ++node)
    names.push_back(summary.node_name(node));
  sections += section(
      "Off-node load of each node",
      "What each node sends and receives over the network. An exchange waits for the tallest bar.",
      load_pictures(advice.plan.before.node_load, advice.plan.after.node_load, names,
                    [&](Weight load) { return summary.quantity(load); }),
      baseline);

  std::string rows;
  for (const TableRow& row : summary.rows()) {
    rows += html("<tr><th>{}</th><td>{}</td><td>{}</td><td>{}</td></tr>\n", row.label, row.before,
                 row.after, row.change);
  }
  std::string notes;
  for (const std::string& note : outcome.notes) notes += html(R"(<p class="note">{}</p>)", note);
  const std::string launch =
      outcome.launch.empty() ? "" : html(R"(<pre id="launch">{}</pre>)", outcome.launch);
  return fmt::format(
      fmt::runtime(report_template), fmt::arg("style", report_style),
      fmt::arg("speedup", html_escape(summary.speedup_line())),
      fmt::arg("traffic", html_escape(summary.traffic_line())),
      fmt::arg("machine", html_escape(summary.machine_line())),
      fmt::arg("baseline", html_escape(baseline)),
      fmt::arg("verdict", html_escape(outcome.verdict)), fmt::arg("launch", launch),
      fmt::arg("run", summary.workload.run ? html("<p>Run: {}</p>", summary.run_line()) : ""),
      fmt::arg("notes", notes), fmt::arg("rows", rows), fmt::arg("sections", sections));
}

}  // namespace toporank
