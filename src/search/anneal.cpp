#include "search/anneal.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "model/random.hpp"
#include "search/window_loads.hpp"

namespace toporank {
namespace {

using namespace presets::annealing;

/// Samples of -ln(uniform): a move is accepted if it loses less than the temperature times one.
const std::array<float, 4096>& thresholds() {
  static const auto table = [] {
    std::array<float, 4096> values{};
    const std::vector<int> order = Random(1).permutation(values.size());
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = -std::log((static_cast<float>(order[i]) + 0.5F) / values.size());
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
  Annealer(const PartitionProblem& problem, const Partition& start, std::uint64_t seed)
      : table_(problem, start),
        random_(seed),
        is_coarse_(!problem.widths.empty()),
        price_(problem.part_count()),
        potential_(problem.part_count()),
        movable_(start.size()) {
    if constexpr (balances) loads_.emplace(problem.outside, table_);
    if (is_coarse_) {
      squared_width_ = std::inner_product(problem.widths.begin(), problem.widths.end(),
                                          problem.widths.begin(), 0.0F) /
                       static_cast<float>(start.size());
    }
    remember_if_best();
  }

  Partition run(Schedule schedule) {
    const Cooling cooling = balances ? of_loads : is_coarse_ ? of_clusters : of_ranks;
    temperature_ = static_cast<float>(typical_cut_weight() * cooling.first_temperature *
                                      std::sqrt(schedule.heat / 0.1));
    penalty_ = temperature_ / squared_width_;
    const int steps = std::max(1, schedule.sweeps / sweeps_per_step);
    const double response = std::min(max_response, response_steps / steps + min_response);
    const double heat_factor = std::pow(cooling.last_heat / schedule.heat, 1.0 / steps);
    const double excess_factor = std::pow(cooling.last_excess / cooling.first_excess, 1.0 / steps);
    double wanted_heat = schedule.heat;
    double wanted_excess = cooling.first_excess * squared_width_ * table_.part_count();
    for (int step = 0; step < steps; ++step) {
      if constexpr (balances) loads_->take_stock();
      const int boundary = list_moves();
      const Climb climb = sweep();
      // By number alone, the lightest vertices would set the temperature; by weight, the heaviest.
      const double heat = std::sqrt(climb.moves / (boundary + 1.0) * 3 * climb.weight /
                                    static_cast<double>(table_.cut() + 1)) /
                          sweeps_per_step;
      const auto excess = static_cast<double>(table_.squared_excess());
      steer(temperature_, 1 - heat / (wanted_heat *= heat_factor), response);
      steer(penalty_, excess / (wanted_excess *= excess_factor) - 1,
            std::min(max_response, penalty_response * response));
      penalty_ = std::max(penalty_, least_penalty * temperature_ / squared_width_);
    }
    if (is_coarse_) {
      const float with_penalty =
          static_cast<float>(table_.cut()) + penalty_ * static_cast<float>(table_.squared_excess());
      return static_cast<float>(least_badness_) < with_penalty ? best_ : table_.parts();
    }
    table_.restore_sizes([&](Vertex v, int to) {
      if constexpr (balances) {
        loads_->uplink_loss(v, table_.parts()[v], to);
        loads_->move();
      }
    });
    assert(table_.cut() == table_.recounted_cut());
    // An equal result is taken too: drifting along a plateau is how later rounds find a way down.
    return badness() <= least_badness_ ? table_.parts() : best_;
  }

 private:
  /// Once it has been made, it stands for the way back.
  struct Move {
    Vertex vertex;
    std::uint8_t from;
    std::uint8_t to;
  };

  /// The uphill moves of one step.
  struct Climb {
    int moves = 0;
    float weight = 0;
  };

  /// The bounds keep a frozen or structureless graph from driving a value to zero or infinity.
  static void steer(float& value, double push, double response) {
    const auto factor = static_cast<float>(1 + response * std::clamp(push, -2.0, 2.0));
    value = std::clamp(value * factor, 1e-4F, 1e9F);
  }

  /// The mean weight of the edge that a unit of the cut belongs to, from a sample.
  double typical_cut_weight() const {
    const Partition& part = table_.parts();
    double sum = 1;
    double squares = 1;
    for (Vertex v = 0; v < table_.vertex_count(); v += 1 + table_.vertex_count() / 256) {
      for (const PartitionTable::Arc arc : table_.arcs(v)) {
        const double weight = arc.weight & -int{part[v] != part[arc.to]};
        sum += weight;
        squares += weight * weight;
      }
    }
    return squares / sum;
  }

  /// Lists the moves that stand a chance, and returns how many vertices are on a boundary.
  int list_moves() {
    const float hopeless = hopeless_loss * temperature_ + penalty_ * squared_width_;
    const float loose = hopeless / hopeless_loss;
    const float lowest = *std::min_element(potential_.begin(), potential_.end());
    size_t count = 0;
    int boundary = 0;
    for (Vertex v = 0; v < table_.vertex_count(); ++v) {
      const bool is_on_boundary = !table_.is_interior(v);
      const float least_change =
          static_cast<float>(table_.least_loss(v)) +
          static_cast<float>(table_.width(v)) * (lowest - potential_[table_.parts()[v]]);
      const bool may_move = is_on_boundary ? least_change < hopeless : least_change < loose;
      movable_[count] = v;
      count += may_move && !table_.locked(v);
      boundary += is_on_boundary;
    }
    move_count_ = 0;
    for (const Vertex v : std::span(movable_).first(count)) list_moves_of(v, hopeless, loose);
    return boundary;
  }

  void list_moves_of(Vertex v, float hopeless, float loose) {
    if (moves_.size() < move_count_ + PartitionTable::max_parts)
      moves_.resize(2 * move_count_ + PartitionTable::max_parts);
    const int from = table_.parts()[v];
    const auto width = static_cast<float>(table_.width(v));
    const float hold = static_cast<float>(table_.pull(v, from)) - width * potential_[from];
    const float ceiling = balances ? loads_->price(v, from) + potential_[from] +
                                         presets::balancing::hopeless_share * hopeless
                                   : 0;
    Move* const listed = &moves_[move_count_];
    int count = 0;
    const auto list_if = [&](int to, bool stands_a_chance) {
      listed[count] = {v, static_cast<std::uint8_t>(from), static_cast<std::uint8_t>(to)};
      count += stands_a_chance;
    };
    table_.for_each_near_part(v, [&](int to, std::int32_t pull) {
      if constexpr (balances) {
        list_if(to, loads_->price(v, to) + potential_[to] < ceiling);
      } else {
        list_if(to, hold - static_cast<float>(pull) + width * potential_[to] < hopeless);
      }
    });
    // One that has little to lose may go anywhere, which evens out parts that do not touch.
    const int one = random_part();
    const int other = random_part();
    const int to = potential_[one] < potential_[other] ? one : other;
    list_if(to, (to != from) & (hold + width * potential_[to] < loose));
    for (int i = 0; count > max_moves_per_vertex && i < max_moves_per_vertex; ++i)
      std::swap(listed[i], listed[i + random_.below(count - i)]);
    move_count_ += std::min(count, max_moves_per_vertex);
  }

  /// Far quicker than Random, and good enough for this.
  int random_part() {
    quick_random_ = quick_random_ * 1664525 + 1013904223;
    return static_cast<int>((quick_random_ >> 16) * table_.part_count() >> 16);
  }

  Climb sweep() {
    // Local copies stay in registers, where the compiler would reload members after each store.
    const float* threshold = thresholds().data();
    const int* part = table_.parts().data();
    const std::int32_t* pulls = table_.pulls().data();
    const size_t parts = table_.part_count();
    float* potential = potential_.data();
    const float temperature = temperature_;
    const float penalty = penalty_;
    const float slack =
        balances && loads_->has_uplinks() ? presets::balancing::uplink_slack * temperature : 0;
    Climb climb;
    for (int round = 0; round < sweeps_per_step; ++round) {
      for (int p = 0; p < table_.part_count(); ++p) {
        const auto excess = static_cast<float>(table_.excess(p));
        price_[p] += price_rate * penalty * excess;
        potential[p] = price_[p] + 2 * penalty * excess;
      }
      std::uint64_t draw = random_.next();
      const std::uint64_t stride = draw >> 32 | 1;
      for (const Move move : std::span(moves_).first(move_count_)) {
        const Vertex v = move.vertex;
        const int from = part[v];
        const int to = from == move.to ? move.from : move.to;
        float loss = balances ? loads_->price(v, to) - loads_->price(v, from)
                              : static_cast<float>(pulls[v * parts + from] - pulls[v * parts + to]);
        const auto width = static_cast<float>(table_.width(v));
        const float toll = 2 * penalty * width;
        const float allowed = temperature * threshold[(draw += stride) & 4095] -
                              width * (potential[to] - potential[from] + toll);
        if constexpr (balances) {
          // The uplinks seldom gain much by a move that the parts lose by, and take long to ask.
          if (loss >= allowed + slack) continue;
          loss = loads_->node_loss(v, from, to);
          if (loss >= allowed + slack) continue;
          loss += loads_->uplink_loss(v, from, to);
        }
        if (loss >= allowed) [[likely]]
          continue;
        if constexpr (balances) loads_->move();
        table_.move(v, to);
        potential[from] -= toll;
        potential[to] += toll;
        climb.moves += loss > 0;
        climb.weight += std::max(loss, 0.0F);
        remember_if_best();
      }
    }
    return climb;
  }

  auto badness() const {
    if constexpr (balances) {
      return loads_->badness();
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
  std::optional<WindowLoads> loads_;
  Random random_;
  std::uint32_t quick_random_ = random_.next();
  bool is_coarse_;
  float squared_width_ = 1;  ///< Of the mean vertex.
  std::vector<float> price_;
  std::vector<float> potential_;
  std::vector<Vertex> movable_;
  std::vector<Move> moves_;
  size_t move_count_ = 0;
  float temperature_ = 0;
  float penalty_ = 0;
  Partition best_;
  using Badness = std::conditional_t<balances, double, Weight>;
  Badness least_badness_ = std::numeric_limits<Badness>::max();
};

}  // namespace

Partition anneal(const PartitionProblem& problem, const Partition& start, Schedule schedule,
                 std::uint64_t seed) {
  return problem.balances() ? Annealer<true>(problem, start, seed).run(schedule)
                            : Annealer<false>(problem, start, seed).run(schedule);
}

}  // namespace toporank
