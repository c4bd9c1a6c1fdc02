#include "pmpi/world/start_conditions.hpp"

#include <fcntl.h>
#include <glob.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "io/job_protocol.h"
#include "model/error.hpp"
#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

constexpr int filter_hashes = 4;
constexpr std::array gpu_variables{"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                   "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"};

bool is_among(std::string_view name, std::initializer_list<std::string_view> patterns) {
  return std::any_of(patterns.begin(), patterns.end(), [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : name == pattern;
  });
}

/// Launchers, transports and binding scripts set these for the slot in which a process runs.
/// Another launch would have given a rank other values too.
bool describes_the_slot(std::string_view name) {
  return is_among(name, {"OMPI_*",
                         "OPAL_*",
                         "ORTE_*",
                         "PRTE_*",
                         "PMI_*",
                         "PMIX_*",
                         "HYDRA_*",
                         "HYDI_*",
                         "MPIR_*",
                         "MPI_LOCAL*",
                         "I_MPI_*",
                         "MV2_*",
                         "MVP_*",
                         "MPIRUN_*",
                         "SLURM_*",
                         "PALS_*",
                         "ALPS_*",
                         "FLUX_TASK_*",
                         "FLUX_PMI_*",
                         "JSM_*",
                         "HFI_*",
                         "IPATH_*",
                         "PSM2_*",
                         "PSM3_*",
                         "UCX_*",
                         "FI_CXI_*",
                         "FI_PSM*",
                         "FI_VERBS_*",
                         "HWLOC_*",
                         "TOPORANK_*",
                         "OMP_PLACES",
                         "GOMP_CPU_AFFINITY",
                         "KMP_AFFINITY",
                         "PWD",
                         "OLDPWD",
                         "SHLVL",
                         "_",
                         "LD_PRELOAD",
                         "ASAN_OPTIONS"}) ||
         std::find(gpu_variables.begin(), gpu_variables.end(), name) != gpu_variables.end();
}

/// Schedulers and logins set these for a host, so they count only where they differ inside one.
bool describes_the_host(std::string_view name) {
  return is_among(name, {"SLURMD_*", "SRUN_*", "FLUX_*", "LSB_*", "LS_*", "PBS_*", "SLINGSHOT_*",
                         "FI_*", "SSH_*", "XDG_*", "DBUS_*", "HOSTNAME", "HOST", "TMPDIR", "PATH",
                         "LD_LIBRARY_PATH", "DISPLAY", "KRB5CCNAME"});
}

/// Empty if the process is another user's, as a scheduler's daemon is.
std::string process_file(pid_t process, const char* name) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/{}", process, name)).rdbuf();
  return text.str();
}

std::string process_link(pid_t process, std::string_view name) {
  std::error_code closed;
  return fs::read_symlink(fmt::format("/proc/{}/{}", process, name), closed);
}

pid_t parent_of(pid_t process) {
  const std::string status = process_file(process, "status");
  std::string_view rest = status;
  rest.remove_prefix(std::min(rest.find("\nPPid:"), rest.size()));
  take_word(rest);
  return parse_number<pid_t>(take_word(rest)).value_or(0);
}

/// The process that the launcher started: the last of our ancestors that has our rank.
pid_t launched_process(const Environment& own) {
  pid_t process = getpid();
  for (const char* name : {TOPORANK_RANK_VARIABLES}) {
    if (!own.contains(name)) continue;
    while (environment_of(parent_of(process))[name] == own.at(name)) process = parent_of(process);
    break;
  }
  return process;
}

/// A file goes by its path. The launcher's pipes are all alike, but a wrapper's is one of a kind.
std::uint64_t stream_digest(int stream, pid_t launched) {
  const std::string name = fmt::format("fd/{}", stream);
  const std::string target = process_link(getpid(), name);
  struct stat status {};
  if (fstat(stream, &status) != 0) return 0;
  if (S_ISREG(status.st_mode)) return digest(target);
  int waiting = 0;
  if (stream == STDIN_FILENO) ioctl(stream, FIONREAD, &waiting);
  if (S_ISFIFO(status.st_mode) && (waiting > 0 || process_link(launched, name) != target))
    return digest(target, getpid());
  return stream == STDIN_FILENO ? status.st_mode & S_IFMT : 0;
}

