#include "hardware/lattice.hpp"

#include <algorithm>

#include "hardware/host_list.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {

void Lattice::add(std::string_view name, Point point, std::string host) {
  if (std::ssize(places_) == limits::hosts)
    fail(Fault::limit, "more hosts than the limit of {}", limits::hosts);
  const int id = ids_.try_emplace(std::string(name), ids_.size()).first->second;
  places_.push_back({id, point, std::move(host)});
}

void Lattice::add_ring(std::string_view name, std::string_view hosts) {
  add_box(name, {}, {longest_side, 1, 1}, hosts);
}

void Lattice::add_box(std::string_view name, Point corner, Point sides, std::string_view hosts) {
  std::vector<std::string> names = expand_host_list(hosts);
  if (std::ssize(names) > std::int64_t{sides[0]} * sides[1] * sides[2])
    fail(Fault::input, "{} has more hosts than places", excerpt(name));
  for (int i = 0; i < std::ssize(names); ++i) {
    add(name,
        {corner[0] + i % sides[0], corner[1] + i / sides[0] % sides[1],
         corner[2] + i / sides[0] / sides[1]},
        std::move(names[i]));
  }
}

SwitchTable Lattice::table(const std::string& source) const {
  Point highest{};
  for (const Place& place : places_) {
    for (size_t axis = 0; axis < highest.size(); ++axis)
      highest[axis] = std::max(highest[axis], place.point[axis]);
  }
  struct Halving {
    size_t axis;
    int bit;
  };
  std::vector<Halving> halvings;
  for (int bit = 2 * (longest_side + 1); bit > 0; bit /= 2) {
    for (size_t axis = highest.size(); axis-- > 0;) {
      if (highest[axis] >= bit) halvings.push_back({axis, bit});
    }
  }
  // The last would leave each host alone.
  halvings.resize(std::clamp<size_t>(halvings.size(), 1, limits::switch_tiers) - 1);

  SwitchTable result{source, 0, {}, {}};
  std::map<std::pair<int, bool>, int> halves;
  for (const Place& place : places_) {
    std::vector<int> path{place.ring_or_torus};
    for (const auto& [axis, bit] : halvings) {
      const std::pair half(path.back(), (place.point[axis] & bit) != 0);
      path.push_back(halves.try_emplace(half, ids_.size() + halves.size()).first->second);
    }
    result.path_of_host.try_emplace(place.host, result.paths.size());
    result.paths.push_back(std::move(path));
  }
  return result;
}

}  // namespace toporank
