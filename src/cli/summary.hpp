#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <vector>

#include "advice/advice.hpp"

namespace toporank {

using Json = nlohmann::ordered_json;

/// One line of the before-and-after table, formatted for people.
struct TableRow {
  std::string label;
  std::string before;
  std::string after;
  std::string change;
};

/// The same facts for the terminal, for --json and for the report.
struct Summary {
  const Workload& workload;
  const Allocation& allocation;
  const Advice& advice;

  /// A weight with its unit: bytes, where the input says so.
  std::string quantity(Cost weight) const;

  std::string speedup_line() const;
  std::string traffic_line() const;
  std::string machine_line() const;
  std::string run_line() const;            ///< Empty unless the run was timed.
  std::vector<std::string> notes() const;  ///< What a recording says about this placement.
  std::string node_name(int machine_node) const;
  std::vector<TableRow> rows() const;
  std::string text() const;
  Json json() const;

  /// What a recorded run would send between nodes, headers included.
  Cost wire_bytes(const SlotList& slots) const;
};

/// A weight or cost in the units of the user's file: exact if it is whole and fits.
Json number(Cost value, double unit);

/// What a recording says of its run; null if it has nothing to say.
Json run_json(const Workload& workload);

/// With invalid UTF-8 replaced, and a final newline.
std::string json_text(const Json& json);

}  // namespace toporank
