#pragma once

#include <optional>
#include <string>

#include "formats/table_rows.hpp"

namespace toporank {

/// The columns of a list of edges, counted from zero.
struct Columns {
  int source = 0;
  int target = 1;
  int weight = -1;  ///< With none, each row counts as one.

  /// Nothing unless the header names a source and a destination. Fails where it leaves a choice.
  static std::optional<Columns> by_headings(const TableRows& rows);

  /// From "SOURCE,DESTINATION[,WEIGHT]", each a heading or a number from 1.
  static Columns as_given(const TableRows& rows, std::string_view list);

  /// For the user.
  std::string describe(const TableRows& rows) const;

  /// The bytes in a weight of one, if the heading tells; else zero.
  double bytes_per_weight(const TableRows& rows) const;
};

}  // namespace toporank
