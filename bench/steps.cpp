// Plans one problem with each step of the search switched off in turn. steps.py runs it.
// usage: steps GRAPH NEXT_GRAPH SHAPE NODES_PER_SWITCH [OPTION VALUE]...
#include <cmath>

#include "formats/graph_file.hpp"
#include "model/error.hpp"
#include "plan/plan.hpp"
#include "runs/chance.hpp"

namespace {

using namespace toporank;

/// Luck changes one plan by a few percent, so each figure is a mean over seeds.
constexpr int seeds = 4;

struct Step {
  const char* name;
  void (*switch_off)(Presets&);
};

template <void (*change)(Budget&)>
void in_each_budget(Presets& presets) {
  for (Budget* budget : {&presets.nodes, &presets.nodes_for_time, &presets.inside_nodes})
    change(*budget);
}

void without_strips(Budget& budget) { budget.uses_strips = false; }
void without_starts(Budget& budget) { budget.starts = 0; }
void without_packing(Budget& budget) { budget.packs = false; }
void without_windows(Budget& budget) { budget.rounds.clear(); }
void without_anything(Budget& budget) { budget = {.uses_strips = false}; }
void without_annealing(Budget& budget) {
  budget = {.starts = budget.starts, .uses_strips = budget.uses_strips};
}
void without_coarsening(Budget& budget) {
  budget.first.coarse_sweeps = 0;
  for (Round& round : budget.rounds) round.work.coarse_sweeps = 0;
}

const std::vector<Step> steps{
    {"nothing", [](Presets&) {}},
    {"the exhaustive mapper", [](Presets& p) { p.enumerates = false; }},
    {"the tiling mapper", [](Presets& p) { p.tiles = false; }},
    {"the multisection mapper", in_each_budget<without_anything>},
    {"strips", in_each_budget<without_strips>},
    {"starts by Scotch", in_each_budget<without_starts>},
    {"coarsening", in_each_budget<without_coarsening>},
    {"packing", in_each_budget<without_packing>},
    {"annealing", in_each_budget<without_annealing>},
    {"windows", in_each_budget<without_windows>},
    {"order_nodes: bisection", [](Presets& p) { p.orders_by_bisection = false; }},
    {"order_nodes: exchanges", [](Presets& p) { p.order_visits_per_node = 0; }},
    {"balance_nodes", [](Presets& p) { p.balance_rounds = 0; }},
    {"more tries on few nodes", [](Presets& p) { p.nodes_in_all_tries = 0; }},
    {"a try from launch order", [](Presets& p) { p.retries_from_launch = false; }},
    {"mending for other switches", [](Presets& p) { p.mending_rounds = 0; }},
    {"relieve_links", [](Presets& p) { p.relief_visits_per_edge = 0; }},
};

Machine machine_of(std::string_view shape, int nodes_per_switch, std::vector<Slot>& slots) {
  const ShapeTerm term = parse_shape(shape).front();
  std::vector<Location> locations;
  SwitchPaths switches;
  for (int node = 0; node < term.nodes; ++node) {
    for (int slot = 0; slot < term.sockets * term.ranks_per_socket; ++slot)
      locations.push_back({node, slot / term.ranks_per_socket});
    if (nodes_per_switch > 0) switches.push_back({node / nodes_per_switch});
  }
  return Machine::over(locations, switches, slots);
}

Traffic read(const char* path) { return Traffic(read_graph(path, "").graph); }

/// Prints how many times better than launch order the plans are on the next run, and their CPU
/// time.
void measure(const char* name, const Problem& problem, const Traffic& next_run, Options options,
             const Presets& presets, bool doubts) {
  double logarithms = 0;
  double cpu_seconds = 0;
  for (int seed = 0; seed < seeds; ++seed, ++options.seed) {
    ThreadWorkers alone;
    const Plan result = plan(problem, options, alone, presets);
    cpu_seconds += result.cpu_seconds;
    if (doubts &&
        !doubt_about(result.best_gain, problem.traffic, nodes_of(problem.launch, problem.machine),
                     nodes_of(result.placement, problem.machine))
             .empty())
      continue;
    const Plan next =
        evaluate({next_run, problem.machine, problem.launch}, options, result.placement);
    logarithms +=
        std::log(options.objective == Goal::time ? next.after.speedup : 1 / (1 - next.best_gain));
  }
  fmt::print("{}\t{}\t{}\n", name, std::exp(logarithms / seeds), cpu_seconds / seeds);
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 5 || count % 2 == 0) fail(Fault::usage, "see steps.py");
  Options options = default_options();
  for (int i = 5; i < count; i += 2)
    option_named(arguments[i]).set(options, arguments[i + 1], arguments[i]);
  std::vector<Slot> slots;
  const Machine machine = machine_of(arguments[3], std::stoi(arguments[4]), slots);
  const Placement launch(slots);
  const Traffic traffic = read(arguments[1]);
  const Traffic next_run = read(arguments[2]);
  const Problem problem{traffic, machine, launch};
  const Presets all = presets_for(options.effort, launch.size());
  if (std::string_view(arguments[1]) != arguments[2]) {
    measure("nothing", problem, next_run, options, all, true);
    measure("the test for chance", problem, next_run, options, all, false);
    return 0;
  }
  for (const Step& step : steps) {
    Presets presets = all;
    step.switch_off(presets);
    measure(step.name, problem, next_run, options, presets, false);
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
