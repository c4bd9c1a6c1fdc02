#include "formats/recording.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "formats/graph_file.hpp"
#include "formats/layout_file.hpp"
#include "formats/run_file.hpp"
#include "formats/snapshots.hpp"
#include "io/folders.hpp"
#include "model/run_traffic.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

constexpr std::string_view unfinished_prefix = "unfinished-";
constexpr const char* expectation_name = "unfinished-launch";

/// The unfinished folder that was written last, if that was after the recording; else empty.
fs::path newer_unfinished_in(const fs::path& folder) {
  std::error_code gone;
  fs::path newest;
  fs::file_time_type latest = fs::last_write_time(folder / traffic_file_name, gone);
  for (const fs::path& unfinished : entries_of(folder)) {
    if (!unfinished.filename().string().starts_with(unfinished_prefix)) continue;
    std::vector<fs::path> written = entries_of(unfinished);
    written.push_back(unfinished);
    for (const fs::path& path : written) {
      if (const auto time = fs::last_write_time(path, gone); !gone && time >= latest) {
        latest = time;
        newest = unfinished;
      }
    }
  }
  return newest;
}

void check_ranks(const fs::path& path, int ranks, const RankLayout& layout) {
  if (ranks == std::ssize(layout.bindings)) return;
  fail(Fault::input, "{}:1: it has {} ranks, but {} has {}",
       printable((path.parent_path() / ranks_file_name).string()), layout.bindings.size(),
       path.filename().string(), ranks);
}

GraphFile read_matrix(const fs::path& path, const RankLayout& layout) {
  GraphFile file = read_graph(path, "");
  check_ranks(path, file.graph.vertex_count(), layout);
  return file;
}

void add_flows(const GraphFile& file, Weight Flow::*amount, std::vector<Flow>& flows) {
  for (Vertex from = 0; from < file.graph.vertex_count(); ++from) {
    file.graph.for_each_flow(from, [&](Vertex to, double sent, double /*received*/) {
      if (sent > 0)
        flows.emplace_back(Flow{from, to, 0, 0}).*amount =
            std::llround(std::min(sent * file.unit, 0x1p60));
    });
  }
}

Recording recording_of(RunRecord run, RankLayout layout, const fs::path& folder) {
  check_ranks(folder / run_file_name, run.header.ranks, layout);
  return {traffic_of(run), 1, std::move(layout), std::move(run)};
}

RankLayout layout_in(const fs::path& folder) {
  return read_ranks_file(TextFile::read(folder / ranks_file_name));
}

Recording read_published(const fs::path& folder) {
  RankLayout layout = layout_in(folder);
  GraphFile bytes = read_matrix(folder / traffic_file_name, layout);
  if (!is_there(folder / run_file_name))
    return {Traffic(std::move(bytes.graph)), bytes.unit, std::move(layout), {}};
  RunRecord run = read_run_file(TextFile::read(folder / run_file_name));
  add_flows(bytes, &Flow::bytes, run.counts.flows);
  add_flows(read_matrix(folder / messages_file_name, layout), &Flow::messages, run.counts.flows);
  return recording_of(std::move(run), std::move(layout), folder);
}

}  // namespace

fs::path unfinished_folder_in(const fs::path& folder) {
  return folder / fmt::format("{}{:08x}", unfinished_prefix, std::random_device()());
}

void expect_recording(const fs::path& folder) {
  std::error_code ignored;
  fs::remove(folder / expectation_name, ignored);
  fs::create_directories(folder / expectation_name, ignored);
}

bool is_recording(const fs::path& folder) {
  return is_there(folder / traffic_file_name) || is_there(folder / ranks_file_name) ||
         !newer_unfinished_in(folder).empty();
}

Recording read_recording(const fs::path& folder) {
  const fs::path newer = newer_unfinished_in(folder);
  const fs::path& unfinished = newer.empty() ? folder : newer;
  if (auto run = read_snapshots(unfinished))
    return recording_of(std::move(*run), layout_in(unfinished), unfinished);
  if (!newer.empty() && !is_there(folder / traffic_file_name)) {
    fail(Fault::input,
         "{}: the recording is empty: its run ended before all ranks had written a snapshot, or "
         "not all of its hosts share this folder",
         printable(folder.string()));
  }
  Recording recording = read_published(folder);
  recording.is_stale = !newer.empty();
  return recording;
}

