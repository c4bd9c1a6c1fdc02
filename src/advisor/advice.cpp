#include "advisor/advice.hpp"

#include <algorithm>
#include <numeric>

#include "formats/hydra.hpp"

namespace toporank {
namespace {

/// The seats that any of the lists has, in ascending order.
SeatList union_of(const Allocation& allocation, std::initializer_list<const SeatList*> lists) {
  std::vector<char> used(allocation.seat_count());
  for (const SeatList* list : lists) {
    for (const int seat : *list) used[seat] = 1;
  }
  SeatList seats;
  seats.reserve((*lists.begin())->size());
  for (int seat = 0; seat < allocation.seat_count(); ++seat) {
    if (used[seat]) seats.push_back(seat);
  }
  return seats;
}

class Advisor {
 public:
  Advisor(const Traffic& traffic, const Allocation& allocation, const Options& options,
          Workers& workers)
      : traffic_(traffic), allocation_(allocation), options_(options), workers_(workers) {}

  Advice in_the_same_slots() {
    return plan_on(union_of(allocation_, {&allocation_.baseline()}), allocation_.baseline(), false);
  }

  /// Also tries the slots that the baseline leaves empty, up to about twice the ranks.
  Advice anywhere() {
    Advice best = in_the_same_slots();
    const int ranks = traffic_.vertex_count();
    if (allocation_.seat_count() == ranks) return best;
    const int last_node = allocation_.node_of(std::min(2 * ranks, allocation_.seat_count()) - 1);
    SeatList spare(std::min(allocation_.first_seat(last_node + 1), 4 * ranks));
    std::iota(spare.begin(), spare.end(), 0);
    Advice roomy = plan_on(union_of(allocation_, {&spare, &allocation_.baseline()}),
                           allocation_.baseline(), false);
    return std::move(roomy.comparison.after.cost < best.comparison.after.cost ? roomy : best);
  }

  /// The best way for the nodes to take turns, and then the best order inside each.
  Advice block_cyclic() {
    const SeatList seats = union_of(allocation_, {&allocation_.baseline()});
    const Seating seating(allocation_, seats);
    std::vector<SeatList> seats_on(allocation_.node_count());
    for (const int seat : seats) seats_on[allocation_.node_of(seat)].push_back(seat);
    std::erase(seats_on, SeatList{});
    int common = 0;
    for (const SeatList& node : seats_on) common = std::gcd(common, static_cast<int>(node.size()));

    std::vector<SeatList> candidates;
    if (fits_machine_file(allocation_.nodes_of(allocation_.baseline())))
      candidates.push_back(allocation_.baseline());
    for (const int rounds : divisors(common)) candidates.push_back(dealt(seats_on, rounds));
    if (!allocation_.switches().empty()) {
      std::stable_sort(seats_on.begin(), seats_on.end(), [&](const SeatList& a, const SeatList& b) {
        return allocation_.switches()[allocation_.node_of(a[0])] <
               allocation_.switches()[allocation_.node_of(b[0])];
      });
      for (const int rounds : divisors(common)) candidates.push_back(dealt(seats_on, rounds));
    }
    std::vector<Cost> costs;
    for (const SeatList& candidate : candidates) {
      const Score scored =
          score(traffic_, seating.machine(), options_.distances, seating.placement(candidate));
      const auto distance = options_.distances.by_level(seating.machine());
      Cost between_nodes = 0;
      for (int level = 0; level <= seating.machine().node_depth(); ++level) {
        between_nodes += Cost{scored.traffic[level]} * distance[level];
      }
      costs.push_back(between_nodes);
    }
    const SeatList& start =
        candidates[std::min_element(costs.begin(), costs.end()) - costs.begin()];
    Advice advice = plan_on(seats, start, true);
    Comparison& comparison = advice.comparison;
    const double gain = saving(comparison.before.cost, comparison.after.cost);
    if (start == allocation_.baseline()) return advice;
    if (gain > 0 && gain >= options_.min_gain) {
      advice.plan.verdict = Verdict::moved;
      advice.plan.best_gain = gain;
    } else if (candidates.front() == allocation_.baseline()) {
      return plan_on(seats, allocation_.baseline(), true);
    } else if (gain < 0) {
      fail(Fault::usage,
           "a Hydra machine file can express nothing as good as the {} order: keep launching as "
           "you do, or choose another --format",
           allocation_.baseline_name());
    }
    return advice;
  }

