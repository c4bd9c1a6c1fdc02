#include "pmpi/record/gather_run.hpp"

#include <algorithm>
#include <array>

namespace toporank {
namespace {

/// An all-to-all would otherwise make the profile P x P.
constexpr std::int64_t max_flows_per_rank = 512;

/// Declared weights have no unit, so the cost of short collectives would drown them.
void keep_only_long_calls(std::vector<GroupCalls>& groups) {
  for (GroupCalls& group : groups)
    std::erase_if(group.calls, [](const Calls& calls) { return calls.bytes < 1024 * calls.count; });
  std::erase_if(groups, [](const GroupCalls& group) { return group.calls.empty(); });
}

}  // namespace

RunCounts gather_counts(const Channel& world, const RunCounts& own) {
  Bytes packed;
  world.together(Phase::gather, [&] { packed = pack(own); });
  const std::vector<Bytes> messages = world.gather_messages(Phase::gather, packed);
  RunCounts all;
  world.together(Phase::gather, [&] {
    for (const Bytes& message : messages) all.add(unpack<RunCounts>(message));
  });
  return all;
}

RunRecord gather_run(const Channel& world, traffic_counter::Share own, std::int64_t max_edges) {
  std::vector<Flow>& flows = own.counts.flows;
  for (std::vector<Flow>* some : {&flows, &own.fetched, &own.declared})
    std::erase_if(*some, [](const Flow& flow) { return flow.from == flow.to; });
  std::array<std::int64_t, 2> totals{std::ssize(flows) + std::ssize(own.fetched),
                                     std::ssize(own.declared)};
  world.reduce(totals, MPI_SUM);
  const bool is_declared = totals[0] == 0 && totals[1] > 0;
  world.together(Phase::gather, [&] {
    own.counts.add({std::move(is_declared ? own.declared : own.fetched), {}, {}});
    if (is_declared) keep_only_long_calls(own.counts.groups);
    const auto share = std::clamp<std::int64_t>(max_edges / world.size(), 1, max_flows_per_rank);
    flows = thinned(std::move(flows), share, world.size());
  });
  return {{}, gather_counts(world, own.counts), false, is_declared};
}

}  // namespace toporank
