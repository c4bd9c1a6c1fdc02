#include "model/options.hpp"

#include <algorithm>
#include <limits>

#include "model/error.hpp"
#include "model/limits.hpp"
#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

const std::vector<std::string>& mapper_names() {
  static const std::vector<std::string> names{"auto", "scotch", "grid", "anneal", "exhaustive"};
  return names;
}

/// `values` are in the order of the enumeration.
template <class T>
OptionSpec choice(const char* name, T Options::*member, const std::vector<std::string>& values,
                  const char* initial, const char* help) {
  return {name,
          initial,
          join(values, ", "),
          help,
          [=](Options& options, std::string_view text) {
            const auto found = std::find(values.begin(), values.end(), lower(text));
            if (found != values.end()) options.*member = static_cast<T>(found - values.begin());
            return found != values.end();
          },
          [=](const Options& options) { return static_cast<std::uint64_t>(options.*member); }};
}

template <class T>
OptionSpec number(const char* name, T Options::*member, T most, const char* initial,
                  const char* help) {
  return {name,
          initial,
          fmt::format("0 to {}", most),
          help,
          [=](Options& options, std::string_view text) {
            const auto value = parse_number<T>(text);
            const bool valid = value && *value >= T{0} && *value <= most;
            if (valid) options.*member = *value;
            return valid;
          },
          [=](const Options& options) { return std::hash<T>{}(options.*member); }};
}

/// `member` leads from Options to a string, in one step or several.
template <class... Members>
OptionSpec text(const char* name, const char* initial, const char* accepts, const char* help,
                Members... member) {
  return {name,
          initial,
          accepts,
          help,
          [=](Options& options, std::string_view value) {
            (options.*....*member) = value;
            return true;
          },
          [=](const Options& options) { return digest((options.*....*member)); }};
}

OptionSpec allowances() {
  return {"allow",
          "",
          "any of gpus, rank_variable, environment",
          "Lifts reasons to leave a job alone, as a list with commas: its ranks each see several "
          "GPUs, it reads the launcher's rank variable before MPI_Init, or its ranks' environments "
          "differ.",
          [](Options& options, std::string_view text) {
            const std::string list = lower(text);
            const auto items = words(list, ", ");
            const auto has = [&](std::string_view item) {
              return std::find(items.begin(), items.end(), item) != items.end();
            };
            options.allow = {has("gpus"), has("rank_variable"), has("environment")};
            return std::all_of(items.begin(), items.end(), [](std::string_view item) {
              return item == "gpus" || item == "rank_variable" || item == "environment";
            });
          },
          [](const Options& options) {
            const Allowances& allow = options.allow;
            return mix(mix(allow.gpus, allow.rank_variable), allow.environment);
          }};
}

OptionSpec min_gain() {
  constexpr double to_reorder = 0.02;
  constexpr double to_place = 0.05;
  return {"min_gain",
          "auto",
          "auto, or 0 to 1",
          fmt::format("The share of the objective that must be saved before ranks move. With auto "
                      "it is {} for placing a job, and otherwise {}.",
                      to_place, to_reorder),
          [=](Options& options, std::string_view text) {
            const auto given = parse_number<double>(text);
            const bool valid = given ? *given >= 0 && *given <= 1 : lower(text) == "auto";
            if (!valid) return false;
            options.min_gain = given.value_or(to_reorder);
            options.min_gain_to_place = given.value_or(to_place);
            return true;
          },
          [](const Options& options) {
            const std::hash<double> hash;
            return mix(hash(options.min_gain), hash(options.min_gain_to_place));
          }};
}

OptionSpec distances() {
  return {"distances",
          "switch=200,node=100,socket=10,numa=4,gpu_package=4,gpu=3,l3=2,core=1",
          "LEVEL=N,...",
          "The cost of a unit of traffic between two switches, nodes, sockets, and so on.",
          [](Options& options, std::string_view text) {
            options.distances = Distances::parse(text);
            return true;
          },
          [](const Options& options) {
            std::uint64_t hash = 0;
            for (const int distance : options.distances.of_kind) hash = mix(hash, distance);
            return hash;
          }};
}

