#include "count/gather_run.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "count/monitor.hpp"
#include "count/mpi_time.hpp"
#include "count/traffic_counter.hpp"
#include "runs/recording.hpp"
#include "runtime/locate.hpp"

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

/// What this rank has counted in its whole run, and the way to the root.
struct FinalShare : traffic_counter::Share {
  const Channel& world;
  LocalWork work;
  GatherSpace space;
  bool is_declared = false;  ///< No rank has sent anything, and some have declared a graph.

  explicit FinalShare(const Channel& all) : world(all) {
    work.run(Phase::gather, [&] {
      Share::operator=(traffic_counter::share_so_far());
      space = GatherSpace::for_root_of(world);
    });
    traffic_counter::stop();
    const mpi_time::Timed waiting;
    std::array<std::int64_t, 2> any{!std::ranges::all_of(counts.flows, is_to_self),
                                    !std::ranges::all_of(declared, is_to_self)};
    // The job may yet be killed while this rank waits, so the snapshots go on until then.
    const monitor::StopOnExit stop_snapshots;
    world.settle(work, any);
    is_declared = any[0] == 0 && any[1] != 0;
  }

  Bytes gather(const RunCounts& own) {
    Bytes packed;
    work.run(Phase::gather, [&] { packed = pack(own); });
    return world.gather(Phase::gather, work, packed, space);
  }

  RunCounts unpacked(std::string_view all) const {
    RunCounts sum;
    for (size_t rank = 0; rank < space.sizes.size(); ++rank)
      sum.add(unpack<RunCounts>(Bytes(space.message_in(all, rank))));
    return sum;
  }
};

}  // namespace

RunRecord gather_run(const Channel& world, const RunHeader& header, std::int64_t max_edges) {
  FinalShare own(world);
  own.work.run(Phase::gather, [&] {
    std::vector<Flow>& flows = own.counts.flows;
    if (own.is_declared) {
      flows = std::move(own.declared);
      keep_only_long_calls(own.counts.groups);
    }
    std::erase_if(flows, is_to_self);
    const auto share = std::clamp<std::int64_t>(max_edges / world.size(), 1, max_flows_per_rank);
    flows = thinned(std::move(flows), share, world.size());
  });
  RunCounts all = own.unpacked(own.gather(own.counts));
  return {header, std::move(all), false, own.is_declared};
}

std::string record_run(const Channel& world, const RunHeader& header,
                       const std::filesystem::path& snapshots) {
  FinalShare own(world);
  const RankLayout layout = locate(world, true);
  const auto on_root = [&](const std::function<void()>& step) {
    if (world.is_root()) own.work.run(Phase::gather, step);
  };
  // What one-sided calls have fetched belongs in other ranks' rows, and so goes first.
  RunCounts row;
  const auto is_sent = [&](const Flow& flow) { return flow.from == world.rank(); };
  own.work.run(Phase::gather, [&] {
    std::ranges::copy_if(own.counts.flows, std::back_inserter(row.flows), is_sent);
  });
  std::erase_if(own.counts.flows, is_sent);
  std::optional<RecordingWriter> writer;
  Bytes all = own.gather(own.counts);
  on_root([&] { writer.emplace(snapshots, RunRecord{header, own.unpacked(all)}); });
  // The whole matrix may not fit on the root, and a round for each rank would take long.
  const int step = static_cast<int>(std::sqrt(world.size()));
  for (int first = 0; first < world.size(); first += step) {
    all = own.gather(world.rank() / step == first / step ? std::exchange(row, {}) : RunCounts{});
    on_root([&] { writer->add_flows(own.unpacked(all).flows, first + step); });
  }
  std::string line;
  on_root([&] { line = writer->publish(layout); });
  world.settle(own.work);
  return line;
}

}  // namespace toporank
