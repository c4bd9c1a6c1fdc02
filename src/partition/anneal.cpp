#include "partition/anneal.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <limits>

#include "model/random.hpp"
#include "partition/part_loads.hpp"

namespace toporank {
namespace {

constexpr int sweeps_per_step = 4;
constexpr double max_stretch = 3;
constexpr int steps_per_draw = 64;
constexpr int proposals_per_vertex = 16;
constexpr float price_rate = 0.05F;

/// The share of uphill moves falls steadily to `final_heat`, with parts about one vertex off their
/// size. Over the last stretch both are squeezed further, to leave little to repair.
constexpr double final_heat = 0.006;
constexpr double quench_start = 0.8;
constexpr double quenched_heat_share = 0.03;
constexpr double quenched_excess = 0.3;

/// Samples of -ln(uniform): a move is accepted if it loses less than the temperature times one.
const std::array<float, 4096>& thresholds() {
  static const auto table = [] {
    std::array<float, 4096> values{};
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = -std::log((static_cast<float>(i) + 0.5F) / values.size());
    }
    return values;
  }();
  return table;
}

/// Single vertices move to a neighbour's part. Exact sizes would forbid every such move, so a part
/// pays for its excess: a quadratic penalty, plus a price that learns how attractive the part is.
/// Temperature and penalty are steered by what they cause, so weights need no unit.
template <bool balances>
class Annealer {
 public:
  Annealer(const PartitionProblem& split, const Partition& start, std::uint64_t seed)
      : table_(split, start),
        loads_(split, table_),
        random_(seed),
        price_(split.part_count()),
        potential_(split.part_count()),
        proposals_(start.size() * proposals_per_vertex) {
    double weight = 1;
    double arcs = 1;
    for (Vertex v = 0; v < table_.vertex_count(); ++v) {
      for (const PartitionTable::Arc arc : table_.arcs(v)) weight += arc.weight;
      arcs += static_cast<double>(table_.arcs(v).size());
    }
    temperature_ = static_cast<float>(0.8 * weight / arcs);
    penalty_ = temperature_;
    remember_if_best();
  }

  Partition run(Schedule schedule) {
    // Sweeps skip interior vertices, so where there are many the same work buys more sweeps.
    const double stretch =
        std::clamp(0.8 * table_.vertex_count() / (list_movable() + 1), 1.0, max_stretch);
    const int steps = std::max(1, static_cast<int>(stretch * schedule.sweeps / sweeps_per_step));
    const double response = std::min(0.3, 50.0 / steps + 0.01);
    for (int step = 0; step < steps; ++step) {
      const double progress = static_cast<double>(step) / steps;
      const double quench = std::max(0.0, (progress - quench_start) / (1 - quench_start));
      const double wanted_uphill = schedule.heat * std::pow(final_heat / schedule.heat, progress) *
                                   std::pow(quenched_heat_share, quench);
      const double wanted_excess = std::pow(quenched_excess, quench);
      if (step % steps_per_draw == 0) draw_proposals();
      if constexpr (balances) loads_.recount();
      const int boundary = list_movable();
      const double uphill = sweep() / (sweeps_per_step * std::max(1.0, 1.0 * boundary));
      const double excess = static_cast<double>(table_.squared_excess()) / table_.part_count();
      steer(temperature_, 1 - uphill / wanted_uphill, response);
      steer(penalty_, excess / wanted_excess - 1, response);
      penalty_ = std::max(penalty_, 0.1F * temperature_);
    }
    table_.restore_sizes();
    assert(table_.cut() == table_.recounted_cut());
    if constexpr (balances) loads_.recount();
    // An equal result is taken too: drifting along a plateau is how later rounds find a way down.
    return badness() <= least_badness_ ? table_.parts() : best_;
  }

 private:
  /// The bounds keep a frozen or structureless graph from driving a value to zero or infinity.
  static void steer(float& value, double push, double response) {
    const auto factor = static_cast<float>(1 + response * std::clamp(push, -2.0, 2.0));
    value = std::clamp(value * factor, 1e-2F, 1e9F);
  }

