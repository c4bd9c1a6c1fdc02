#include "runs/back_off.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/run_traffic.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

/// Runs whose bytes differ by less than this have done the same work.
constexpr double like_work = 0.05;

/// How much longer than the slowest like run in launch order counts as slower: in one placed run,
/// and in each of two. The runs of a job on a shared machine differ by some percent anyway.
constexpr double slower_once = 1.25;
constexpr double slower_twice = 1.05;
constexpr double noise_seconds = 0.5;

/// The share of some traffic that is as good as all of it.
constexpr double nearly_all = 0.9;

bool is_comparable(const RunRecord& earlier, const std::vector<int>& launch_nodes) {
  return !earlier.is_partial && earlier.header.trial.empty() &&
         earlier.launch_nodes() == launch_nodes;
}

/// `bytes` are those of `run`.
bool are_alike(const RunRecord& run, double bytes, const RunRecord& earlier) {
  return is_comparable(earlier, run.launch_nodes()) &&
         std::abs(bytes - total_bytes(earlier)) <= like_work * bytes;
}

bool exceeds(double seconds, double factor, double in_launch_order) {
  return seconds > std::max(factor * in_launch_order, in_launch_order + noise_seconds);
}

/// The bytes between nodes, by the places that the two ranks have on their nodes.
using ByLocalRanks = std::map<std::pair<int, int>, double>;

ByLocalRanks off_node_traffic(const RunRecord& run, const std::vector<int>& nodes) {
  std::map<int, int> ranks_so_far;
  std::vector<int> local;
  for (const int node : nodes) local.push_back(ranks_so_far[node]++);
  ByLocalRanks bytes;
  traffic_of(run).for_each_edge([&](Vertex u, Vertex v, Weight weight) {
    if (nodes[u] != nodes[v]) bytes[std::minmax(local[u], local[v])] += static_cast<double>(weight);
  });
  return bytes;
}

double sum_of(const ByLocalRanks& bytes) {
  double sum = 0;
  for (const auto& [places, amount] : bytes) sum += amount;
  return sum;
}

/// Half of the expected saving has failed to come, and in its place ranks talk that sit where those
/// of launch order sat.
bool follows_nodes(const RunRecord& placed, const RunRecord& plain) {
  ByLocalRanks before = off_node_traffic(plain, plain.header.nodes);
  ByLocalRanks expected = off_node_traffic(plain, placed.header.nodes);
  double unexpected = 0;
  double as_before = 0;
  for (const auto& [places, bytes] : off_node_traffic(placed, placed.header.nodes)) {
    const double more = std::max(0.0, bytes - expected[places]);
    unexpected += more;
    as_before += std::min(more, before[places]);
  }
  const double promised = sum_of(before) - sum_of(expected);
  return promised > 0 && unexpected >= promised / 2 && as_before >= nearly_all * unexpected;
}

}  // namespace

std::vector<RunRecord> runs_to_compare(std::vector<RunRecord> earlier,
                                       const std::vector<int>& launch_nodes) {
  std::erase_if(earlier, [&](const RunRecord& run) { return !is_comparable(run, launch_nodes); });
  if (std::ranges::all_of(earlier, [](const RunRecord& run) { return run.header.moved > 0; }))
    return {};
  return earlier;
}

std::optional<Setback> setback_of(const RunRecord& placed, std::span<const RunRecord> earlier) {
  const double bytes = total_bytes(placed);
  const RunRecord* plain = nullptr;
  double slowest_plain = 0;
  std::optional<double> placed_before;
  for (const RunRecord& run : earlier) {
    if (!are_alike(placed, bytes, run)) continue;
    if (run.header.moved > 0 && !placed_before) placed_before = run.wall_seconds();
    if (run.header.moved > 0) continue;
    if (!plain) plain = &run;
    slowest_plain = std::max(slowest_plain, run.wall_seconds());
  }
  if (!plain) return std::nullopt;
  if (follows_nodes(placed, *plain)) {
    return Setback{Hold::follows_nodes,
                   wire_load(placed, placed.header.nodes, placed.header.launch_nodes).total,
                   off_node_bytes(*plain, plain->header.nodes)};
  }
  const double seconds = placed.wall_seconds();
  if (exceeds(seconds, slower_once, slowest_plain) ||
      exceeds(std::min(seconds, placed_before.value_or(0)), slower_twice, slowest_plain))
    return Setback{Hold::slower, seconds, slowest_plain};
  return std::nullopt;
}

bool has_overrun_twice(std::span<const RunRecord> runs) {
  const auto has_overrun = [&](const RunRecord& placed) {
    const double bytes = total_bytes(placed);
    double slowest_plain = 0;
    for (const RunRecord& run : runs) {
      if (run.is_partial || run.header.moved > 0 || run.launch_nodes() != placed.launch_nodes() ||
          bytes > (1 + like_work) * total_bytes(run))
        continue;
      slowest_plain = std::max(slowest_plain, run.wall_seconds());
    }
    return slowest_plain > 0 && exceeds(placed.wall_seconds(), slower_once, slowest_plain);
  };
  return runs.size() > 2 && std::ranges::all_of(runs.first(2), [&](const RunRecord& run) {
           return run.is_partial && run.header.moved > 0 && run.header.trial.empty() &&
                  has_overrun(run);
         });
}

bool clears_placing(const RunRecord& plain, std::span<const RunRecord> earlier) {
  const auto placed =
      std::ranges::find_if(earlier, [](const RunRecord& run) { return run.header.moved > 0; });
  return placed != earlier.end() && are_alike(plain, total_bytes(plain), *placed) &&
         !exceeds(placed->wall_seconds(), slower_twice, plain.wall_seconds());
}

bool only_leaders_talk(const RunRecord& run) {
  const std::vector<int>& nodes = run.header.nodes;
  if (!run.counts.asked_for_nodes || nodes.empty()) return false;
  ByLocalRanks bytes = off_node_traffic(run, nodes);
  const bool has_others = std::ranges::count(nodes, nodes.front()) > 1;
  return has_others && bytes[{0, 0}] > nearly_all * sum_of(bytes);
}

std::string how_to_retry(const JobFolder& job) {
  return fmt::format("'toporank status --profile {} --retry {}' lets it be placed again",
                     shell_word(job.profile().string()), job.name());
}

std::string reason_for(Hold hold, const JobFolder& job) {
  constexpr std::array causes{"the job's results differed when toporank tune placed it",
                              "a placed run of this job has failed",
                              "this job was slower when placed",
                              "the traffic follows the nodes and not the ranks"};
  return fmt::format("{}; {}", causes[static_cast<int>(hold)], how_to_retry(job));
}

}  // namespace toporank
