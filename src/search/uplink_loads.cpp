#include "search/uplink_loads.hpp"

#include <cmath>

namespace toporank {
namespace {

/// The weight of all layouts' times together, beside that of the busiest part.
constexpr float uplink_share = 1.5F;
constexpr float max_pressure = 3;
constexpr float pressure_step = 1.1F;

/// A layout counts as slower from a little below its ceiling, to leave a margin.
constexpr float margin = 0.98F;

}  // namespace

UplinkLoads::UplinkLoads(const PartitionProblem& problem, const PartitionTable& table,
                         const PartLoads& parts)
    : outside_(problem.outside), table_(table), parts_(parts), uplink_(table.part_count()) {
  for (int lane = 0; lane < std::ssize(outside_.uplinks); ++lane) {
    const Uplinks& uplinks = outside_.uplinks[lane];
    uplink_.resize(uplinks.switch_of.size());
    for (size_t part = 0; part < uplink_.size(); ++part)
      uplink_[part][lane] = first_uplink_.back() + uplinks.switch_of[part];
    for (const Weight load : uplinks.loads)
      load_.push_back(table.rescaled(static_cast<double>(load)));
    first_uplink_.push_back(static_cast<int>(load_.size()));
    pressure_[lane] = uplink_share / static_cast<float>(outside_.uplinks.size());
    // Other problems lower their own peaks meanwhile.
    elsewhere_[lane] = table.rescaled(uplinks.peak) / 2;
  }
}

float UplinkLoads::peak(int lane, float busiest_part) const {
  const float own =
      *std::max_element(&load_[first_uplink_[lane]], load_.data() + first_uplink_[lane + 1]);
  return std::max({own, 1.0F, elsewhere_[lane],
                   busiest_part * static_cast<float>(outside_.uplinks[lane].capacity)});
}

void UplinkLoads::take_stock() {
  const float busiest_part = parts_.peak();
  const float part_strain = parts_.total_strain();
  const int lanes = static_cast<int>(outside_.uplinks.size());
  for (int lane = 0; lane < lanes; ++lane) {
    const float highest = peak(lane, busiest_part);
    const bool is_slower = highest > margin * table_.rescaled(outside_.uplinks[lane].ceiling);
    pressure_[lane] = std::clamp(pressure_[lane] * (is_slower ? pressure_step : 1 / pressure_step),
                                 uplink_share / static_cast<float>(lanes), max_pressure);
    scale_[lane] = 1 / highest;
    float strain = 0;
    for (int uplink = first_uplink_[lane]; uplink < first_uplink_[lane + 1]; ++uplink)
      strain += strain_of(load_[uplink] / highest);
    weight_[lane] = pressure_[lane] * part_strain / std::max(1.0F, strain);
  }
}

float UplinkLoads::loss(Vertex v, int from, int to) {
  const Lanes<int> old_uplink = uplink_[from];
  const Lanes<int> new_uplink = uplink_[to];
  if (old_uplink == new_uplink) return 0;
  Lanes<float> left;
  Lanes<float> entered;
  left.fill(-parts_.degree(v));
  entered.fill(parts_.degree(v));
  const auto add_pull = [&](int part, float pull) {
    const Lanes<int>& theirs = uplink_[part];
#pragma GCC unroll 1
    for (int lane = 0; lane < max_layouts; ++lane) {
      left[lane] += theirs[lane] == old_uplink[lane] ? 2 * pull : 0;
      entered[lane] -= theirs[lane] == new_uplink[lane] ? 2 * pull : 0;
    }
  };
  for (std::uint64_t near = table_.near_parts(v); near != 0; near &= near - 1) {
    const int part = std::countr_zero(near);
    add_pull(part, static_cast<float>(table_.pull(v, part)));
  }
  for (const Surroundings::Arc& arc : outside_.arcs_of(v))
    add_pull(arc.part, table_.rescaled(static_cast<double>(arc.weight)));
  Lanes<float> before_left;
  Lanes<float> before_entered;
  for (int lane = 0; lane < max_layouts; ++lane) {
    before_left[lane] = load_[old_uplink[lane]];
    before_entered[lane] = load_[new_uplink[lane]];
  }
  Lanes<float> change;
#pragma GCC unroll 1
  for (int lane = 0; lane < max_layouts; ++lane) {
    const auto growth = [&](float load, float added) {
      return strain_of((load + added) * scale_[lane]) - strain_of(load * scale_[lane]);
    };
    change[lane] =
        static_cast<float>(old_uplink[lane] != new_uplink[lane]) * weight_[lane] *
        (growth(before_left[lane], left[lane]) + growth(before_entered[lane], entered[lane]));
  }
  left_ = left;
  entered_ = entered;
  return std::accumulate(change.begin(), change.end(), 0.0F);
}

void UplinkLoads::move(int from, int to) {
  for (int lane = 0; lane < max_layouts; ++lane) {
    const auto crosses = static_cast<float>(uplink_[from][lane] != uplink_[to][lane]);
    load_[uplink_[from][lane]] += crosses * left_[lane];
    load_[uplink_[to][lane]] += crosses * entered_[lane];
  }
}

float UplinkLoads::badness() const {
  const float busiest_part = std::max(1.0F, parts_.peak());
  float badness = std::log(busiest_part);
  for (int lane = 0; lane < std::ssize(outside_.uplinks); ++lane) {
    const float share = peak(lane, busiest_part) / table_.rescaled(outside_.uplinks[lane].ceiling);
    badness += uplink_share / static_cast<float>(outside_.uplinks.size()) * std::log(share);
    if (share > 1.0001F) badness += 10 * share - 9.8F;
  }
  return badness;
}

}  // namespace toporank
