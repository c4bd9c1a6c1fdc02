#include "model/link_loads.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace toporank {

std::vector<int> first_numbers(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

LinkLoads::LinkLoads(int place_count, std::span<const LinkSet> sets)
    : stride_((static_cast<int>(sets.size()) + lane_count - 1) & -lane_count),
      links_(static_cast<size_t>(place_count) * stride_),
      behind_from_(stride_),
      behind_to_(stride_) {
  for (const LinkSet& set : sets) {
    for (int place = 0; place < place_count; ++place)
      links_[static_cast<size_t>(place) * stride_ + set_count()] =
          first_link_.back() + set.link_of[place];
    first_link_.push_back(first_link_.back() + set.link_count);
    slowness_.push_back(set.slowness);
  }
  loads_.resize(first_link_.back());
}

double LinkLoads::time(int set) const {
  double peak = 0;
  for (const Load& load : loads_of(set)) peak = std::max(peak, load.peak());
  return peak * slowness_[set];
}

bool LinkLoads::agrees_with(const LinkLoads& recount) const {
  double tolerance = 0;
  for (const Load& load : recount.loads_) tolerance = std::max(tolerance, 1e-2 * load.both);
  return std::ranges::equal(loads_, recount.loads_, [&](Load a, Load b) {
    return std::abs(a.both - b.both) + std::abs(a.surplus - b.surplus) <= tolerance;
  });
}

LinkLoads LinkLoads::restricted(std::span<const int> sets, std::span<const int> places,
                                int own) const {
  std::vector<std::vector<int>> new_links(sets.size());
  std::vector<LinkSet> kept;
  for (size_t i = 0; i < sets.size(); ++i) {
    std::map<int, int> number_of;
    for (const int place : places.first(own))
      number_of.try_emplace(link_of(place, sets[i]), number_of.size());
    const int idle = static_cast<int>(number_of.size());
    for (const int place : places) {
      const auto found = number_of.find(link_of(place, sets[i]));
      new_links[i].push_back(found == number_of.end() ? idle : found->second);
    }
    kept.push_back({new_links[i], idle + 1, slowness_[sets[i]]});
  }
  LinkLoads result(static_cast<int>(places.size()), kept);
  for (int place = 0; place < own; ++place) {
    for (int set = 0; set < result.set_count(); ++set)
      result.loads_[result.link_of(place, set)] = loads_[link_of(places[place], sets[set])];
  }
  return result;
}

void LinkLoads::begin_shift(int from, int to, Load own) {
  from_ = from;
  to_ = to;
  own_ = own;
  std::fill(behind_from_.begin(), behind_from_.end(), 0.0F);
  std::fill(behind_to_.begin(), behind_to_.end(), 0.0F);
}

}  // namespace toporank
