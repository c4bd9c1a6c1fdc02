// Edge lists and dense matrices in CSV, TSV or blank-separated text.
#include <algorithm>
#include <cmath>

#include "formats/edge_collector.hpp"
#include "formats/table_rows.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

/// Source, destination, bytes and messages.
constexpr std::int64_t widest_bare_edge_list = 4;

struct Columns {
  int source = 0;
  int target = 1;
  int weight = -1;
};

// Names that columns go by, the most telling first.
constexpr std::string_view source_names = "src source sender from origin send row i u rank";
constexpr std::string_view target_names =
    "dst dest destination target receiver to recv peer neighbour neighbor col column j v";
constexpr std::string_view weight_names =
    "bytes weight volume traffic size kb mb gb value data amount w count messages msgs";

/// The column that a name fits best, leaving out those already taken; -1 if there is none.
int find_column(const TableRows& rows, std::string_view names, const std::vector<int>& taken) {
  for (const std::string_view name : words(names)) {
    std::vector<int> found;
    for (int column = 0; column < std::ssize(rows.header()); ++column) {
      const std::string title = lower(rows.header()[column]);
      const auto parts = words(title, " _-.()[]/:");
      const bool fits =
          std::count(parts.begin(), parts.end(), name) > 0 || title == std::string(name) + "rank";
      if (fits && std::count(taken.begin(), taken.end(), column) == 0) found.push_back(column);
    }
    if (found.size() > 1) {
      rows.lines().fail("the columns {} and {} above could both be the {}; rename one",
                        excerpt(rows.header()[found[0]]), excerpt(rows.header()[found[1]]), name);
    }
    if (!found.empty()) return found.front();
  }
  return -1;
}

std::optional<Columns> named_columns(const TableRows& rows) {
  constexpr size_t widest_edge_list = 64;
  const auto& header = rows.header();
  const auto numbered = [](std::string_view title) {
    return title.find_first_of("0123456789") != std::string_view::npos;
  };
  if (header.size() > widest_edge_list ||
      (!header.empty() && std::all_of(header.begin() + 1, header.end(), numbered))) {
    return std::nullopt;
  }
  if (rows.header_is_comment() && header.size() != rows.cells().size()) return std::nullopt;
  Columns columns;
  columns.weight = find_column(rows, weight_names, {});
  columns.target = find_column(rows, target_names, {columns.weight});
  columns.source = find_column(rows, source_names, {columns.weight, columns.target});
  if (columns.source < 0 || columns.target < 0) return std::nullopt;
  for (int column = 0; columns.weight < 0 && column < std::ssize(header); ++column) {
    if (column == columns.source || column == columns.target || header[column].empty()) continue;
    rows.lines().fail("no column above is called bytes or weight; rename {} if it is the traffic",
                      excerpt(header[column]));
  }
  return columns;
}

/// pandas heads a table that has no names with the numbers of its columns.
bool counts_columns(std::span<const std::string_view> cells) {
  const double first = parse_number<double>(cells.front()).value_or(-1);
  for (int i = 0; i < std::ssize(cells); ++i) {
    if (parse_number<double>(cells[i]) != first + i) return false;
  }
  return first == 0 || first == 1;
}

GraphFile read_edges(TableRows rows, const Columns& columns, size_t widest) {
  const Lines& lines = rows.lines();
  const auto rank_in = [&](int column) {
    const std::string_view cell = rows.number(column);
    // numpy writes whole numbers as 1.000e+00.
    const double value = parse_number<double>(cell).value_or(-1);
    const bool plain = value >= 0 && value < limits::ranks && value == std::floor(value);
    return plain ? static_cast<std::int64_t>(value)
                 : lines.size(cell, "rank", 0, limits::ranks - 1);
  };
  EdgeCollector edges;
  std::int64_t highest = 0;
  while (rows.next()) {
    if (rows.cells().size() > widest) {
      lines.fail("the row has {} cells, where the table has {}", rows.cells().size(), widest);
    }
    const std::int64_t from = rank_in(columns.source);
    const std::int64_t to = rank_in(columns.target);
    highest = std::max({highest, from, to});
    edges.add(lines, from, to, columns.weight < 0 ? "1" : rows.weight(columns.weight));
  }
  return edges.finish(highest + 1, "edge list", Direction::known);
}