  /// Neighbours in proportion to their weight. A silent vertex may follow anyone.
  void draw_proposals() {
    for (Vertex v = 0; v < table_.vertex_count(); ++v) {
      const auto arcs = table_.arcs(v);
      Vertex* drawn = &proposals_[static_cast<size_t>(v) * proposals_per_vertex];
      double total = 0;
      for (const PartitionTable::Arc arc : arcs) total += arc.weight;
      const double phase = random_.below(1024) / 1024.0;
      double passed = 0;
      for (size_t i = 0, next = 0; i < proposals_per_vertex; ++i) {
        const double mark = (static_cast<double>(i) + phase) * total / proposals_per_vertex;
        while (next < arcs.size() && passed <= mark) passed += arcs[next++].weight;
        drawn[i] = arcs.empty() ? random_.below(table_.vertex_count()) : arcs[next - 1].to;
      }
    }
  }

  /// Leaves out the vertices that stand no chance, and returns how many are on a boundary.
  int list_movable() {
    const float hopeless = 3 * temperature_ + 2 * penalty_;
    movable_.resize(table_.vertex_count());
    size_t count = 0;
    int boundary = 0;
    for (Vertex v = 0; v < table_.vertex_count(); ++v) {
      const bool may_move = table_.arcs(v).empty() ||
                            (!table_.is_interior(v) &&
                             (balances || static_cast<float>(table_.least_loss(v)) < hopeless));
      movable_[count] = v;
      count += may_move && !table_.locked(v);
      boundary += !table_.is_interior(v);
    }
    movable_.resize(count);
    return boundary;
  }

  /// Returns the number of uphill moves.
  int sweep() {
    const float* threshold = thresholds().data();
    const int* part = table_.parts().data();
    const float temperature = temperature_;
    const float toll = 2 * penalty_;
    std::uint64_t state = random_.next();
    int uphill = 0;
    for (int round = 0; round < sweeps_per_step; ++round) {
      for (int p = 0; p < table_.part_count(); ++p) {
        const auto excess = static_cast<float>(table_.excess(p));
        price_[p] += price_rate * penalty_ * excess;
        potential_[p] = price_[p] + toll * excess;
      }
      for (const Vertex v : movable_) {
        state = state * 6364136223846793005 + 1442695040888963407;
        const int from = part[v];
        const int to =
            part[proposals_[static_cast<size_t>(v) * proposals_per_vertex + (state >> 60)]];
        if (balances && to == from) continue;
        // Staying put is made to fail the same test, which saves a branch that cannot be predicted.
        const float loss = balances ? loads_.loss(v, from, to)
                                    : static_cast<float>(table_.loss(v, to) | (to == from) << 30);
        const float change = loss + potential_[to] - potential_[from] + toll;
        if (change >= temperature * threshold[(state >> 48) & 4095] || to == from) [[likely]] {
          continue;
        }
        if constexpr (balances) loads_.move(v, from, to);
        table_.move(v, to);
        potential_[from] -= toll;
        potential_[to] += toll;
        uphill += loss > 0;
        remember_if_best();
      }
    }
    return uphill;
  }

  auto badness() const {
    if constexpr (balances) {
      return loads_.peak();
    } else {
      return table_.cut();
    }
  }

  void remember_if_best() {
    if (table_.squared_excess() != 0 || badness() >= least_badness_) return;
    least_badness_ = badness();
    best_ = table_.parts();
  }

  PartitionTable table_;
  PartLoads loads_;  ///< Kept up only if it balances.
  Random random_;
  std::vector<float> price_;
  std::vector<float> potential_;
  std::vector<Vertex> proposals_;
  std::vector<Vertex> movable_;
  float temperature_;
  float penalty_;
  Partition best_;
  using Badness = std::conditional_t<balances, float, Weight>;
  Badness least_badness_ = std::numeric_limits<Badness>::max();
};

}  // namespace

Partition anneal(const PartitionProblem& split, const Partition& start, Schedule schedule,
                 std::uint64_t seed) {
  return schedule.balances ? Annealer<true>(split, start, seed).run(schedule)
                           : Annealer<false>(split, start, seed).run(schedule);
}

}  // namespace toporank
