#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/distances.hpp"

namespace toporank {

enum class Mode { reorder, place, off, advise, record, scramble };
enum class Constructors { dist_graph, all };
enum class Goal { time, cost };
enum class Effort { standard, fast, high };
enum class MapperName { automatic, scotch, grid, anneal, exhaustive };

/// Traffic that the user describes: a file, a recording or a grid.
struct WorkloadFlags {
  std::string graph;
  std::string graph_format;
  std::string columns;
  std::string grid;
  std::string periods;
  std::string stencil = "star";
  std::string weights;
  int ranks = 0;

  bool given() const { return !graph.empty() || !grid.empty(); }
};

/// What would keep a job from being placed, but the user has vouched for.
struct Allowances {
  bool gpus = false;
  bool rank_variable = false;
  bool environment = false;
};

/// The values in force. Their defaults are in the table: start from default_options().
struct Options {
  Mode mode{};
  Constructors constructors{};
  Goal objective{};
  Effort effort{};
  MapperName mapper{};
  double min_gain{};
  double min_gain_to_place{};  ///< Takes the place of `min_gain` for the order of MPI_COMM_WORLD.
  bool guard{};
  std::uint64_t seed{};
  Distances distances;
  int cards{};
  double taper{};
  int verbose{};
  std::int64_t max_edges{};
  std::string switches;
  std::string output;
  std::string profile;
  Allowances allow;
  WorkloadFlags workload;

  bool has_profile() const { return profile != "none" && !profile.empty(); }

  Options for_placing() const {
    Options options = *this;
    options.min_gain = min_gain_to_place;
    return options;
  }

  /// Whether the user has asked for MPI_COMM_WORLD to be renumbered.
  bool asks_to_place() const {
    return mode == Mode::place || (mode == Mode::reorder && workload.given());
  }
};

/// The one declaration of an option. Its info key, variable, flag and manual entry come from here.
struct OptionSpec {
  std::string name;
  std::string default_value;
  std::string accepts;
  std::string help;
  /// Returns false, or throws with a better reason, if the value is not one that it accepts.
  std::function<bool(Options&, std::string_view)> parse;
  /// Equal on two ranks exactly if they can work together.
  std::function<std::uint64_t(const Options&)> fingerprint;
  bool shapes_placement = true;  ///< Whether a cached placement depends on it.

  std::string info_key() const;
  std::string variable() const;
  std::string flag() const;

  /// Throws on a bad value, naming `spelling` and the valid choices.
  void set(Options& options, std::string_view value, std::string_view spelling) const;
};

const std::vector<OptionSpec>& option_table();
const OptionSpec& option_named(std::string_view name);
Options default_options();
std::string_view name_of(MapperName mapper);

/// Applies the keys that start with "toporank_". Returns whether they declare that the program
/// follows its new rank, as all do but `verbose`, `output` and `guard=on`.
bool apply_info(Options& options, const std::map<std::string, std::string>& info);

/// Applies the TOPORANK_ variables among NAME=VALUE entries, except for options in `overridden`.
/// Unknown names may be a location's own, so they only yield the returned warning.
std::string apply_environment(Options& options, const char* const* environment,
                              const std::function<bool(const OptionSpec&)>& overridden);

}  // namespace toporank
