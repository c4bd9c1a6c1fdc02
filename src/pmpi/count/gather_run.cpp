#include "count/gather_run.hpp"

#include <algorithm>
#include <array>

#include "count/monitor.hpp"
#include "count/mpi_time.hpp"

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

bool is_to_self(const Flow& flow) { return flow.from == flow.to; }

bool reaches_others(const std::vector<Flow>& flows) {
  return !std::all_of(flows.begin(), flows.end(), is_to_self);
}

}  // namespace

FinalShare stop_counting(const Channel& world) {
  FinalShare own;
  LocalWork work;
  work.run(Phase::gather, [&] {
    own = {traffic_counter::share_so_far(), false, GatherSpace::for_root_of(world)};
  });
  traffic_counter::stop();
  const mpi_time::Timed waiting;
  std::array<std::int64_t, 2> any{reaches_others(own.counts.flows) || reaches_others(own.fetched),
                                  reaches_others(own.declared)};
  // The job may yet be killed while this rank waits, so the snapshots go on until then.
  const monitor::StopOnExit stop_snapshots;
  world.settle(work, any);
  own.is_declared = any[0] == 0 && any[1] != 0;
  return own;
}

Bytes gather_counts(const Channel& world, LocalWork& work, FinalShare& own) {
  Bytes packed;
  work.run(Phase::gather, [&] { packed = pack(own.counts); });
  return world.gather(Phase::gather, work, packed, own.space);
}

RunCounts unpack_counts(std::string_view all, const GatherSpace& space) {
  RunCounts counts;
  for (size_t rank = 0; rank < space.sizes.size(); ++rank)
    counts.add(unpack<RunCounts>(Bytes(space.message_in(all, rank))));
  return counts;
}

RunRecord gather_run(const Channel& world, FinalShare own, std::int64_t max_edges) {
  LocalWork work;
  work.run(Phase::gather, [&] {
    std::vector<Flow>& flows = own.counts.flows;
    own.counts.add({std::move(own.is_declared ? own.declared : own.fetched), {}, {}});
    std::erase_if(flows, is_to_self);
    if (own.is_declared) keep_only_long_calls(own.counts.groups);
    const auto share = std::clamp<std::int64_t>(max_edges / world.size(), 1, max_flows_per_rank);
    flows = thinned(std::move(flows), share, world.size());
  });
  const Bytes all = gather_counts(world, work, own);
  return {{}, unpack_counts(all, own.space), false, own.is_declared};
}

}  // namespace toporank