RecordingWriter::RecordingWriter(const fs::path& snapshots, int ranks)
    : snapshots_(snapshots),
      folder_(snapshots.parent_path()),
      ranks_(ranks),
      bytes_{StagedFile(folder_ / traffic_file_name), "Bytes"},
      messages_{StagedFile(folder_ / messages_file_name), "Messages"} {
  for (Matrix* matrix : {&bytes_, &messages_}) matrix->file.write(header_of(*matrix));
}

/// Always of one length, to be written again when the count is known.
std::string RecordingWriter::header_of(const Matrix& matrix) const {
  const std::string size = fmt::format("{0} {0} {1}", ranks_, matrix.entries);
  return fmt::format(
      "%%MatrixMarket matrix coordinate integer general\n"
      "% {} from row to column; rank r of MPI_COMM_WORLD is index r + 1.{:{}}\n{}\n",
      matrix.unit, "", 48 - size.size(), size);
}

void RecordingWriter::add_flows_of_next_rank(std::vector<Flow> flows) {
  std::sort(flows.begin(), flows.end(), [](const Flow& a, const Flow& b) { return a.to < b.to; });
  for (auto next = flows.begin(); next != flows.end();) {
    Flow sum = *next;
    for (++next; next != flows.end() && next->to == sum.to; ++next) {
      sum.bytes += next->bytes;
      sum.messages += next->messages;
    }
    for (const auto& [matrix, amount] :
         {std::pair(&bytes_, sum.bytes), std::pair(&messages_, sum.messages)}) {
      if (amount == 0) continue;
      matrix->file.write(fmt::format("{} {} {}\n", sum.from + 1, sum.to + 1, amount));
      matrix->total += static_cast<double>(amount);
      ++matrix->entries;
    }
  }
}

void RecordingWriter::publish(const RankLayout& layout, const RunRecord& run) {
  StagedFile ranks(folder_ / ranks_file_name);
  StagedFile rest(folder_ / run_file_name);
  ranks.write(ranks_file_text(layout));
  rest.write(run_file_text(run));
  for (Matrix* matrix : {&bytes_, &messages_}) matrix->file.overwrite_start(header_of(*matrix));
  const std::array files{&ranks, &rest, &messages_.file, &bytes_.file};
  for (StagedFile* file : files) file->close();

  fs::path earlier;
  for (int n = 1; earlier.empty() || fs::exists(earlier); ++n)
    earlier = folder_ / fmt::format("earlier.{}", n);
  std::vector<const char*> moved;
  try {
    for (const char* name :
         {traffic_file_name, messages_file_name, run_file_name, ranks_file_name}) {
      if (!fs::is_regular_file(folder_ / name)) continue;
      fs::create_directory(earlier);
      fs::rename(folder_ / name, earlier / name);
      moved.push_back(name);
    }
    for (StagedFile* file : files) file->commit();
  } catch (const std::exception&) {
    for (const char* name : moved) fs::rename(earlier / name, folder_ / name);
    throw;
  }
  remove_snapshots(snapshots_);
  remove_snapshots(folder_ / expectation_name);
}

std::optional<RunRecord> publish_snapshots(const fs::path& snapshots) {
  std::optional<RunRecord> run = read_snapshots(snapshots);
  if (!run) {
    remove_snapshots(snapshots);
    return run;
  }
  std::vector<std::vector<Flow>> from(run->header.ranks);
  for (const Flow& flow : run->counts.flows) from[flow.from].push_back(flow);
  RecordingWriter writer(snapshots, run->header.ranks);
  for (std::vector<Flow>& flows : from) writer.add_flows_of_next_rank(std::move(flows));
  writer.publish(layout_in(snapshots),
                 {run->header, {{}, run->counts.groups, run->counts.times}, true});
  return run;
}

}  // namespace toporank
