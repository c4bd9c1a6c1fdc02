#include "model/run_record.hpp"

#include <algorithm>
#include <cmath>

#include "model/random.hpp"
#include "model/traffic.hpp"

namespace toporank {

void RunCounts::add(RunCounts more) {
  flows.insert(flows.end(), more.flows.begin(), more.flows.end());
  std::move(more.groups.begin(), more.groups.end(), std::back_inserter(groups));
  times.insert(times.end(), more.times.begin(), more.times.end());
  std::move(more.hosts.begin(), more.hosts.end(), std::back_inserter(hosts));
  asked_for_nodes |= more.asked_for_nodes;
}

RankLayout RunRecord::launch_layout() const {
  const int last = std::max(std::ranges::max(launch_nodes()), std::ranges::max(header.nodes));
  RankLayout layout{std::vector<NodeIdentity>(last + 1), {}};
  for (const int node : launch_nodes()) layout.bindings.push_back({{.node = node}, {}, {}});
  for (const HostOfRank& of : counts.hosts) layout.nodes[header.nodes[of.rank]] = of.node;
  return layout;
}

double RunRecord::wall_seconds() const {
  double longest = 0;
  for (const RankTime& time : counts.times) longest = std::max(longest, time.wall_seconds);
  return longest;
}

double RunRecord::mean_mpi_seconds() const {
  double computing = 0;
  for (const RankTime& time : counts.times) computing += time.wall_seconds - time.mpi_seconds;
  return wall_seconds() - computing / std::max<double>(1, static_cast<double>(counts.times.size()));
}

double RunRecord::least_mpi_seconds() const {
  double computing = 0;
  for (const RankTime& time : counts.times)
    computing = std::max(computing, time.wall_seconds - time.mpi_seconds);
  return wall_seconds() - computing;
}

std::vector<Flow> thinned(std::vector<Flow> flows, size_t most, std::uint64_t seed) {
  if (flows.size() <= most) return flows;
  const auto weight_of = [](const Flow& flow) {
    return flow.bytes + bytes_per_message * flow.messages;
  };
  Weight total = 0;
  for (const Flow& flow : flows) total += weight_of(flow);
  const Weight threshold = total / static_cast<Weight>(most) + 1;
  std::erase_if(flows, [&](const Flow& flow) {
    return static_cast<Weight>(mix(mix(seed, flow.from), flow.to) % threshold) >= weight_of(flow);
  });
  for (Flow& flow : flows) {
    if (weight_of(flow) >= threshold) continue;
    const double stands_for = static_cast<double>(threshold) / static_cast<double>(weight_of(flow));
    flow.bytes = std::llround(static_cast<double>(flow.bytes) * stands_for);
    flow.messages = std::llround(static_cast<double>(flow.messages) * stands_for);
  }
  return flows;
}

}  // namespace toporank
