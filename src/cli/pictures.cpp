#include "cli/pictures.hpp"

#include <array>
#include <cmath>
#include <map>

#include "cli/html.hpp"
#include "hardware/host_list.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr int matrix_bins = 128;
constexpr int shades = 8;
constexpr int max_bars = 256;
constexpr int widest_slice = 128;
constexpr int max_slices = 16;
constexpr int max_grid_cells = 16384;

/// Unit squares, gathered into one path for each colour.
class Cells {
 public:
  void add(const std::string& colour, int x, int y) {
    paths_[colour] += fmt::format("M{} {}h1v1h-1z", x, y);
  }

  std::string svg(int width, int height, const char* label, const std::string& overlay) const {
    std::string text = fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">)", width,
                                   height, label);
    for (const auto& [colour, path] : paths_) {
      text += fmt::format(R"(<path class="cells" fill="{}" d="{}"/>)", colour, path);
    }
    return text + fmt::format(R"(<path class="border" d="{}"/></svg>)", overlay);
  }

 private:
  std::map<std::string, std::string> paths_;
};

/// For each pair of bins, the traffic that stays on a node and that which does not.
using Bins = std::vector<std::array<double, 2>>;

Bins bin_traffic(const Traffic& traffic, const Machine& machine, const Placement& placement,
                 int side) {
  Bins bins(static_cast<size_t>(side) * side);
  const auto bin = [&](Slot slot) {
    return std::int64_t{index_of(slot)} * side / machine.slot_count();
  };
  traffic.for_each_edge([&](Vertex u, Vertex v, Weight weight) {
    const Slot a = placement.slot_of(u);
    const Slot b = placement.slot_of(v);
    const bool off_node = machine.nodes().group(a) != machine.nodes().group(b);
    bins[bin(a) * side + bin(b)][off_node] += static_cast<double>(weight);
    bins[bin(b) * side + bin(a)][off_node] += static_cast<double>(weight);
  });
  return bins;
}

std::string node_outlines(const Machine& machine, int side) {
  const Level& nodes = machine.nodes();
  std::string path = fmt::format("M0 0h{0}v{0}h-{0}z", side);
  if (nodes.group_count() > matrix_bins / 2) return path;  // They would hide the diagonal.
  const double scale = 1.0 * side / machine.slot_count();
  for (int node = 0; node < nodes.group_count(); ++node) {
    path += fmt::format("M{0:.2f} {0:.2f}h{1:.2f}v{1:.2f}h-{1:.2f}z",
                        nodes.first_slot[node] * scale, nodes.size(node) * scale);
  }
  return path;
}

/// The last two axes form a slice; the others are counted off as one.
struct Slices {
  int columns = 1;
  int rows = 1;
  int total = 1;
  int shown = 1;
  int shown_columns = 1;
  int shown_rows = 1;

  explicit Slices(const Grid& grid) {
    const std::vector<int>& sides = grid.sides();
    columns = sides.back();
    rows = sides.size() > 1 ? sides[sides.size() - 2] : 1;
    total = grid.cell_count() / columns / rows;
    shown_columns = std::min(columns, widest_slice);
    shown_rows = std::min(rows, widest_slice);
    shown = std::min({total, max_slices, max_grid_cells / shown_columns / shown_rows});
  }
};

std::string tile_picture(const FoundGrid& found, const Machine& machine,
                         const Placement& placement) {
  const Slices slices(found.grid);
  const int across = static_cast<int>(std::ceil(std::sqrt(slices.shown)));
  const int gap = slices.shown > 1 ? 1 + slices.shown_columns / 16 : 0;
  Cells cells;
  std::string borders;
  for (int slice = 0; slice < slices.shown; ++slice) {
    const auto node_at = [&](int column, int row) {
      const int cell = (slice * slices.rows + row) * slices.columns + column;
      return machine.nodes().group(
          placement.slot_of(found.vertex_at.empty() ? cell : found.vertex_at[cell]));
    };
    for (int row = 0; row < slices.shown_rows; ++row) {
      for (int column = 0; column < slices.shown_columns; ++column) {
        const int x = slice % across * (slices.shown_columns + gap) + column;
        const int y = slice / across * (slices.shown_rows + gap) + row;
        const int node = node_at(column, row);
        // Steps of the golden angle keep nodes with close numbers far apart in hue.
        cells.add(fmt::format("hsl({},55%,{}%)", node % 360 * 137 % 360, 58 + node % 3 * 10), x, y);
        if (column > 0 && node_at(column - 1, row) != node)
          borders += fmt::format("M{} {}v1", x, y);
        if (row > 0 && node_at(column, row - 1) != node) borders += fmt::format("M{} {}h1", x, y);
      }
    }
  }
  const int down = (slices.shown + across - 1) / across;
  return cells.svg(across * (slices.shown_columns + gap) - gap,
                   down * (slices.shown_rows + gap) - gap, "Grid cells coloured by node", borders);
}

