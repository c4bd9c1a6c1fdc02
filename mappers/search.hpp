#pragma once

#include <memory>
#include <vector>

#include "core/options.hpp"
#include "mappers/job.hpp"

namespace toporank {

/// Which methods a search may use.
struct Methods {
  bool scotch;
  bool strips;
  bool anneal;
};

/// The best division of a split that has been found so far.
struct Search {
  std::shared_ptr<const Split> split;
  Parts parts;
  Cut cut;
  Parts launched;  ///< How the vertices are divided now, if they all lie within these parts.

  /// Starts from the vertices' own order.
  explicit Search(Split question);

  /// Keeps `candidate`, unless it is empty or worse.
  void offer(Parts candidate);
};

/// Improves all the splits of one level together, so that their jobs can run side by side. The
/// jobs follow from the splits and the options alone. `minor` levels cost little and get less work.
void improve(std::vector<Search>& searches, Methods methods, const Options& options, bool minor,
             Workers& workers);

/// Changes the division as little as it can, so that `vertex` is in `part`.
void force_into_part(Search& search, Vertex vertex, int part, const Options& options,
                     Workers& workers);

}  // namespace toporank
