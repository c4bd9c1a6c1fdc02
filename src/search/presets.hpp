#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "model/options.hpp"

/// Every tuning constant of the search: first those that `effort` sets, then the rest, step by
/// step. Work is counted in sweeps and visits, and never in seconds.
namespace toporank {

/// One run of annealing.
struct Schedule {
  int sweeps = 0;
  double heat = 0;  ///< About the share of the boundary that a first sweep moves uphill.

  void serialize(auto& archive) { archive(sweeps, heat); }
};

/// One multilevel run.
struct Work {
  int coarse_sweeps = 0;  ///< On each coarser level. With none there are no such levels.
  Schedule schedule{};
};

/// Runs a problem `tries` times from its best division, whole or in windows of `width` parts.
struct Round {
  static constexpr int whole = std::numeric_limits<int>::max();

  int width;
  int tries;
  Work work;
  int repeats = 1;
};

enum class After { first_starts, first_round, never };

/// What dividing one level of the machine may take. A long run over the whole graph finds the broad
/// shape. Many short and cooler runs over windows then gain more than a longer run would, because
/// each keeps its own luck.
struct Budget {
  int starts = 0;
  Work first{};
  std::vector<Round> rounds{};
  bool uses_strips = true;
  bool packs = true;
  /// When the search stops, if it has not bettered launch order or a grid's strips.
  After spares_structure = After::first_round;
};

struct Presets {
  Budget nodes;
  Budget nodes_for_time;  ///< Less, since the nodes will be annealed again by their loads.
  Budget inside_nodes;    ///< Far less, since a cut there costs little.

  /// A tiling ends the search if its tile's surface is at most this, over the least for its volume.
  double compact_surface;
  /// Boxes load all nodes alike, and annealed shapes do not, so for time they may be rougher.
  double compact_surface_for_time;
  bool trusts_large_tilings = true;

  int order_visits_per_node;
  int balance_rounds;       ///< Each may fall back on the one before, so several beat one long run.
  int idle_balance_rounds;  ///< It stops after so many without a gain, or half as many at first.
  Schedule balance;
  int max_balanced_nodes = 2048;  ///< In one round.
  /// How near to the mean node that may take the busiest. It is not begun if that would not do.
  double balance_reach = 1.02;
  /// With few nodes the cut says little of the busiest one, and luck does not average out. So the
  /// whole search for time is repeated until it has placed this many nodes in all.
  int nodes_in_all_tries;
  int relief_visits_per_edge;
  /// For an order that is slower on a layout that the search has not seen.
  int mending_rounds = 4;

