// Edge lists and dense matrices in CSV, TSV or blank-separated text.
#include <algorithm>
#include <cmath>

#include "formats/edge_collector.hpp"
#include "formats/matrix_labels.hpp"
#include "formats/table_columns.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

/// Source, destination, bytes and messages.
constexpr std::int64_t widest_bare_edge_list = 4;

GraphFile read_edges(TableRows rows, const Columns& columns) {
  const Lines& lines = rows.lines();
  const auto plain_in = [&](size_t column) {
    return column < rows.plain_numbers().size() ? rows.plain_numbers()[column] : -1;
  };
  const auto rank_in = [&](int column) {
    if (const auto rank = plain_in(column); rank >= 0 && rank < limits::ranks) return rank;
    const std::string_view cell = rows.number(column);
    if (const auto rank = parse_number<int>(cell); rank >= 0 && rank < limits::ranks)
      return std::int64_t{*rank};
    // numpy writes whole numbers as 1.000e+00.
    const double value = parse_number<double>(cell).value_or(-1);
    const bool plain = value >= 0 && value < limits::ranks && value == std::floor(value);
    return plain ? static_cast<std::int64_t>(value)
                 : lines.size(cell, "rank", 0, limits::ranks - 1);
  };
  const size_t widest = rows.has_header() ? rows.header().size() : rows.cells().size();
  EdgeCollector edges;
  edges.expect(rows.line_count());
  std::int64_t highest = 0;
  std::int64_t lowest = limits::ranks;
  while (rows.next()) {
    if (rows.cells().size() > widest)
      lines.fail("the row has {} cells, where the table has {}", rows.cells().size(), widest);
    const std::int64_t from = rank_in(columns.source);
    const std::int64_t to = rank_in(columns.target);
    highest = std::max({highest, from, to});
    lowest = std::min({lowest, from, to});
    const Weight plain = columns.weight < 0 ? 1 : plain_in(columns.weight);
    edges.add(lines, from, to, WeightWord{plain, plain < 0 ? rows.weight(columns.weight) : ""});
  }
  GraphFile file = edges.finish(highest + 1, "edge list", Direction::known);
  file.reading = columns.describe(rows);
  if (lowest == 1) file.reading += "; ranks count from 0, though rank 0 never appears";
  file.bytes_per_weight = columns.bytes_per_weight(rows);
  return file;
}

/// The labels round a table that names no source and destination.
struct Frame {
  std::vector<std::string_view> column_labels;
  std::vector<std::string_view> row_labels;
  std::int64_t rows = 0;
  std::int64_t columns = 0;

  int first_column() const { return row_labels.empty() ? 0 : 1; }
  bool is_square() const { return rows == columns; }
};

std::vector<std::string_view> first_cells(TableRows rows) {
  std::vector<std::string_view> cells;
  while (rows.skim()) cells.push_back(rows.cells().front());
  return cells;
}

/// Whether they are 0, 1, 2 or 1, 2, 3 in some order, as pandas labels what has no names.
bool are_indices(std::span<const std::string_view> cells) {
  std::vector<double> values;
  for (const std::string_view cell : cells)
    values.push_back(parse_number<double>(cell).value_or(-1));
  std::sort(values.begin(), values.end());
  const auto has_gap = [](double a, double b) { return b != a + 1; };
  return !values.empty() && (values.front() == 0 || values.front() == 1) &&
         std::adjacent_find(values.begin(), values.end(), has_gap) == values.end();
}

/// Whether cells could be traffic as well as ranks: numbers in no order, and with gaps.
bool are_unordered_numbers(std::span<const std::string_view> cells) {
  const auto by_value = [](std::string_view a, std::string_view b) {
    return parse_number<double>(a) < parse_number<double>(b);
  };
  return std::all_of(cells.begin(), cells.end(), looks_numeric) && !are_indices(cells) &&
         !std::is_sorted(cells.begin(), cells.end()) &&
         !std::is_sorted(cells.begin(), cells.end(), by_value);
}