GraphFile read_dense(TableRows rows, size_t labels, std::int64_t ranks, bool reversed) {
  const Lines& lines = rows.lines();
  if (ranks > limits::ranks) lines.size(std::to_string(ranks), "column count", 1, limits::ranks);
  EdgeCollector edges;
  std::int64_t row = 0;
  for (; rows.next(); ++row) {
    if (row == ranks) lines.fail("a matrix of {} columns has more than {} rows", ranks, ranks);
    if (rows.cells().size() != labels + ranks) {
      lines.fail("the row has {} cells, where the first has {}", rows.cells().size(),
                 labels + ranks);
    }
    for (std::int64_t column = 0; column < ranks; ++column) {
      edges.add(lines, reversed ? ranks - 1 - row : row, column, rows.weight(labels + column));
    }
  }
  if (row < ranks) lines.fail("the matrix is cut short after {} of its {} rows", row, ranks);
  return edges.finish(ranks, "dense matrix", Direction::known);
}

std::int64_t count_rows(TableRows rows) {
  std::int64_t count = 0;
  while (rows.next()) ++count;
  return count;
}

/// A small square is a matrix beyond doubt only if no rank talks to itself and it is symmetric.
bool is_plainly_a_matrix(TableRows rows, size_t labels, size_t side) {
  std::vector<std::optional<double>> values;
  while (rows.next()) {
    for (size_t i = 0; i < side; ++i)
      values.push_back(parse_number<double>(rows.number(labels + i)));
  }
  for (size_t i = 0; i < side * side; ++i) {
    const size_t mirror = i % side * side + i / side;
    if (i == mirror ? values[i] != 0.0 : values[i] != values[mirror]) return false;
  }
  return true;
}

/// A table whose columns have no telling names.
struct Frame {
  size_t labels = 0;  ///< 1 if the first column names or numbers the rows.
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool has_column_titles = false;
  bool may_have_titles = false;  ///< Its first row is 0, 1, 2, with a square below.
};

/// Passes over a first row that only numbers the columns.
Frame find_frame(TableRows& rows, TableKind kind) {
  const std::span first = rows.cells();
  const auto& header = rows.header();
  const auto cells = std::ssize(first);
  Frame frame{0, count_rows(rows), cells,
              !rows.header_is_comment() && header.size() == first.size()};
  const bool text_in_corner = first.front().find_first_of("0123456789-+.") != 0;
  bool numbered = false;
  if (frame.has_column_titles) {
    frame.labels = text_in_corner || header.front().empty() ||
                   (frame.rows == cells - 1 && cells > widest_bare_edge_list);
  } else if (text_in_corner) {
    numbered = (first.front().empty() || frame.rows == cells) && counts_columns(first.subspan(1));
    frame.labels = numbered || frame.rows == cells - 1;  // Otherwise it is a bad cell.
  } else if (frame.rows == cells + 1 && kind != TableKind::edges && counts_columns(first)) {
    numbered = cells > widest_bare_edge_list || kind != TableKind::either;
    frame.may_have_titles = !numbered && cells > 2;
  }
  if (numbered) {
    rows.next();
    --frame.rows;
    frame.has_column_titles = true;
  }
  frame.columns -= static_cast<int>(frame.labels);
  return frame;
}

}  // namespace

GraphFile read_table(const TextFile& file, TableKind kind) {
  TableRows rows(file);
  const bool may_be_edges = kind == TableKind::either || kind == TableKind::edges;
  if (const auto columns = may_be_edges ? named_columns(rows) : std::nullopt) {
    return read_edges(rows, *columns, rows.header().size());
  }
  const bool has_unknown_names =
      !rows.header_is_comment() && rows.header().size() == rows.cells().size();
  const Frame frame = find_frame(rows, kind);
  if (kind == TableKind::either) {
    const bool square = frame.rows == frame.columns;
    const bool wide = frame.columns > widest_bare_edge_list;
    if (square && (wide || (frame.labels > 0 && frame.has_column_titles) ||
                   is_plainly_a_matrix(rows, frame.labels, frame.columns))) {
      kind = TableKind::dense;
    } else if (has_unknown_names) {
      rows.lines().fail(
          "the header above has no columns called source and destination, and the "
          "table is not a square matrix; rename them, or give --graph-format");
    } else if (square || frame.may_have_titles) {
      rows.lines().fail(
          "this small table may be a matrix or a list of edges; give --graph-format "
          "dense or --graph-format edges");
    } else {
      kind = wide ? TableKind::dense : TableKind::edges;
    }
  }
  if (kind != TableKind::edges) {
    return read_dense(rows, frame.labels, frame.columns, kind == TableKind::dense_reversed);
  }
  const int skip = static_cast<int>(frame.labels);
  return read_edges(rows, {skip, skip + 1, frame.columns > 2 ? skip + 2 : -1},
                    skip + frame.columns);
}

}  // namespace toporank
