#pragma once

#include <optional>

#include "model/problem.hpp"

/// Bringing a placement within the constraints that the search does not know.
namespace toporank {

bool obeys(const Problem& problem, const Placement& placement);

/// The vertices of each class in ascending order, without a pinned one.
std::vector<std::vector<Vertex>> members_by_class(const Constraints& constraints, int count);

/// Gives each vertex to a process of its own class: the one that `wanted` names, else one on that
/// node, else its own, else any.
Placement within_classes(const Problem& problem, const Placement& wanted);

/// Each node's vertices in the order of its processes, if the problem asks for that. Nothing, if a
/// process would then get a vertex of another class.
std::optional<Placement> in_local_order(const Problem& problem, Placement placement);

}  // namespace toporank
