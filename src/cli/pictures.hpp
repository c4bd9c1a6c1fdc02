#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/problem.hpp"
#include "search/grid_recognition.hpp"

/// The report's SVG. Large jobs are binned, so that each picture has a bounded number of marks.
namespace toporank {

/// Drawn to one scale.
struct PicturePair {
  std::string before;
  std::string after;
};

PicturePair matrix_pictures(const Traffic& traffic, const Machine& machine, const Placement& before,
                            const Placement& after);

/// An empty `vertex_at` means that cell and vertex have one number.
PicturePair tile_pictures(const FoundGrid& grid, const Machine& machine, const Placement& before,
                          const Placement& after);
std::string grid_caption(const Grid& grid);

using LoadText = std::function<std::string(Weight)>;
PicturePair load_pictures(const std::vector<Weight>& before, const std::vector<Weight>& after,
                          const std::vector<std::string>& names, const LoadText& shown);

}  // namespace toporank
