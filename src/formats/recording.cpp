#include "formats/recording.hpp"

#include <algorithm>
#include <cmath>

#include "formats/graph_file.hpp"
#include "formats/layout_file.hpp"
#include "formats/run_file.hpp"
#include "formats/snapshots.hpp"
#include "model/run_traffic.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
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

bool is_recording(const fs::path& folder) {
  return is_there(folder / traffic_file_name) || is_there(folder / ranks_file_name) ||
         is_there(folder / unfinished_folder_name);
}

Recording read_recording(const fs::path& folder) {
  const fs::path unfinished = folder / unfinished_folder_name;
  if (auto run = read_snapshots(unfinished))
    return recording_of(std::move(*run), layout_in(unfinished), unfinished);
  if (is_there(unfinished) && !is_there(folder / traffic_file_name)) {
    fail(Fault::input,
         "{}: the recording is empty: its run ended before all ranks had written a snapshot, or "
         "not all of its hosts share this folder",
         printable(folder.string()));
  }
  Recording recording = read_published(folder);
  recording.is_stale = is_there(unfinished);
  return recording;
}

RecordingWriter::RecordingWriter(const fs::path& folder, int ranks)
    : folder_(folder),
      ranks_(ranks),
      bytes_{StagedFile(folder / traffic_file_name), "Bytes"},
      messages_{StagedFile(folder / messages_file_name), "Messages"} {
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
  remove_snapshots(folder_ / unfinished_folder_name);
}

std::optional<RunRecord> publish_snapshots(const fs::path& folder) {
  std::optional<RunRecord> run = read_snapshots(folder / unfinished_folder_name);
  if (!run) return run;
  std::vector<std::vector<Flow>> from(run->header.ranks);
  for (const Flow& flow : run->counts.flows) from[flow.from].push_back(flow);
  RecordingWriter writer(folder, run->header.ranks);
  for (std::vector<Flow>& flows : from) writer.add_flows_of_next_rank(std::move(flows));
  writer.publish(layout_in(folder / unfinished_folder_name),
                 {run->header, {{}, run->counts.groups, run->counts.times}, true});
  return run;
}

}  // namespace toporank