/// The further files and pipes that a wrapper may have opened for this rank.
std::uint64_t other_streams_digest(std::string_view arguments, pid_t daemon) {
  if (arguments.find("/dev/fd/") != std::string_view::npos ||
      arguments.find("/proc/self/fd/") != std::string_view::npos)
    return std::random_device()();
  std::uint64_t sum = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd")) {
    const int stream = parse_number<int>(entry.path().filename().string()).value_or(0);
    const std::string name = fmt::format("fd/{}", stream);
    std::error_code closed;
    if (stream <= STDERR_FILENO || !entry.is_regular_file(closed) || fcntl(stream, F_GETFD) != 0)
      continue;
    const std::string target = process_link(getpid(), name);
    if (target != process_link(daemon, name)) sum += digest(target, stream);
  }
  return sum;
}

}  // namespace

Environment environment_of(pid_t process) {
  Environment environment;
  const std::string entries = process_file(process, "environ");
  for (const std::string_view entry : words(entries, std::string_view("\0", 1))) {
    const size_t equals = std::min(entry.find('='), entry.size());
    environment.emplace(entry.substr(0, equals), entry.substr(equals));
  }
  return environment;
}

StartConditions StartConditions::observe() {
  StartConditions start;
  start.program = fs::read_symlink("/proc/self/exe");
  start.arguments = process_file(getpid(), "cmdline");
  start.arguments.erase(0, start.arguments.find('\0') + 1);
  start.directory = digest(process_link(getpid(), "cwd"));
  const Environment own = environment_of(getpid());
  const pid_t launched = launched_process(own);
  start.streams = other_streams_digest(start.arguments, parent_of(launched));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    start.streams = mix(start.streams, stream_digest(stream, launched));
  Environment daemons = environment_of(parent_of(launched));
  for (const auto& [name, value] : own) {
    if (describes_the_slot(name)) continue;
    (describes_the_host(name) ? start.host_variables : start.variables)
        .push_back({name, digest(value), daemons[name] == value});
  }
  return start;
}

NameFilter::NameFilter(const StartConditions& start, Size size) : size_(size) {
  for (const Variable& variable : start.variables) {
    if (!variable.is_from_host) add(variable.name);
  }
}

void NameFilter::add(std::string_view name) {
  for (int i = 0; i < filter_hashes; ++i) {
    const std::uint64_t bit = digest(name, i);
    words_[bit / 64 % size_] |= std::uint64_t{1} << bit % 64;
  }
}

bool NameFilter::contains(std::string_view name) const {
  NameFilter with_name = *this;
  with_name.add(name);
  return with_name.words_ == words_;
}

/// With a sixteenth of the bits set, one name in 65,536 passes for another.
bool NameFilter::is_crowded() const {
  size_t bits = 0;
  for (const std::uint64_t word : words_) bits += std::popcount(word);
  return bits > size_ * 64 / 16;
}

int gpus_named_in_environment() {
  int fewest = -1;
  for (const char* name : gpu_variables) {
    const char* list = std::getenv(name);
    if (!list) continue;
    auto devices = words(list, ", ");
    std::erase_if(devices, [](std::string_view id) { return id == "-1" || id == "NoDevFiles"; });
    const int count = static_cast<int>(devices.size());
    fewest = fewest < 0 ? count : std::min(fewest, count);
  }
  return fewest;
}

std::uint64_t hardware_digest() {
  glob_t devices{};
  glob("/dev/{nvidia[0-9]*,dri/renderD*,accel/accel*}", GLOB_BRACE | GLOB_NOSORT, nullptr,
       &devices);
  std::uint64_t result = mix(devices.gl_pathc, sysconf(_SC_NPROCESSORS_CONF));
  globfree(&devices);
  for (const char* name : {"HWLOC_XMLFILE", "HWLOC_SYNTHETIC"}) {
    if (const char* value = std::getenv(name)) result = digest(value, result);
  }
  return result;
}

}  // namespace toporank