OptionSpec may_differ_between_ranks(OptionSpec spec) {
  spec.fingerprint = [](const Options&) { return 0; };
  return spec;
}

OptionSpec same_placement_for_any(OptionSpec spec) {
  spec.shapes_placement = false;
  return spec;
}

/// Only rank 0 reads the traffic.
OptionSpec workload(const char* name, std::string WorkloadFlags::*member, const char* initial,
                    const char* accepts, const char* help) {
  return may_differ_between_ranks(text(name, initial, accepts, help, &Options::workload, member));
}

using Spelling = std::string (OptionSpec::*)() const;

const OptionSpec* find_option(std::string_view name, Spelling spelling) {
  for (const OptionSpec& spec : option_table()) {
    if (name == (spec.*spelling)()) return &spec;
  }
  return nullptr;
}

std::string unknown_option(std::string_view name, Spelling spelling) {
  std::vector<std::string> names;
  for (const OptionSpec& spec : option_table()) names.push_back((spec.*spelling)());
  return fmt::format("{} is not an option; the choices are {}", excerpt(name), join(names, ", "));
}

}  // namespace

const std::vector<OptionSpec>& option_table() {
  static const std::vector<OptionSpec> table{
      same_placement_for_any(choice(
          "mode", &Options::mode, {"reorder", "place", "off", "advise", "record", "scramble"},
          "reorder",
          "What to do. The default, reorder, watches a job and reorders declared programs; place "
          "also renumbers MPI_COMM_WORLD; off does nothing; advise reports the gain and moves no "
          "rank; record writes a recording; scramble deals roles at random, to test a program.")),
      choice("constructors", &Options::constructors, {"dist_graph", "all"}, "dist_graph",
             "With all, MPI_Cart_create and MPI_Graph_create reorder too."),
      choice("objective", &Options::objective, {"time", "cost"}, "time",
             "What to lower: the predicted time of an exchange, or the sum of weight x distance."),
      choice("effort", &Options::effort, {"default", "fast", "high"}, "default",
             "How much work to spend on the search."),
      choice("mapper", &Options::mapper, mapper_names(), "auto",
             "The mapping algorithm; auto chooses among them all."),
      min_gain(),
      choice(
          "guard", &Options::guard, {"off", "on"}, "on",
          "Setting it to off declares that the program chooses its data by its new rank, so that "
          "reorder=1 is honoured. With on, that must be declared in another way."),
      number("seed", &Options::seed, std::numeric_limits<std::uint64_t>::max(), "1",
             "Seeds the search and the scramble."),
      distances(),
      number("cards", &Options::cards, 64, "0",
             "The network cards of a node, each used by the ranks nearest to it. With 0, the "
             "advisor counts those of --node, and otherwise there is one."),
      number("taper", &Options::taper, 1024.0, "0",
             "How many times more a switch's nodes can send than its uplinks can carry; 0 if that "
             "is unknown."),
      may_differ_between_ranks(
          number("verbose", &Options::verbose, 2, "1",
                 "0 is silent, 1 says what was done, 2 also explains every decision.")),
      number(
          "max_edges", &Options::max_edges, limits::edges, "67108864",
          "A constructor leaves a graph with more edges than this alone. A learnt run is sampled "
          "down to about this many."),
      text("switches", "", "FILE, FILE#NAME or xname[:CABINETS]",
           "The switch layout: a Slurm topology file, one topology of a topology.yaml, or Cray "
           "host names.",
           &Options::switches),
      same_placement_for_any(text("output", "toporank-recording", "FOLDER",
                                  "Where a recording is written.", &Options::output)),
      may_differ_between_ranks(text("profile", ".toporank", "FOLDER or none",
                                    "Where runs keep what they learn.", &Options::profile)),
      allowances(),
      workload("graph", &WorkloadFlags::graph, "", "FILE, FOLDER or JOB",
               "Place the job for the traffic of this graph file, recording or other learnt job, "
               "in place of "
               "its own."),
      workload("graph_format", &WorkloadFlags::graph_format, "", "NAME",
               "The format of that file, if its extension does not tell."),
      workload(
          "columns", &WorkloadFlags::columns, "", "SOURCE,DESTINATION[,WEIGHT]",
          "The columns of that file, by heading or by number from 1, if it is a list of edges."),
      workload("grid", &WorkloadFlags::grid, "", "SHAPE",
               "Place the job for a process grid such as 16x16x16, in place of what was learnt."),
      workload("periods", &WorkloadFlags::periods, "", "LIST",
               "Which axes of that grid wrap round, such as 1,1,0; or 1 for all."),
      workload("stencil", &WorkloadFlags::stencil, "star", "star[:R], box[:R], lines or offsets",
               "Which ranks of that grid exchange data."),
      workload("weights", &WorkloadFlags::weights, "", "LIST",
               "The traffic along each axis of that grid, such as 4,1,1."),
  };
  return table;
}