  // Steps without a budget, which only the benchmark of the steps switches off.
  bool enumerates = true;
  bool tiles = true;
  bool orders_by_bisection = true;
  bool retries_from_launch = true;
};

namespace presets {

/// Below this a search takes a few milliseconds and luck matters most, so it has more tries.
inline constexpr int small_graph_edges = 1000;
inline constexpr int small_graph_tries = 4;

/// Above this, time matters more than the last few percent.
inline constexpr int large_graph_ranks = 1 << 16;

inline Budget for_time(int starts, Work first, std::vector<Round> rounds) {
  return {.starts = starts,
          .first = first,
          .rounds = std::move(rounds),
          .spares_structure = After::first_starts};
}

inline Presets fast(int ranks) {
  Presets fast{.nodes = {1, {180, {780, 0.09}}, {{24, 1, {30, {150, 0.045}}, 4}}},
               .nodes_for_time = for_time(1, {180, {480, 0.09}}, {{24, 1, {30, {150, 0.045}}, 2}}),
               .inside_nodes = {1, {18, {42, 0.12}}},
               .compact_surface = 1.05,
               .compact_surface_for_time = 1.08,
               .order_visits_per_node = 1000,
               .balance_rounds = 1,
               .idle_balance_rounds = 1,
               .balance = {300, 0.12},
               .nodes_in_all_tries = 0,
               .relief_visits_per_edge = 4};
  if (ranks <= large_graph_ranks) return fast;
  fast.nodes = {1, {36, {240, 0.09}}, {{24, 1, {0, {150, 0.045}}, 2}}};
  fast.nodes_for_time = for_time(1, {24, {120, 0.09}}, {});
  fast.balance_rounds = 3;
  fast.balance = {700, 0.25};
  fast.max_balanced_nodes = 384;
  fast.balance_reach = 1.15;
  return fast;
}

inline Presets standard(int ranks) {
  Presets standard{
      .nodes = {2, {260, {780, 0.09}}, {{24, 1, {30, {150, 0.045}}, 14}}},
      .nodes_for_time = for_time(2, {200, {600, 0.09}}, {{24, 1, {30, {150, 0.045}}, 4}}),
      .inside_nodes = {1, {60, {200, 0.12}}},
      .compact_surface = 1.02,
      .compact_surface_for_time = 1.06,
      .order_visits_per_node = 2000,
      .balance_rounds = 4,
      .idle_balance_rounds = 2,
      .balance = {700, 0.25},
      .nodes_in_all_tries = 24,
      .relief_visits_per_edge = 16};
  if (ranks <= large_graph_ranks) return standard;
  standard.nodes_for_time = for_time(1, {200, {600, 0.09}}, {{24, 1, {30, {150, 0.045}}, 2}});
  standard.balance_rounds = 2;
  standard.balance = {300, 0.12};
  return standard;
}

inline Presets high() {
  const Budget nodes{.starts = 12,
                     .first = {1000, {12000, 0.11}},
                     .rounds = {{Round::whole, 4, {1000, {24000, 0.11}}},
                                {24, 2, {300, {2000, 0.06}}, 20},
                                {8, 1, {100, {1000, 0.1}}, 40},
                                {4, 1, {50, {300, 0.1}}, 40}},
                     .spares_structure = After::never};
  return {.nodes = nodes,
          .nodes_for_time = nodes,
          .inside_nodes = {6, {200, {600, 0.12}}},
          .compact_surface = 1.001,
          .compact_surface_for_time = 1.001,
          .trusts_large_tilings = false,
          .order_visits_per_node = 96000,
          .balance_rounds = 12,
          .idle_balance_rounds = 12,
          .balance = {2000, 0.2},
          .nodes_in_all_tries = 64,
          .relief_visits_per_edge = 256};
}

/// Smaller graphs fit the processor's caches, and are not worth numbering breadth first.
inline constexpr int least_ranks_to_renumber = 1 << 16;

/// A group may be sent to this many of the groups that its vertices were launched in.
inline constexpr size_t max_homes_to_align = 4;

inline constexpr int most_ranks_to_enumerate = 8;

/// These decide only who does a task, and so no placement.
namespace sharing {
/// Each helping rank is sent its work by the root, so more would cost more than they save.
inline constexpr int max_ranks = 64;
/// Rough microseconds for each vertex and edge of a task: in any case, for a sweep, and for a
/// start.
inline constexpr double base_work = 0.05;
inline constexpr double sweep_work = 0.002;
inline constexpr double start_work = 0.3;
/// Less work than this is done sooner than it is handed over.
inline constexpr double min_work_per_worker = 500;
}  // namespace sharing

namespace tiling {
/// Tilings of equal cost differ in their busiest node, but comparing them means scoring each.
inline constexpr std::int64_t edges_for_ties = 1 << 20;
inline constexpr std::int64_t max_ties = 6;
inline constexpr int max_tries_for_time = 3;
/// Past this a search takes seconds, and would at best trim the corners of compact tiles.
inline constexpr std::int64_t large_grid_edges = 1 << 21;
inline constexpr double compact_surface_if_large = 1.15;
/// These bound the search on grids of very many dimensions.
inline constexpr size_t max_tiles_per_level = 2048;
inline constexpr size_t tilings_kept = 256;
}  // namespace tiling

namespace strips {
/// The walks that are tried look at about this many edges in all.
inline constexpr std::int64_t edge_visits = 1 << 24;
inline constexpr int min_walks = 4;
inline constexpr int max_walks = 64;
inline constexpr int tilings = 3;
inline constexpr int max_shifts = 8;
}  // namespace strips

namespace recognition {
inline constexpr int max_stride_chains = 256;
inline constexpr size_t max_weight_classes = 4;
/// The vertices whose steps are counted, and the arcs after which the fewest will do.
inline constexpr int min_samples = 12;
inline constexpr int max_samples = 64;
inline constexpr int enough_arcs = 512;
}  // namespace recognition

namespace bisection {
/// A tighter balance costs Scotch much of its quality, so sizes are made exact afterwards.
inline constexpr double scotch_tolerance = 0.08;
inline constexpr int max_passes = 6;
/// A pass gives up after an eighth of the vertices have moved in vain, within these bounds.
inline constexpr size_t min_patience = 8;
inline constexpr size_t max_patience = 200;
/// Up to here single moves find as good a cut as Scotch, and far sooner.
inline constexpr int largest_without_scotch = 12;
}  // namespace bisection

namespace coarsening {
/// An edge binds its ends only if it has this share of the strongest tie of the vertex that joins,
/// and of the vertex that is joined. So light vertices do not pad out clusters of heavy ones.
inline constexpr float share_of_own_tie = 0.75F;
inline constexpr float share_of_their_tie = 0.38F;
/// A level that keeps more of the vertices than this is not worth its time.
inline constexpr double least_shrinking = 0.95;
inline constexpr double heat = 0.11;
/// As a share of a part. Wide clusters suit weights that span orders of magnitude, and none suit a
/// lattice, so successive tries differ in that.
inline constexpr std::array widest_clusters{1.0, 0.0, 0.25};
/// With parts of several sizes it matters which region gets which size, and annealing seldom
/// changes that. So each start is split into this many shorter ones, and only the best is annealed
/// at length.
inline constexpr int starts_for_uneven_parts = 4;
}  // namespace coarsening

namespace packing {
/// Clusters are tight if less than this share of all weight lies between them.
inline constexpr double share_between_tight_clusters = 0.08;
inline constexpr int steps = 12;
inline constexpr int tries_per_vertex = 16;
inline constexpr float first_heat = 0.05F;
inline constexpr float last_heat = 0.003F;
}  // namespace packing

namespace annealing {
inline constexpr int sweeps_per_step = 6;
inline constexpr int max_moves_per_vertex = 8;
/// How fast a part's price follows its excess.
inline constexpr float price_rate = 0.6F;
/// A move that loses more than this many temperatures is not tried until the next step.
inline constexpr float hopeless_loss = 8;
/// A move costs its vertex's degree, so denser graphs get fewer sweeps for the same work.
inline constexpr double usual_degree = 32;

/// How a run cools. Its share of uphill moves and its parts' squared excess both fall
/// geometrically.
struct Cooling {
  double first_temperature;  ///< Over the weight of a typical cut edge, at a heat of 0.1.
  double last_heat;
  double first_excess;  ///< Over the mean squared width.
  double last_excess;
};
inline constexpr Cooling of_ranks{0.46, 0.0003, 1.8, 0.05};
inline constexpr Cooling of_clusters{0.23, 0.0013, 1.3, 0.08};
inline constexpr Cooling of_loads{0.6, 0.003, 10, 0.05};

/// How hard a step corrects the temperature: about all of its error within this many steps of a
/// run, and never more than the most. The penalty is corrected harder, and has a floor.
inline constexpr double response_steps = 30;
inline constexpr double min_response = 0.01;
inline constexpr double max_response = 0.4;
inline constexpr double penalty_response = 1.8;
inline constexpr float least_penalty = 0.3F;

/// What each step of a chain costs that restores the sizes, so that short chains are preferred.
inline constexpr double chain_toll = 0.01;

/// For forcing a pinned vertex into its part.
inline constexpr Schedule around_pin{1000, 0.08};
}  // namespace annealing

namespace windows {
inline constexpr int always_affordable_parts = 16;
inline constexpr int max_table_cells = 1 << 22;
inline constexpr int parts_per_district = 24;
inline constexpr int max_districts = 16;
/// The windows that follow will redraw the borders of districts, so those get less work.
inline constexpr double district_work = 0.15;
inline constexpr double widest_district_cluster = 0.125;
}  // namespace windows

namespace strain {
/// The weight of all layouts' times together, beside that of the busiest node.
inline constexpr double uplink_share = 1.5;
/// A layout that is slower than at launch is pressed harder by this factor at each step, up to the
/// most. It counts as slower from a little below that, to leave a margin.
inline constexpr double pressure_step = 1.1;
inline constexpr double max_pressure = 3;
inline constexpr double margin = 0.98;
/// What being slower adds to the logarithm of the time: at once, and in proportion.
inline constexpr double slower_penalty = 0.2;
inline constexpr double slower_slope = 10;
}  // namespace strain

namespace ordering {
inline constexpr int epochs = 24;
inline constexpr double first_heat = 0.15;
inline constexpr double last_heat = 0.015;
/// More nodes than this share the visits of so many.
inline constexpr int max_funded_nodes = 1024;
/// A known layout has few sets of links, so it gets more visits for the same work.
inline constexpr int visits_for_known_layout = 4;
/// A round of mending watches so many more of the layouts on which an order is slower.
inline constexpr size_t leaves_to_watch = 3;
inline constexpr int visits_per_exchange = 8;
/// For less than this share of the time, ranks are better left where they are.
inline constexpr double least_gain = 0.003;
}  // namespace ordering

namespace balancing {
/// A round has gained if it takes this share of the time.
inline constexpr double least_progress = 0.002;
inline constexpr int max_tries = 3;
inline constexpr int nodes_around_outlier = 16;
/// A move is judged first by a bound, so it is hopeless sooner than one that only cuts.
inline constexpr float hopeless_share = 0.6F;
/// The uplinks are asked about a move that the nodes refuse by less than this many temperatures.
inline constexpr float uplink_slack = 0.5F;
/// The weight of the cut. Nodes that are far from the busiest would melt without it.
inline constexpr float cut_share = 0.1F;
/// A round watches the tightest layouts, of those whose uplinks take this share of a node's time.
inline constexpr size_t max_layouts = 7;
inline constexpr double nearly_limiting = 0.85;
}  // namespace balancing

namespace relief {
inline constexpr int epochs = 32;
inline constexpr int max_idle_epochs = 3;
/// A link counts as busy from this share of the busiest.
inline constexpr double busy_share = 0.96;
/// The strain that a swap must take away, where the busiest link has one.
inline constexpr double least_relief = 1e-3;
/// The visits follow the number of edges, within these bounds.
inline constexpr std::int64_t min_edges = 2000;
inline constexpr std::int64_t max_edges = 1 << 18;
}  // namespace relief

/// Whether a run's order will serve the next run.
namespace repeating {
/// On every run a placement must gain this share of what it promised. Chance seldom does that.
inline constexpr double promise_kept = 0.5;
/// Sketches nearer than this are of traffic that would be placed alike,
inline constexpr double sketch_tolerance = 0.1;
/// and nearer than this of traffic that has the same partners, if not the same weights.
inline constexpr double repeat_tolerance = 0.25;
/// The share by which an order may raise the bytes between nodes, unless the busiest link gains the
/// second share.
inline constexpr double max_extra_bytes = 0.01;
inline constexpr double least_relief = 0.05;
}  // namespace repeating

namespace chance {
/// A sum of random exchanges is uneven, and an order that is fitted to it saves up to this much.
inline constexpr double max_gain_by_chance = 1.0 / 3;
/// A rank of a decomposed domain sends most of its bytes through at most six faces.
inline constexpr double max_steady_partners = 6.5;
/// Of the bytes that leave the nodes in launch order.
inline constexpr double max_regular_loss = 0.02;
/// Of the irregular traffic. A decomposed domain has next to none.
inline constexpr double max_random_share = 0.1;
/// A rank's main partners are its heaviest, down to this fraction of the first.
inline constexpr size_t max_main_partners = 12;
inline constexpr std::int64_t max_weight_ratio = 32;
}  // namespace chance

}  // namespace presets

inline Presets presets_for(Effort effort, int ranks) {
  if (effort == Effort::high) return presets::high();
  return effort == Effort::fast ? presets::fast(ranks) : presets::standard(ranks);
}

}  // namespace toporank
