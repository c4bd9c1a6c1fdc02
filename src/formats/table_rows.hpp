#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text_file.hpp"

namespace toporank {

/// Whether it is a number, maybe with a decimal comma or with its digits in groups.
bool looks_numeric(std::string_view cell);

/// The rows of a delimited file as spreadsheets and scripts save it. It finds the separator, and
/// passes over titles, comments and empty rows. Copy it to read the rows a second time.
class TableRows {
 public:
  explicit TableRows(const TextFile& file);

  /// The row of names just above the first row of numbers, even if it is a comment; else empty.
  const std::vector<std::string_view>& header() const { return header_; }
  bool header_is_comment() const { return header_is_comment_; }

  /// A comment is a header only if it has a word for each cell.
  bool has_header() const { return has_header_; }

  /// Moves to the next row of data; the first call moves to the first.
  bool next() { return next_up_to(SIZE_MAX); }

  /// Like next(), but only the row's first cell can be relied on.
  bool skim() { return next_up_to(2); }

  /// The values of the cells, if they are all plain digits; else empty.
  std::span<const std::int64_t> plain_numbers() const { return plain_numbers_; }

  /// No less than the number of rows, unless lines end in CR alone.
  std::int64_t line_count() const { return file_.line_at(file_.text().size()); }

  /// Unquoted and trimmed, without empty cells at the end.
  const std::vector<std::string_view>& cells() const { return cells_; }
  /// The number of cells, with the empty ones at the end.
  std::int64_t width() const { return width_; }
  const Lines& lines() const { return lines_; }

  /// A cell with its decimal comma made a point. Fails if digits may be grouped in thousands.
  std::string_view number(size_t column);

  /// Like number(); after the last row, next() also fails if points seem to group thousands.
  std::string_view weight(size_t column);

 private:
  bool next_up_to(size_t cells);
  bool split_plain_row(size_t most_cells);
  bool is_title() const;
  bool is_followed_by_header() const;

  const TextFile& file_;
  Lines lines_;
  char separator_ = ' ';
  std::int64_t width_ = 0;
  bool has_header_ = false;
  bool on_unread_row_ = true;
  bool header_is_comment_ = false;
  std::vector<std::string_view> header_;
  std::vector<std::string_view> cells_;
  std::vector<std::int64_t> plain_numbers_;
  std::string rewritten_;
  std::int64_t grouped_line_ = 0;
  bool seen_whole_ = false;
  bool seen_fraction_ = false;
};

}  // namespace toporank