/// Passes over a first row of numbers that are labels. Without a corner cell to show that, they
/// must stand above a square, which is either wide or known to be a matrix.
Frame frame_of(TableRows& rows, bool is_matrix) {
  std::vector<std::string_view> firsts = first_cells(rows);
  const std::vector<std::string_view> top = rows.cells();
  const auto width = std::ssize(top);
  const auto height = std::ssize(firsts);
  const bool has_text_rows = height > 1 && !looks_numeric(firsts[1]);
  const bool has_corner =
      !looks_numeric(top.front()) && !rows.has_header() &&
      (top.front().empty() || height == width || (!has_text_rows && width > widest_bare_edge_list));
  const bool has_index_row = height == width + 1 && !rows.has_header() && are_indices(top) &&
                             (is_matrix || width > widest_bare_edge_list);
  // In a symmetric matrix whose first cell is missing, the first row and column agree as labels do.
  if (has_corner && !has_text_rows && are_unordered_numbers(std::span(top).subspan(1))) {
    rows.lines().fail(
        "the first cell, {}, is not a number, and the rest of its row may be traffic or labels; "
        "write 0 there if it is traffic, and else sort the labels",
        excerpt(top.front()));
  }
  Frame frame;
  if (has_corner || has_index_row) {
    frame.column_labels.assign(top.begin() + has_corner, top.end());
    rows.next();
    firsts.erase(firsts.begin());
  } else if (rows.has_header() && !rows.header_is_comment()) {
    frame.column_labels = rows.header();
  }
  // R and pandas leave the corner out; a header that has one is as wide as the rows.
  const bool lacks_corner = std::ssize(frame.column_labels) == width - 1 && !has_corner;
  const auto& labels = frame.column_labels;
  const bool heads_labels = std::ssize(labels) == width && !has_index_row &&
                            (labels.front().empty() || !looks_numeric(top.front()) ||
                             (height == width - 1 && (is_matrix || width > widest_bare_edge_list)));
  if (heads_labels) frame.column_labels.erase(frame.column_labels.begin());
  frame.rows = std::ssize(firsts);
  if (has_corner || lacks_corner || heads_labels || (has_text_rows && !looks_numeric(top.front())))
    frame.row_labels = std::move(firsts);
  frame.columns = width - frame.first_column();
  return frame;
}

GraphFile read_matrix(TableRows rows, const Frame& frame, TableKind kind) {
  const Lines& lines = rows.lines();
  const bool has_both = !frame.column_labels.empty() && !frame.row_labels.empty();
  std::optional<MatrixLabels> labels;
  if (!frame.column_labels.empty() || !frame.row_labels.empty())
    lines.locate([&] { labels.emplace(frame.column_labels, frame.row_labels); });
  // Labels on one side stand for the other too.
  const auto& across = frame.column_labels.empty() ? frame.row_labels : frame.column_labels;
  const auto& down = frame.row_labels.empty() ? frame.column_labels : frame.row_labels;
  const std::int64_t side = has_both ? std::ssize(across) : frame.columns;
  lines.size(std::to_string(side), "column count", 1, limits::ranks);
  if (labels && !has_both && std::ssize(across) != side)
    lines.fail("a matrix of {} columns has {} labels", side, across.size());
  std::vector<int> rank_of_column(side);
  for (int i = 0; i < side; ++i) rank_of_column[i] = labels ? labels->rank_of(across[i]) : i;

  const bool is_reversed = kind == TableKind::dense_reversed && frame.row_labels.empty();
  EdgeCollector edges;
  std::int64_t row = 0;
  for (; rows.next(); ++row) {
    if (row == side && !has_both)
      lines.fail("a matrix of {} columns has more than {} rows", side, side);
    const auto cells = std::ssize(rows.cells()) - frame.first_column();
    // A pivot table has empty cells for pairs that never talk.
    if (has_both ? cells > side || rows.width() - 1 < side : cells != side)
      lines.fail("the row has {} cells, where the first has {}", rows.cells().size(),
                 side + frame.first_column());
    const std::int64_t place = is_reversed ? side - 1 - row : row;
    const std::int64_t from = labels ? labels->rank_of(down[place]) : place;
    const auto plain = rows.plain_numbers();
    for (int column = 0; column < cells; ++column) {
      const int cell = frame.first_column() + column;
      if (!plain.empty()) {
        edges.add(lines, from, rank_of_column[column], plain[cell]);
      } else if (const std::string_view weight = rows.weight(cell); !has_both || !weight.empty()) {
        edges.add(lines, from, rank_of_column[column], weight);
      }
    }
    // The first rows tell how full the matrix is.
    if (row == frame.rows / 16) edges.expect(17 * edges.count());
  }
  if (row < side && !has_both)
    lines.fail("the matrix is cut short after {} of its {} rows", row, side);
  const bool may_be_reversed =
      !labels && kind != TableKind::dense && kind != TableKind::dense_reversed;
  GraphFile file = may_be_reversed ? edges.finish_either_way_up(side, "dense matrix")
                                   : edges.finish(labels ? labels->rank_count() : side,
                                                  "dense matrix", Direction::known);
  file.reading = labels ? labels->reading() : is_reversed ? "rank 0 in the last row" : "";
  return file;
}

