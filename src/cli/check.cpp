// `toporank check`: did a recorded run land where the advice said, and what did that save?
#include <nlohmann/json.hpp>

#include <filesystem>
#include <map>
#include <set>

#include "advice/diagnosis.hpp"
#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "formats/layout_file.hpp"
#include "hardware/host_list.hpp"
#include "model/run_traffic.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr size_t max_listed = 10;

/// A recorded share that is further than this from the advised one means that the traffic differs.
constexpr double same_saving = 0.05;

Cost off_node_in(const Workload& run, const RankLayout& layout) {
  const std::vector<int> nodes = nodes_of(layout);
  if (run.run) return static_cast<Cost>(off_node_bytes(*run.run, nodes));
  Cost total = 0;
  run.traffic.for_each_edge(
      [&](Vertex u, Vertex v, Weight weight) { total += nodes[u] != nodes[v] ? weight : 0; });
  return total;
}

bool goes_by(const NodeIdentity& node, std::string_view name) {
  return node.launcher_host == name || short_name(node.host) == short_name(name);
}

/// The recorded node that stands for each advised one, or -1. Names decide. Where none is shared,
/// as on another allocation, a node is the one that has most of its ranks.
std::vector<int> match_nodes(const RankLayout& advised, const RankLayout& landed) {
  std::map<std::pair<int, int>, int> shared;
  for (size_t rank = 0; rank < advised.bindings.size(); ++rank) {
    ++shared[{advised.bindings[rank].location.node, landed.bindings[rank].location.node}];
  }
  std::set<std::string_view> landed_names;
  for (const NodeIdentity& node : landed.nodes)
    landed_names.insert({short_name(node.host), short_name(node.launcher_host)});
  const bool by_name = std::all_of(shared.begin(), shared.end(), [&](const auto& entry) {
    const std::string& name = advised.nodes[entry.first.first].host;
    return !name.empty() && landed_names.contains(short_name(name));
  });
  std::multimap<int, std::pair<int, int>, std::greater<>> largest_first;
  for (const auto& [pair, count] : shared) largest_first.emplace(count, pair);
  std::vector<int> match(advised.nodes.size(), -1);
  std::vector<char> taken(landed.nodes.size());
  for (const auto& [count, pair] : largest_first) {
    const auto [from, to] = pair;
    if (match[from] >= 0 || taken[to] ||
        (by_name && !goes_by(landed.nodes[to], advised.nodes[from].host)))
      continue;
    match[from] = to;
    taken[to] = 1;
  }
  return match;
}

/// Launchers bind by core or by hardware thread; either way of meeting the advice will do.
bool bound_as_advised(const Binding& advised, const Binding& landed) {
  return advised.cpus.empty() || advised.cpus == landed.cpus || advised.cores == landed.cores ||
         (landed.cpus.empty() && advised.location.socket == Location::unknown);
}

std::string where(const RankLayout& layout, size_t rank, bool with_cpus) {
  const Binding& binding = layout.bindings[rank];
  const NodeIdentity& node = layout.nodes[binding.location.node];
  const std::string& name = node.launcher_host.empty() ? node.host : node.launcher_host;
  std::string host = name.empty() ? fmt::format("node {}", binding.location.node) : printable(name);
  if (!with_cpus) return host;
  return host + (binding.cpus.empty() ? ", unbound" : ", CPUs " + as_ranges(binding.cpus));
}

}  // namespace