std::string OptionSpec::info_key() const { return "toporank_" + name; }
std::string OptionSpec::variable() const { return upper(info_key()); }

std::string OptionSpec::flag() const {
  std::string text = "--" + name;
  std::replace(text.begin(), text.end(), '_', '-');
  return text;
}

void OptionSpec::set(Options& options, std::string_view value, std::string_view spelling) const {
  try {
    if (!parse(options, trim(value))) {
      fail(Fault::usage, "{} is not valid; the choices are {}", excerpt(value), accepts);
    }
  } catch (const Error& error) {
    fail(error.fault(), "{}: {}", spelling, error.what());
  }
}

const OptionSpec& option_named(std::string_view name) {
  for (const OptionSpec& spec : option_table()) {
    if (spec.name == name) return spec;
  }
  fail(Fault::internal, "there is no option {}", name);
}

Options default_options() {
  // Every constructor call needs them, also while the program exits.
  static const Options* const defaults = [] {
    Options options;
    for (const OptionSpec& spec : option_table()) spec.set(options, spec.default_value, spec.name);
    return new Options(std::move(options));
  }();
  return *defaults;
}

std::string_view name_of(MapperName mapper) { return mapper_names()[static_cast<int>(mapper)]; }

bool apply_info(Options& options, const std::map<std::string, std::string>& info) {
  bool declares = false;
  for (const auto& [key, value] : info) {
    if (!lower(key).starts_with("toporank_")) continue;
    const OptionSpec* spec = find_option(key, &OptionSpec::info_key);
    if (!spec) throw Error(Fault::usage, unknown_option(key, &OptionSpec::info_key));
    spec->set(options, value, key);
    declares |=
        spec->name == "guard" ? !options.guard : spec->name != "verbose" && spec->name != "output";
  }
  return declares;
}

std::string apply_environment(Options& options, const char* const* environment,
                              const std::function<bool(const OptionSpec&)>& overridden) {
  std::string warning;
  for (; environment && *environment; ++environment) {
    const std::string_view entry = *environment;
    const size_t equals = entry.find('=');
    if (!entry.starts_with("TOPORANK_") || equals >= entry.size() - 1) continue;
    const std::string_view name = entry.substr(0, equals);
    if (const OptionSpec* spec = find_option(name, &OptionSpec::variable)) {
      if (!overridden(*spec)) spec->set(options, entry.substr(equals + 1), name);
    } else if (name != "TOPORANK_HOME" && name != "TOPORANK_ROOT" && name != "TOPORANK_DIR" &&
               !name.starts_with("TOPORANK_INTERNAL_")) {
      warning = fmt::format("{} is not an option, and is ignored; 'toporank options' lists them",
                            excerpt(name));
    }
  }
  return warning;
}

}  // namespace toporank