/// A small square is a matrix beyond doubt only if no rank talks to itself and it is symmetric.
bool is_plainly_a_matrix(TableRows rows, const Frame& frame) {
  const size_t side = frame.columns;
  std::vector<std::optional<double>> values;
  while (rows.next()) {
    for (size_t i = 0; i < side; ++i)
      values.push_back(parse_number<double>(rows.number(frame.first_column() + i)));
  }
  for (size_t i = 0; i < side * side; ++i) {
    const size_t mirror = i % side * side + i / side;
    if (i == mirror ? values[i] != 0.0 : values[i] != values[mirror]) return false;
  }
  return true;
}

/// For a table of either kind whose header, if it has one, names no source and destination.
bool is_matrix(const TableRows& rows, const Frame& frame) {
  const bool is_wide = frame.columns > widest_bare_edge_list;
  const bool has_both = !frame.column_labels.empty() && !frame.row_labels.empty();
  const auto has_digits = [](std::string_view label) {
    return label.find_first_of("0123456789") != std::string_view::npos;
  };
  const bool is_numbered =
      std::all_of(frame.column_labels.begin(), frame.column_labels.end(), has_digits);
  if (frame.is_square() && (is_wide || has_both || is_plainly_a_matrix(rows, frame))) return true;
  if (is_wide && is_numbered) return true;
  if (rows.has_header() && !rows.header_is_comment() && !(has_both && is_numbered)) {
    rows.lines().fail(
        "the header above has no columns called source and destination, and the table is not a "
        "square matrix; name them with --columns SOURCE,DESTINATION,WEIGHT");
  }
  const bool may_have_index_row =
      frame.rows == frame.columns + 1 && frame.columns > 2 && are_indices(rows.cells());
  if (frame.is_square() || may_have_index_row ||
      (has_both && frame.rows <= widest_bare_edge_list)) {
    rows.lines().fail(
        "this small table may be a matrix or a list of edges; give --graph-format dense or "
        "--graph-format edges");
  }
  return false;
}

}  // namespace

GraphFile read_table(const TextFile& file, TableKind kind, std::string_view columns) {
  TableRows rows(file);
  if (!columns.empty()) return read_edges(rows, Columns::as_given(rows, columns));
  const bool may_be_edges = kind == TableKind::either || kind == TableKind::edges;
  if (const auto named = may_be_edges ? Columns::by_headings(rows) : std::nullopt)
    return read_edges(rows, *named);
  const Frame frame = frame_of(rows, !may_be_edges);
  if (!may_be_edges || (kind == TableKind::either && is_matrix(rows, frame)))
    return read_matrix(rows, frame, kind);
  const int first = frame.first_column();
  return read_edges(rows, {first, first + 1, frame.columns > 2 ? first + 2 : -1});
}

}  // namespace toporank
