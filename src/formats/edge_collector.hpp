#pragma once

#include <string_view>
#include <vector>

#include "formats/graph_file.hpp"

namespace toporank {

/// Gathers a file's edges. Whole weights stay exact; if any has a fraction, all are scaled by a
/// power of ten.
class EdgeCollector {
 public:
  /// Fails at the current line if `weight` is not a finite number of at least zero.
  void add(const Lines& lines, std::int64_t from, std::int64_t to, std::string_view weight);

  GraphFile finish(std::int64_t ranks, std::string format, Direction direction);

 private:
  double scale_to_integers();

  std::vector<Edge> edges_;
  std::vector<double> reals_;  ///< Parallel to `edges_`, once a weight is not whole.
  Weight total_ = 0;
  bool whole_ = true;
};

}  // namespace toporank
