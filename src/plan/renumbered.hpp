#pragma once

#include "model/problem.hpp"

namespace toporank {

/// A problem whose vertices are numbered breadth first, so that neighbours lie near each other in
/// memory. Vertex 0 keeps its number. A large shuffled graph is mapped several times as fast so.
class Renumbered {
 public:
  static bool pays_for(const Problem& problem);

  explicit Renumbered(const Problem& original);
  Renumbered(const Renumbered&) = delete;
  Renumbered& operator=(const Renumbered&) = delete;

  const Problem& problem() const { return problem_; }
  Placement for_original(const Placement& placement) const;

 private:
  std::vector<Vertex> original_of_;
  Traffic traffic_;
  Placement launch_;
  Problem problem_;
};

}  // namespace toporank