std::string load_picture(const std::vector<Weight>& loads, Weight tallest,
                         const std::vector<std::string>& names, const LoadText& shown) {
  constexpr double width = 480;
  constexpr double height = 140;
  constexpr double top = 20;
  const auto bars = std::min<std::ptrdiff_t>(std::ssize(loads), max_bars);
  const double step = width / static_cast<double>(bars);
  constexpr std::ptrdiff_t max_names = 32;
  constexpr size_t longest_name = 14;
  const std::ptrdiff_t bars_per_name = (bars + max_names - 1) / max_names;
  std::string text =
      R"(<svg viewBox="0 0 480 260" role="img" aria-label="Off-node load of each node">)";
  for (std::ptrdiff_t bar = 0; bar < bars; ++bar) {
    const auto heaviest = std::max_element(loads.begin() + bar * std::ssize(loads) / bars,
                                           loads.begin() + (bar + 1) * std::ssize(loads) / bars);
    const double length = height * static_cast<double>(*heaviest) / static_cast<double>(tallest);
    text += fmt::format(
        R"(<rect class="bar" x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}"><title>{}: {}</title></rect>)",
        static_cast<double>(bar) * step, top + height - length, step * (bars > 64 ? 1 : 0.85),
        length, html_escape(names[heaviest - loads.begin()]), shown(*heaviest));
    if (bar % bars_per_name != 0) continue;
    // Host names differ at the end of their first part.
    std::string_view name = short_name(names[heaviest - loads.begin()]);
    name.remove_prefix(name.size() - std::min(name.size(), longest_name));
    text += fmt::format(
        R"svg(<text class="host" transform="translate({:.2f} 164) rotate(90)">{}</text>)svg",
        (static_cast<double>(bar) + 0.4) * step - 3, html_escape(name));
  }
  const auto busiest = std::max_element(loads.begin(), loads.end());
  return text +
         fmt::format(
             R"(<path class="border" d="M0 160h480"/><text y="13">busiest: {}, {}</text><text y="256">{} nodes{}</text></svg>)",
             html_escape(names[busiest - loads.begin()]), shown(*busiest), loads.size(),
             bars < std::ssize(loads) ? "; each bar is the busiest of its share" : "");
}

}  // namespace

PicturePair matrix_pictures(const Traffic& traffic, const Machine& machine, const Placement& before,
                            const Placement& after) {
  const int side = std::min(machine.slot_count(), matrix_bins);
  const std::array both{bin_traffic(traffic, machine, before, side),
                        bin_traffic(traffic, machine, after, side)};
  double heaviest = 1;
  for (const Bins& bins : both) {
    for (const auto& bin : bins) heaviest = std::max(heaviest, bin[0] + bin[1]);
  }
  const auto draw = [&](const Bins& bins) {
    Cells cells;
    for (int i = 0; i < std::ssize(bins); ++i) {
      const double total = bins[i][0] + bins[i][1];
      if (total == 0) continue;
      const int paler = std::min(shades - 1, static_cast<int>(std::log2(heaviest / total)));
      cells.add(fmt::format("hsl({},80%,{}%)", bins[i][1] > bins[i][0] ? 22 : 212, 36 + 7 * paler),
                i % side, i / side);
    }
    return cells.svg(side, side, "Traffic matrix", node_outlines(machine, side));
  };
  return {draw(both[0]), draw(both[1])};
}

PicturePair tile_pictures(const FoundGrid& grid, const Machine& machine, const Placement& before,
                          const Placement& after) {
  return {tile_picture(grid, machine, before), tile_picture(grid, machine, after)};
}

std::string grid_caption(const Grid& grid) {
  const Slices slices(grid);
  std::vector<std::string> sides;
  for (const int side : grid.sides()) sides.push_back(std::to_string(side));
  std::string text = fmt::format(
      "Each cell is a rank of the {} grid; lines are borders between nodes.", join(sides, " x "));
  if (slices.total > 1)
    text += fmt::format(" Shown: the first {} of {} slices.", slices.shown, slices.total);
  if (slices.shown_columns < slices.columns || slices.shown_rows < slices.rows) {
    text +=
        fmt::format(" Only a corner of {} x {} is drawn.", slices.shown_rows, slices.shown_columns);
  }
  return text;
}

PicturePair load_pictures(const std::vector<Weight>& before, const std::vector<Weight>& after,
                          const std::vector<std::string>& names, const LoadText& shown) {
  const Weight tallest = std::max({Weight{1}, *std::max_element(before.begin(), before.end()),
                                   *std::max_element(after.begin(), after.end())});
  return {load_picture(before, tallest, names, shown), load_picture(after, tallest, names, shown)};
}

}  // namespace toporank
