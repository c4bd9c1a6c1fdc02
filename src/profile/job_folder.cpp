#include "profile/job_folder.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "formats/graph_file.hpp"
#include "io/output_files.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view run_header =
    "%%MatrixMarket matrix coordinate integer general\n% toporank-run, version 1\n";

// The folder may be one that the user also keeps other things in, so only these are ever removed.
constexpr const char* job_pattern = "*.[0-9]*-ranks.????????????????";
constexpr const char* run_pattern = "run-[0-9]?????????*.mtx";
constexpr const char* placement_pattern = "placement-????????????????.json";
constexpr const char* temporary_pattern = ".toporank-????????";

fs::file_time_type changed(const fs::path& path) {
  std::error_code gone;
  return fs::last_write_time(path, gone);
}

/// In descending order of name. Another job may remove any of them at any time.
std::vector<fs::path> entries(const fs::path& folder, const char* pattern) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
       next.increment(error)) {
    if (fnmatch(pattern, next->path().filename().c_str(), 0) == 0) found.push_back(next->path());
  }
  std::sort(found.rbegin(), found.rend());
  return found;
}

std::vector<fs::path> newest_first(std::vector<fs::path> paths) {
  std::vector<std::pair<fs::file_time_type, fs::path>> dated;
  for (fs::path& path : paths) dated.emplace_back(changed(path), std::move(path));
  std::sort(dated.rbegin(), dated.rend());
  for (size_t i = 0; i < dated.size(); ++i) paths[i] = std::move(dated[i].second);
  return paths;
}

void discard(const fs::path& path) {
  std::error_code ignored;
  fs::remove(path, ignored);
}

void keep_first(size_t count, const std::vector<fs::path>& paths) {
  for (size_t i = count; i < paths.size(); ++i) discard(paths[i]);
}

/// What killed jobs have left behind.
void sweep(const fs::path& folder) {
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  for (const fs::path& path : entries(folder, temporary_pattern)) {
    if (changed(path) < yesterday) discard(path);
  }
}

std::uintmax_t bytes_in(const fs::path& job) {
  std::uintmax_t total = 0;
  for (const fs::path& path : entries(job, "*")) {
    std::error_code gone;
    if (const auto size = fs::file_size(path, gone); !gone) total += size;
  }
  return total;
}

/// The program's name is there only for people to read.
std::string label_of(std::string_view program) {
  constexpr size_t longest = 40;
  std::string label(program.substr(0, longest));
  for (char& c : label) {
    if ((c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9')) c = '_';
  }
  return label;
}

}  // namespace

JobFolder::JobFolder(const fs::path& profile, std::string_view program, int ranks,
                     std::uint64_t key, ProfileLimits limits)
    : folder_(profile / fmt::format("{}.{}-ranks.{:016x}", label_of(program), ranks, key)),
      ranks_(ranks),
      limits_(limits) {}

template <class Read>
auto JobFolder::read_or_discard(const fs::path& path, Read read) {
  std::optional<decltype(read(TextFile("", "")))> result;
  try {
    result = read(TextFile::read(path));
  } catch (const Error& error) {
    std::error_code ignored;
    if (fs::exists(path, ignored)) damage_ = error.what();
    discard(path);
  }
  return result;
}

std::vector<Traffic> JobFolder::recent_runs() {
  const auto read_run = [&](const TextFile& file) {
    if (!file.text().starts_with(run_header) || !file.text().ends_with('\n'))
      file.fail_at(1, "it is cut short, or is not the traffic of a run");
    Graph graph = read_matrix_market(file).graph;
    if (graph.vertex_count() != ranks_)
      file.fail_at(3, fmt::format("it has {} ranks, not {}", graph.vertex_count(), ranks_));
    return Traffic(std::move(graph));
  };
  std::vector<Traffic> runs;
  for (const fs::path& path : entries(folder_, run_pattern)) {
    if (runs.size() == limits_.runs) break;
    if (auto run = read_or_discard(path, read_run)) runs.push_back(std::move(*run));
  }
  return runs;
}

void JobFolder::add_run(std::span<const Edge> traffic) const {
  std::string text = fmt::format("{0}{1} {1} {2}\n", run_header, ranks_, traffic.size());
  for (const Edge& edge : traffic)
    fmt::format_to(std::back_inserter(text), "{} {} {}\n", edge.from + 1, edge.to + 1, edge.weight);
  // Runs are numbered, since the clocks of hosts differ. Two at once may share a number.
  const auto earlier = entries(folder_, run_pattern);
  const std::uint32_t last =
      earlier.empty()
          ? 0
          : parse_number<std::uint32_t>(earlier[0].filename().string().substr(4, 10)).value_or(0);
  store(fmt::format("run-{:010}-{:08x}.mtx", last + 1, std::random_device()()), text);
}

std::optional<PlacementFile> JobFolder::placement(std::uint64_t key) {
  return read_or_discard(
      folder_ / fmt::format("placement-{:016x}.json", key), [&](const TextFile& file) {
        PlacementFile placement = read_placement_file(file);
        if (std::ssize(placement.layout.bindings) != ranks_) {
          file.fail_at(
              1, fmt::format("it has {} ranks, not {}", placement.layout.bindings.size(), ranks_));
        }
        return placement;
      });
}

void JobFolder::keep_placement(std::uint64_t key, const PlacementFile& placement) const {
  store(fmt::format("placement-{:016x}.json", key), placement_file_text(placement));
}

void JobFolder::store(const std::string& name, std::string_view text) const {
  make_folder(folder_);
  StagedFile file(folder_ / name);
  file.write(text);
  file.commit();
  trim();
}

void JobFolder::trim() const {
  keep_first(limits_.runs, entries(folder_, run_pattern));
  keep_first(limits_.placements, newest_first(entries(folder_, placement_pattern)));
  sweep(folder_);
  sweep(folder_.parent_path());
  size_t jobs = 1;
  std::uintmax_t bytes = bytes_in(folder_);
  for (const fs::path& job : newest_first(entries(folder_.parent_path(), job_pattern))) {
    if (job.filename() == folder_.filename()) continue;
    bytes += bytes_in(job);
    if (++jobs <= limits_.jobs && bytes <= limits_.bytes) continue;
    for (const char* pattern : {run_pattern, placement_pattern, temporary_pattern})
      keep_first(0, entries(job, pattern));
    rmdir(job.c_str());
  }
}

}  // namespace toporank
