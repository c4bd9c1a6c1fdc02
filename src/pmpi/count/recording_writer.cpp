#include "count/recording_writer.hpp"

#include <map>

#include "formats/layout_file.hpp"
#include "formats/recording.hpp"
#include "formats/snapshots.hpp"
#include "io/folders.hpp"
#include "model/run_traffic.hpp"
#include "model/text.hpp"
#include "runtime/locate.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// The root asks each rank in turn. After a failure it still takes their rows, so that none waits.
void stream_rows(const Channel& world, const std::vector<Flow>& own,
                 const std::function<void(int rank, const std::vector<Flow>&)>& take) {
  std::vector<Flow> row;
  const std::int64_t own_bytes = std::ssize(own) * std::int64_t{sizeof(Flow)};
  std::int64_t widest = std::ssize(own);
  world.reduce({&widest, 1}, MPI_MAX);
  world.together(Phase::gather, [&] { row.reserve(world.is_root() ? widest : 0); });
  std::exception_ptr failure;
  if (!world.is_root()) {
    std::int64_t turn = 0;
    world.transfer(nullptr, 0, 0, &turn, 1, 0, MPI_INT64_T);
    world.transfer(&own_bytes, 1, 0, nullptr, 0, 0, MPI_INT64_T);
    world.transfer(own.data(), own_bytes, 0, nullptr, 0, 0, MPI_BYTE);
  }
  for (int rank = 0; world.is_root() && rank < world.size(); ++rank) {
    if (rank > 0) {
      const std::int64_t bytes = world.exchange_number(rank, rank, rank);
      row.resize(bytes / sizeof(Flow));
      world.transfer(nullptr, 0, rank, row.data(), bytes, rank, MPI_BYTE);
    }
    try {
      if (!failure) take(rank, rank == 0 ? own : row);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  }
  world.together(Phase::gather, [&] {
    if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace

fs::path begin_recording(const Channel& world, const fs::path& folder, const RunHeader& header) {
  fs::path unfinished = unfinished_folder_in(folder);
  const RankLayout layout = locate(world, true);
  world.together(Phase::agree, [&] {
    if (!world.is_root()) return;
    make_folder(folder);
    begin_snapshots(unfinished, header);
    write_files({{unfinished / ranks_file_name, ranks_file_text(layout)}});
  });
  return unfinished;
}

std::string write_recording(const Channel& world, const fs::path& snapshots,
                            const RunHeader& header, FinalShare own) {
  const RankLayout layout = locate(world, true);
  const std::vector<Flow> sent = std::exchange(own.counts.flows, std::move(own.fetched));
  LocalWork work;
  const Bytes all = gather_counts(world, work, own);
  RunRecord run;
  std::map<int, std::vector<Flow>> fetched_from;
  std::optional<RecordingWriter> writer;
  world.together(Phase::gather, [&] {
    if (!world.is_root()) return;
    run = {header, unpack_counts(all, own.space)};
    for (const Flow& flow : std::exchange(run.counts.flows, {}))
      fetched_from[flow.from].push_back(flow);
    writer.emplace(snapshots, world.size());
  });
  bool has_flows = false;
  stream_rows(world, sent, [&](int rank, std::vector<Flow> row) {
    row.insert(row.end(), fetched_from[rank].begin(), fetched_from[rank].end());
    has_flows |= !row.empty();
    writer->add_flows_of_next_rank(std::move(row));
  });
  world.together(Phase::gather, [&] {
    if (world.is_root()) writer->publish(layout, run);
  });
  if (!world.is_root()) return "";
  const fs::path folder = snapshots.parent_path();
  if (!has_flows && run.is_empty())
    return fmt::format("the recording in {} is empty: no traffic was counted among the {} ranks",
                       folder.string(), world.size());
  return fmt::format("recorded {} among {} ranks in {}; 'toporank map' takes that folder",
                     byte_amount(writer->total_bytes() + total_bytes(run)), world.size(),
                     folder.string());
}

}  // namespace toporank
