#include "runs/job_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "io/folders.hpp"
#include "io/output_files.hpp"
#include "model/text.hpp"
#include "runs/stored_run.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

// The folder may be one that the user also keeps other things in, so only these are ever removed.
constexpr const char* job_pattern = "*.[0-9]*-ranks.????????????????";
constexpr const char* run_pattern = "run-[0-9]??????????????????.txt";
constexpr const char* partial_pattern = "run-[0-9]??????????????????.partial";
constexpr const char* any_run_pattern = "run-[0-9]??????????????????.[tp][xa][tr]*";
constexpr const char* hold_pattern = "run-[0-9]??????????????????.held-*";
constexpr const char* placement_pattern = "placement-????????????????.json";
constexpr const char* trial_pattern = "trial-????????????????.json";
constexpr const char* temporary_pattern = ".toporank-????????";

/// Whatever way the path is spelt, as with a slash at its end.
fs::path real_path(const fs::path& path) {
  std::error_code missing;
  return fs::canonical(path, missing);
}

bool is_named_like(const char* pattern, const fs::path& path) {
  return fnmatch(pattern, path.filename().c_str(), 0) == 0;
}

fs::file_time_type changed(const fs::path& path) {
  std::error_code gone;
  return fs::last_write_time(path, gone);
}

/// Runs are named by their numbers, so this puts the last one first.
std::vector<fs::path> descending(std::vector<fs::path> paths) {
  std::reverse(paths.begin(), paths.end());
  return paths;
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
  if (path.extension() == ".partial") remove_snapshots(path);
  fs::remove(path, ignored);
}

void keep_first(size_t count, const std::vector<fs::path>& paths) {
  for (size_t i = count; i < paths.size(); ++i) discard(paths[i]);
}

/// What killed jobs have left behind.
void sweep(const fs::path& folder) {
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  // A folder is the receipt of a launch, which may run for weeks.
  const auto last_month = yesterday - std::chrono::days(30);
  std::error_code ignored;
  for (const fs::path& path : entries_of(folder, temporary_pattern)) {
    if (changed(path) < (fs::is_directory(path, ignored) ? last_month : yesterday))
      fs::remove_all(path, ignored);
  }
}

/// On the disk, where the empty slots of snapshots take no room.
std::uintmax_t bytes_in(const fs::path& folder) {
  std::uintmax_t total = 0;
  for (const fs::path& path : entries_of(folder)) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) continue;
    total += S_ISDIR(status.st_mode)
                 ? bytes_in(path)
                 : std::min<std::uintmax_t>(status.st_size, 512 * status.st_blocks);
  }
  return total;
}

int ranks_in_name(const fs::path& folder) {
  const std::string size = folder.stem().extension();
  const auto parts = words(size, ".-");
  return parts.empty() ? 0 : parse_number<int>(parts.front()).value_or(0);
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

/// A program's whole name means its own jobs, and not those of programs with longer names.
std::vector<JobFolder> jobs_called(const std::string& start, const fs::path& profile) {
  std::vector<JobFolder> jobs;
  for (const std::string& prefix : {label_of(start) + ".", start}) {
    jobs = JobFolder::all_in(profile);
    std::erase_if(jobs, [&](const JobFolder& job) { return !job.name().starts_with(prefix); });
    if (!jobs.empty()) break;
  }
  return jobs;
}

}  // namespace

JobFolder::JobFolder(const fs::path& profile, std::string_view program, int ranks,
                     std::uint64_t key, ProfileLimits limits)
    : folder_(profile / fmt::format("{}.{}-ranks.{:016x}", label_of(program), ranks, key)),
      ranks_(ranks),
      limits_(limits) {}

JobFolder::JobFolder(fs::path folder, bool removes_damage)
    : folder_(std::move(folder)), ranks_(ranks_in_name(folder_)), removes_damage_(removes_damage) {}

std::vector<JobFolder> JobFolder::all_in(const fs::path& profile) {
  std::vector<JobFolder> jobs;
  for (const fs::path& folder : newest_first(entries_of(profile, job_pattern))) {
    if (ranks_in_name(folder) > 0) jobs.push_back({folder, false});
  }
  return jobs;
}

JobFolder JobFolder::named(const std::string& start, const fs::path& profile) {
  const std::vector<JobFolder> jobs = jobs_called(start, profile);
  if (jobs.empty())
    fail(Fault::usage, "no job in {} has a name that starts with {}", printable(profile.string()),
         excerpt(start));
  if (jobs.size() > 1) {
    fail(Fault::usage, "{} is the start of {} jobs' names, such as {} and {}; give more of it",
         excerpt(start), jobs.size(), printable(jobs[0].name()), printable(jobs[1].name()));
  }
  return jobs.front();
}

bool JobFolder::may_name_one(const std::string& start, const fs::path& profile) {
  return fnmatch(job_pattern, start.c_str(), FNM_PATHNAME) == 0 ||
         !jobs_called(start, profile).empty();
}

std::optional<JobFolder> JobFolder::at(const fs::path& folder) {
  JobFolder job(real_path(folder), false);
  if (is_named_like(job_pattern, job.folder_)) return job;
  if (entries_of(folder, any_run_pattern).empty()) return std::nullopt;
  job.ranks_ = 0;  // A copy's name does not tell.
  return job;
}

template <class Read>
auto JobFolder::read_or_discard(const fs::path& path, Read read) {
  decltype(read()) result;
  try {
    result = read();
  } catch (const Error& error) {
    std::error_code ignored;
    if (!fs::exists(path, ignored)) return result;
    // Another user's file, or a later release's, is not damaged.
    const bool drops =
        removes_damage_ && access(path.c_str(), R_OK) == 0 && error.fault() != Fault::version;
    damage_ = fmt::format("{}: {}", drops ? "a damaged file was dropped" : "a file was passed over",
                          error.what());
    if (drops) discard(path);
  }
  return result;
}

