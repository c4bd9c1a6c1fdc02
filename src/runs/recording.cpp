#include "runs/recording.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "formats/graph_file.hpp"
#include "formats/layout_file.hpp"
#include "io/folders.hpp"
#include "model/run_traffic.hpp"
#include "model/text.hpp"
#include "runs/run_file.hpp"
#include "runs/stored_run.hpp"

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

void add_matrix(const GraphFile& file, Weight Flow::*amount, std::vector<Flow>& flows) {
  for (Vertex from = 0; from < file.graph.vertex_count(); ++from) {
    file.graph.for_each_flow(from, [&](Vertex to, double sent, double /*received*/) {
      if (sent > 0)
        flows.emplace_back(Flow{from, to, 0, 0}).*amount =
            std::llround(std::min(sent * file.unit, 0x1p60));
    });
  }
}

RankLayout layout_in(const fs::path& folder) {
  return read_ranks_file(TextFile::read(folder / ranks_file_name));
}

/// Version 0.2.0 kept the flows only in the matrices, and 0.1.0 had no run at all.
Workload workload_in(const fs::path& folder, std::optional<RunRecord> run) {
  RankLayout layout = layout_in(folder);
  if (!run) {
    GraphFile bytes = read_matrix(folder / traffic_file_name, layout);
    return {.traffic = Traffic(std::move(bytes.graph)),
            .unit = bytes.unit,
            .name = "",
            .format = "recording",
            .recorded = std::move(layout),
            .bytes_per_weight = 1};
  }
  check_ranks(folder / run_file_name, run->header.ranks, layout);
  if (std::vector<Flow>& flows = run->counts.flows;
      flows.empty() && is_there(folder / traffic_file_name)) {
    add_matrix(read_matrix(folder / traffic_file_name, layout), &Flow::bytes, flows);
    add_matrix(read_matrix(folder / messages_file_name, layout), &Flow::messages, flows);
  }
  return Workload::of(std::move(*run), "", std::move(layout));
}

/// One for each pair, in the order of a matrix's rows.
std::vector<Flow> summed(std::vector<Flow> flows) {
  const auto pair_of = [](const Flow& flow) { return std::pair(flow.from, flow.to); };
  std::ranges::sort(flows, {}, pair_of);
  std::vector<Flow> sums;
  for (const Flow& flow : flows) {
    if (sums.empty() || pair_of(sums.back()) != pair_of(flow))
      sums.push_back({flow.from, flow.to, 0, 0});
    sums.back().bytes += flow.bytes;
    sums.back().messages += flow.messages;
  }
  return sums;
}

}  // namespace

void expect_recording(const fs::path& folder) {
  std::error_code ignored;
  fs::remove(folder / expectation_name, ignored);
  fs::create_directories(folder / expectation_name, ignored);
}

fs::path begin_recording(const fs::path& folder, const RunHeader& header,
                         const RankLayout& layout) {
  // Absolute, since the program may change its directory.
  fs::path snapshots = fs::absolute(folder).lexically_normal() /
                       fmt::format("{}{:08x}", unfinished_prefix, std::random_device()());
  make_folder(snapshots.parent_path());
  begin_snapshots(snapshots, header);
  write_files({{snapshots / ranks_file_name, ranks_file_text(layout)}});
  return snapshots;
}

bool is_recording(const fs::path& folder) {
  return is_there(folder / traffic_file_name) || is_there(folder / ranks_file_name) ||
         !newer_unfinished_in(folder).empty();
}

Workload read_recording(const fs::path& folder) {
  const fs::path newer = newer_unfinished_in(folder);
  std::optional<RunRecord> run = newer.empty() ? std::nullopt : read_run(newer);
  const fs::path& source = run ? newer : folder;
  if (!run) run = read_run(folder);
  if (!run && !newer.empty() && !is_there(folder / traffic_file_name)) {
    fail(Fault::input,
         "{}: the recording is empty: its run ended before all ranks had written a snapshot, or "
         "not all of its hosts share this folder",
         printable(folder.string()));
  }
  Workload workload = workload_in(source, std::move(run));
  workload.name = printable(folder.string());
  workload.is_stale = !newer.empty() && source != newer;
  return workload;
}

RecordingWriter::RecordingWriter(const fs::path& snapshots, RunRecord run)
    : snapshots_(snapshots),
      folder_(snapshots.parent_path()),
      run_(std::move(run)),
      run_file_(folder_ / run_file_name),
      bytes_{StagedFile(folder_ / traffic_file_name), "Bytes", &Flow::bytes},
      messages_{StagedFile(folder_ / messages_file_name), "Messages", &Flow::messages} {
  run_file_.write(lines_before_flows(run_));
  for (Matrix* matrix : {&bytes_, &messages_}) matrix->file.write(header_of(*matrix));
}

/// Always of one length, to be written again when the count is known.
std::string RecordingWriter::header_of(const Matrix& matrix) const {
  const std::string size = fmt::format("{0} {0} {1}", run_.header.ranks, matrix.entries);
  return fmt::format(
      "%%MatrixMarket matrix coordinate integer general\n"
      "% {} from row to column; rank r of MPI_COMM_WORLD is index r + 1.{:{}}\n{}\n",
      matrix.unit, "", 48 - size.size(), size);
}

void RecordingWriter::add_flows(std::vector<Flow> flows, int end) {
  const auto is_due = [&](const Flow& flow) { return flow.from < end; };
  std::ranges::copy_if(run_.counts.flows, std::back_inserter(flows), is_due);
  std::erase_if(run_.counts.flows, is_due);
  flows = summed(std::move(flows));
  run_file_.write(flow_lines(flows));
  for (Matrix* matrix : {&bytes_, &messages_}) {
    for (const Flow& flow : flows) {
      const Weight amount = flow.*matrix->amount;
      if (amount == 0) continue;
      matrix->file.write(fmt::format("{} {} {}\n", flow.from + 1, flow.to + 1, amount));
      matrix->total += static_cast<double>(amount);
      ++matrix->entries;
    }
  }
}

std::string RecordingWriter::publish(const RankLayout& layout) {
  add_flows({}, run_.header.ranks);
  run_file_.write(end_line);
  StagedFile ranks(folder_ / ranks_file_name);
  ranks.write(ranks_file_text(layout));
  for (Matrix* matrix : {&bytes_, &messages_}) matrix->file.overwrite_start(header_of(*matrix));
  const std::array files{&ranks, &run_file_, &messages_.file, &bytes_.file};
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
  if (bytes_.entries + messages_.entries == 0 && run_.is_empty())
    return fmt::format("the recording in {} is empty: no traffic was counted among the {} ranks",
                       folder_.string(), run_.header.ranks);
  return fmt::format("recorded {} among {} ranks in {}; 'toporank map' takes that folder",
                     byte_amount(bytes_.total + total_bytes(run_)), run_.header.ranks,
                     folder_.string());
}

std::optional<RunRecord> publish_snapshots(const fs::path& snapshots) {
  std::optional<RunRecord> run = read_run(snapshots);
  if (run) RecordingWriter(snapshots, *run).publish(layout_in(snapshots));
  remove_snapshots(snapshots);
  return run;
}

}  // namespace toporank