int check_command(const CheckFlags& flags) {
  const std::optional<Workload> found = load_run(flags.recording);
  if (!found)
    fail(Fault::input, "{}: it is neither a recording nor a learnt job",
         printable(flags.recording));
  const Workload& run = *found;
  // The advice is for the launcher, so what `toporank place` did afterwards does not count.
  const RankLayout& landed = *run.recorded;
  const int moved = run.is_learnt ? run.run->header.moved : 0;
  const std::string beside = flags.advice + advice_suffix;
  std::error_code ignored;
  const TextFile file =
      TextFile::read(std::filesystem::exists(beside, ignored) ? beside : flags.advice);
  const AdviceFile advice = read_advice_file(file);
  if (advice.advised.bindings.size() != landed.bindings.size()) {
    file.fail_at(1, fmt::format("it places {} ranks, but the run had {}",
                                advice.advised.bindings.size(), landed.bindings.size()));
  }

  const std::vector<int> match = match_nodes(advice.advised, landed);
  std::vector<size_t> wrong_node;
  std::vector<size_t> wrong_cpus;
  std::string strays;
  for (size_t rank = 0; rank < landed.bindings.size(); ++rank) {
    const Binding& advised = advice.advised.bindings[rank];
    const bool on_node = match[advised.location.node] == landed.bindings[rank].location.node;
    if (on_node && (run.is_learnt || bound_as_advised(advised, landed.bindings[rank]))) continue;
    (on_node ? wrong_cpus : wrong_node).push_back(rank);
    if (wrong_node.size() + wrong_cpus.size() > max_listed) continue;
    strays += fmt::format("  rank {} {} on {}; the advice was {}\n", rank,
                          moved > 0 ? "was launched" : "ran", where(landed, rank, !run.is_learnt),
                          where(advice.advised, rank, !run.is_learnt));
  }
  if (const size_t count = wrong_node.size() + wrong_cpus.size(); count > max_listed)
    strays += fmt::format("  and {} more\n", count - max_listed);
  const bool as_advised = wrong_node.empty() && wrong_cpus.empty();
  const Cost before = off_node_in(run, advice.baseline);
  const Cost if_as_advised = off_node_in(run, advice.advised);
  const Cost achieved = off_node_in(run, landed);
  const double advised_saving = advice.saving.value_or(saving(before, if_as_advised));
  const bool has_changed =
      before + if_as_advised > 0 &&
      (std::abs(saving(before, if_as_advised) - advised_saving) > same_saving ||
       (if_as_advised > before && advised_saving >= 0));
  std::vector<std::string> notes = diagnose(run);
  if (moved > 0) {
    notes.insert(
        notes.begin(),
        fmt::format(
            "toporank moved {} ranks inside MPI. This check is of where the launcher had put them.",
            moved));
  }
  if (has_changed) {
    notes.insert(notes.begin(),
                 "The traffic has changed since the advice was made. If it changes with every run, "
                 "keep launch order; otherwise map this recording.");
  }

  if (flags.json) {
    fmt::print("{}", json_text({{"as_advised", as_advised},
                                {"ranks", landed.bindings.size()},
                                {"wrong_node", wrong_node},
                                {"wrong_cpus", wrong_cpus},
                                {"off_node_before", number(before, run.unit)},
                                {"off_node_advised", number(if_as_advised, run.unit)},
                                {"off_node", number(achieved, run.unit)},
                                {"saving", saving(before, achieved)},
                                {"saving_advised", advised_saving},
                                {"traffic_changed", has_changed},
                                {"run", run_json(run)},
                                {"notes", notes}}));
  } else {
    if (as_advised) {
      fmt::print("All {} ranks landed where they should.\n", landed.bindings.size());
    } else {
      fmt::print("Of {} ranks, {} landed on the wrong node and {} on the wrong CPUs.\n{}",
                 landed.bindings.size(), wrong_node.size(), wrong_cpus.size(), strays);
    }
    const auto bytes = [&](Cost value) {
      return byte_amount(static_cast<double>(value) * run.unit);
    };
    fmt::print("Off-node traffic: {} in the baseline order, {} as {}. That is {:.1f}% {}",
               bytes(before), bytes(achieved), moved > 0 ? "launched" : "run",
               100 * std::abs(saving(before, achieved)), achieved > before ? "more" : "less");
    fmt::print("{}.\n", advice.saving
                            ? fmt::format("; the advice was to save {:.1f}%", 100 * *advice.saving)
                            : "");
    if (run.run) fmt::print("Run: {}.\n", describe_time(*run.run));
    for (const std::string& note : notes) fmt::print("{}\n", note);
  }
  return as_advised && !(has_changed && achieved > before) ? exit_ok : exit_mismatch;
}

}  // namespace toporank
