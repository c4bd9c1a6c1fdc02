#pragma once

#include <string_view>
#include <vector>

#include "formats/graph_file.hpp"

namespace toporank {

inline constexpr const char* upside_down_question =
    "this matrix looks upside down. Is rank 0 in its last row? Give --graph-format dense-reversed "
    "if so, and else --graph-format dense";

/// Gathers a file's edges. Whole weights stay exact; if any has a fraction, all are scaled by a
/// power of ten.
class EdgeCollector {
 public:
  /// Fails at the current line if `weight` is not a finite number of at least zero.
  void add(const Lines& lines, std::int64_t from, std::int64_t to, std::string_view weight);

  /// The same for a weight that is a number already. `integer` is given if it is exact.
  void add(std::int64_t from, std::int64_t to, double real, std::optional<Weight> integer);

  /// Whether a square matrix looks more like traffic with its rows reversed: ranks seldom send to
  /// themselves, and most pairs send about as much each way.
  bool looks_upside_down(std::int64_t side) const;

  GraphFile finish(std::int64_t ranks, std::string format, Direction direction);

 private:
  double scale_to_integers();

  std::vector<Edge> edges_;
  std::vector<double> reals_;  ///< Parallel to `edges_`, once a weight is not whole.
  std::vector<std::pair<Vertex, double>> diagonal_;
  Weight total_ = 0;
  bool whole_ = true;
};

}  // namespace toporank