 private:
  Advice plan_on(SeatList seats, const SeatList& start, bool keep_nodes) {
    const int ranks = traffic_.vertex_count();
    Seating seating(allocation_, std::move(seats));
    std::optional<Traffic> padded;
    if (seating.machine().slot_count() > ranks) {
      Graph graph = traffic_.graph();
      graph.pad(seating.machine().slot_count());
      padded.emplace(std::move(graph));
    }
    const Placement launch = seating.placement(start);
    Plan result = plan({padded ? *padded : traffic_, seating.machine(), launch, false, keep_nodes},
                       options_, workers_);
    result.cpu_seconds = cpu_seconds_ += result.cpu_seconds;
    result.path_seconds = path_seconds_ += result.path_seconds;
    SeatList chosen = seating.seats(result.placement, ranks);
    const SeatList& baseline = allocation_.baseline();
    Score before = start == baseline ? result.before
                                     : score(traffic_, seating.machine(), options_.distances,
                                             seating.placement(baseline));
    return {{std::move(seating), baseline, std::move(chosen), std::move(before), result.after},
            std::move(result),
            ""};
  }

  static SeatList dealt(const std::vector<SeatList>& seats_on, int rounds) {
    SeatList seats;
    for (int round = 0; round < rounds; ++round) {
      for (const SeatList& node : seats_on) {
        const auto run = std::ssize(node) / rounds;
        seats.insert(seats.end(), node.begin() + round * run, node.begin() + (round + 1) * run);
      }
    }
    return seats;
  }

  const Traffic& traffic_;
  const Allocation& allocation_;
  const Options& options_;
  Workers& workers_;
  double cpu_seconds_ = 0;
  double path_seconds_ = 0;
};

}  // namespace

Comparison Comparison::of(const Traffic& traffic, const Allocation& allocation, SeatList seats,
                          const Distances& distances) {
  Seating seating(allocation, union_of(allocation, {&seats, &allocation.baseline()}));
  Score before =
      score(traffic, seating.machine(), distances, seating.placement(allocation.baseline()));
  Score after = score(traffic, seating.machine(), distances, seating.placement(seats));
  return {std::move(seating), allocation.baseline(), std::move(seats), std::move(before),
          std::move(after)};
}

int Comparison::moved() const {
  int count = 0;
  for (size_t rank = 0; rank < seats.size(); ++rank) count += seats[rank] != baseline[rank];
  return count;
}

Advice advise(const Traffic& traffic, const Allocation& allocation, const Launcher* launcher,
              const Options& options, Workers& workers) {
  Advisor advisor(traffic, allocation, options, workers);
  const Reach reach = launcher ? launcher->reach : Reach::anywhere;
  Advice best = reach == Reach::same_slots ? advisor.in_the_same_slots() : advisor.anywhere();
  if (reach == Reach::anywhere || reach == Reach::same_slots) return best;

  const std::vector<int> nodes = allocation.nodes_of(best.comparison.seats);
  if (fits_machine_file(nodes)) return best;
  std::string why = rankmap_obstacle(nodes);
  if (why.empty() && reach == Reach::rankmap) return best;
  if (why.empty()) why = "with MPICH 4.1 or later, --format hydra-rankmap can";
  Advice limited = advisor.block_cyclic();
  const Comparison& free = best.comparison;
  if (limited.comparison.after.cost > free.after.cost) {
    limited.lost = fmt::format(
        "A machine file cannot express the best placement, which would save {:.1f}% of the cost "
        "and {:.1f}% of the off-node traffic; {}.",
        100 * saving(free.before.cost, free.after.cost),
        100 * saving(free.before.off_node, free.after.off_node), why);
  }
  return limited;
}

}  // namespace toporank