std::vector<RunRecord> JobFolder::recent_runs() {
  std::vector<RunRecord> runs;
  size_t whole = 0;
  for (const fs::path& path : descending(entries_of(folder_, any_run_pattern))) {
    if (whole == limits_.runs) break;
    auto run = read_or_discard(path, [&] {
      auto read = read_run(path);
      if (read && ranks_ > 0 && read->header.ranks != ranks_)
        fail(Fault::input, "{}:2: it has {} ranks, not {}", printable(path.string()),
             read->header.ranks, ranks_);
      return read;
    });
    if (!run) continue;
    whole += !run->is_partial;
    runs.push_back(std::move(*run));
  }
  return runs;
}

/// Runs are numbered, since the clocks of hosts differ. Two at once may share a number.
fs::path JobFolder::path_of_next_run() const {
  const auto earlier = entries_of(folder_, any_run_pattern);
  const std::uint32_t last =
      earlier.empty()
          ? 0
          : parse_number<std::uint32_t>(earlier.back().filename().string().substr(4, 10))
                .value_or(0);
  return folder_ / fmt::format("run-{:010}-{:08x}.partial", last + 1, std::random_device()());
}

fs::path JobFolder::begin_run(const RunHeader& header) const {
  const bool is_new = !fs::exists(folder_);
  fs::path snapshots = path_of_next_run();
  make_own_folder();
  try {
    begin_snapshots(snapshots, header);
  } catch (const Error&) {
    remove_snapshots(snapshots);
  }
  trim_own_files();
  if (is_new) trim_other_jobs();
  return snapshots;
}

fs::path JobFolder::add_run(const RunRecord& run, const fs::path& snapshots) const {
  fs::path file =
      fs::path(snapshots.empty() ? path_of_next_run() : snapshots).replace_extension(".txt");
  make_own_folder();
  write_run(file, run);
  if (!snapshots.empty()) remove_snapshots(snapshots);
  // A run that has come this far has got over any signal, as Java and Julia do all the time.
  discard(hold_mark(file, Hold::failed));
  trim_own_files();
  trim_other_jobs();
  return file;
}

fs::path JobFolder::hold_mark(fs::path run, Hold hold) {
  return run.replace_extension(fmt::format(".held-{}", hold_names[static_cast<int>(hold)]));
}

void JobFolder::set_hold(const fs::path& run, Hold hold) {
  close(open(hold_mark(run, hold).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, owner_only));
}

std::optional<Hold> JobFolder::hold() const {
  const std::vector<fs::path> marks = entries_of(folder_, hold_pattern);
  for (const Hold hold : {Hold::differs, Hold::failed, Hold::slower, Hold::follows_nodes}) {
    if (std::ranges::any_of(marks,
                            [&](const fs::path& mark) { return mark == hold_mark(mark, hold); }))
      return hold;
  }
  return std::nullopt;
}

bool JobFolder::lift_hold() const {
  const std::vector<fs::path> marks = entries_of(folder_, hold_pattern);
  keep_first(0, marks);
  return !marks.empty();
}

fs::path JobFolder::path_of_placement(std::uint64_t key, Shelf shelf) const {
  return folder_ /
         fmt::format("{}-{:016x}.json", shelf == Shelf::trial ? "trial" : "placement", key);
}

std::optional<PlacementFile> JobFolder::placement(std::uint64_t key, Shelf shelf) {
  return read_or_discard(path_of_placement(key, shelf), [&] {
    const TextFile file = TextFile::read(path_of_placement(key, shelf));
    PlacementFile placement = read_placement_file(file);
    if (std::ssize(placement.layout.bindings) != ranks_)
      file.fail_at(
          1, fmt::format("it has {} ranks, not {}", placement.layout.bindings.size(), ranks_));
    return std::optional(std::move(placement));
  });
}

void JobFolder::keep_placement(std::uint64_t key, const PlacementFile& placement,
                               Shelf shelf) const {
  make_own_folder();
  StagedFile file(path_of_placement(key, shelf), owner_only);
  file.write(placement_file_text(placement));
  file.commit();
  trim_own_files();
}

void JobFolder::drop_trial(std::uint64_t key) const {
  discard(path_of_placement(key, Shelf::trial));
}

void JobFolder::forget() const {
  for (const char* pattern :
       {any_run_pattern, hold_pattern, placement_pattern, trial_pattern, temporary_pattern})
    keep_first(0, entries_of(folder_, pattern));
  rmdir(folder_.c_str());
}

/// A command line may hold a password.
void JobFolder::make_own_folder() const {
  make_private_folder(profile());
  make_private_folder(folder_);
}

void JobFolder::trim_own_files() const {
  keep_first(limits_.runs, descending(entries_of(folder_, run_pattern)));
  // One more, for the run that is going on.
  keep_first(limits_.runs + 1, descending(entries_of(folder_, partial_pattern)));
  for (const char* pattern : {placement_pattern, trial_pattern})
    keep_first(limits_.placements, newest_first(entries_of(folder_, pattern)));
  sweep(folder_);
}

void JobFolder::trim_other_jobs() const {
  sweep(folder_.parent_path());
  size_t jobs = 1;
  std::uintmax_t bytes = bytes_in(folder_);
  for (const JobFolder& job : all_in(folder_.parent_path())) {
    if (job.name() == name()) continue;
    bytes += bytes_in(job.folder_);
    if (++jobs > limits_.jobs || bytes > limits_.bytes) job.forget();
  }
}

}  // namespace toporank
