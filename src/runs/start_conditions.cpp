#include "runs/start_conditions.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>

#include "hardware/own_cpus.hpp"
#include "hardware/processes.hpp"
#include "io/folders.hpp"
#include "io/job_protocol.h"
#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

using Kind = Condition::Kind;

constexpr std::array gpu_variables{"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                   "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"};

/// The patterns are parted by blanks, and may end in a star.
bool is_among(std::string_view name, std::string_view patterns) {
  return std::ranges::any_of(words(patterns), [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : name == pattern;
  });
}

/// Launchers, transports and binding scripts set these for the slot in which a process runs.
/// Another launch would have given a rank other values too.
bool describes_the_slot(std::string_view name) {
  return std::ranges::count(gpu_variables, name) > 0 ||
         is_among(
             name,
             "OMPI_* OPAL_* ORTE_* PRTE_* PMI_* PMIX_* HYDRA_* HYDI_* MPIR_* MPI_LOCAL* I_MPI_* "
             "MV2_* MVP_* MPIRUN_* SLURM_* PALS_* ALPS_* FLUX_TASK_* FLUX_PMI_* JSM_* HFI_* "
             "IPATH_* PSM2_* PSM3_* UCX_* FI_CXI_* FI_PSM* FI_VERBS_* HWLOC_* TOPORANK_* "
             "OMP_PLACES GOMP_CPU_AFFINITY KMP_AFFINITY PWD OLDPWD SHLVL _ LD_PRELOAD "
             "ASAN_OPTIONS");
}

/// Schedulers and logins set these for a host, through a daemon whose environment we may not read.
bool describes_the_host(std::string_view name) {
  return is_among(name,
                  "SLURMD_* SRUN_* FLUX_* LSB_* LS_* PBS_* SLINGSHOT_* FI_* SSH_* XDG_* DBUS_* "
                  "HOSTNAME HOST TMPDIR PATH LD_LIBRARY_PATH DISPLAY KRB5CCNAME");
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
  if (S_ISFIFO(status.st_mode) && process_link(launched, name) != target)
    return digest(target, getpid());
  return stream == STDIN_FILENO ? status.st_mode & S_IFMT : 0;
}

/// The start of what a pipe on standard input already holds, which stays there. Zero if nothing.
std::uint64_t waiting_input_digest() {
  std::array<int, 2> copy{};
  std::array<char, 1024> start{};
  if (pipe2(copy.data(), O_CLOEXEC | O_NONBLOCK) != 0) return 0;
  const bool is_copied = tee(STDIN_FILENO, copy[1], start.size(), SPLICE_F_NONBLOCK) > 0;
  const ssize_t length = is_copied ? read(copy[0], start.data(), start.size()) : 0;
  for (const int end : copy) close(end);
  return length > 0 ? digest({start.data(), static_cast<size_t>(length)}) : 0;
}

/// dash leaves the script that it has read open if the launcher has used up the numbers below ten.
bool is_shells_script(int stream) {
  return stream >= 10 && (fcntl(stream, F_GETFL) & O_ACCMODE) == O_RDONLY &&
         lseek(stream, 0, SEEK_CUR) > 0;
}

/// The further files and pipes that a wrapper may have opened for this rank.
std::uint64_t other_streams_digest(pid_t daemon) {
  const std::string arguments = process_file(getpid(), "cmdline");
  if (arguments.find("/dev/fd/") != std::string::npos ||
      arguments.find("/proc/self/fd/") != std::string::npos)
    return std::random_device()();
  std::uint64_t sum = 0;
  for (const fs::path& entry : entries_of("/proc/self/fd")) {
    const int stream = parse_number<int>(entry.filename().string()).value_or(0);
    const std::string name = fmt::format("fd/{}", stream);
    std::error_code closed;
    if (stream <= STDERR_FILENO || !fs::is_regular_file(entry, closed) ||
        fcntl(stream, F_GETFD) != 0)
      continue;
    const std::string target = process_link(getpid(), name);
    if (target != process_link(daemon, name) && !is_shells_script(stream))
      sum += digest(target, stream);
  }
  return sum;
}

}  // namespace

StartConditions observe_start(std::uint64_t command) {
  StartConditions start;
  const auto add = [&](const char* name, std::uint64_t value, bool may_be_the_hosts = false) {
    start[{Kind::setting, name}] = {value, may_be_the_hosts};
  };
  const Environment own = environment_of(getpid());
  const pid_t launched = launched_process(own);
  std::uint64_t streams = other_streams_digest(parent_of(launched));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    streams = mix(streams, stream_digest(stream, launched));
  add("their program or arguments", command);
  add("their directory", digest(process_link(getpid(), "cwd")));
  add("their standard input, output or other open files", streams);
  add("their number of cores", own_cpus().size());
  add("their number of GPUs", gpus_named_in_environment() + 2);
  for (const auto& [name, resource] : {std::pair("their limit on the stack", RLIMIT_STACK),
                                       {"their limit on memory", RLIMIT_AS},
                                       {"their limit on data", RLIMIT_DATA},
                                       {"their limit on locked memory", RLIMIT_MEMLOCK},
                                       {"their limit on open files", RLIMIT_NOFILE},
                                       {"their limit on the size of files", RLIMIT_FSIZE}}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    add(name, mix(limit.rlim_cur), true);
  }
  start[{Kind::waiting_input, "their standard input"}] = {waiting_input_digest(), false};
  Environment daemons = environment_of(parent_of(launched));
  for (const auto& [name, value] : own) {
    if (!describes_the_slot(name))
      start[{Kind::variable, name}] = {digest(value),
                                       describes_the_host(name) || daemons[name] == value};
  }
  return start;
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

std::uint64_t place_digest(const NodeIdentity& node, const std::string& switches) {
  glob_t devices{};
  glob("/dev/{nvidia[0-9]*,dri/renderD*,accel/accel*}", GLOB_BRACE | GLOB_NOSORT, nullptr,
       &devices);
  std::uint64_t result = mix(devices.gl_pathc, sysconf(_SC_NPROCESSORS_CONF));
  globfree(&devices);
  for (const char* name : {"HWLOC_XMLFILE", "HWLOC_SYNTHETIC"}) {
    if (const char* value = std::getenv(name)) result = digest(value, result);
  }
  for (const int cpu : own_cpus()) result = mix(result, cpu);
  if (!switches.empty()) result = digest(node.host, result);
  return digest(node.switch_address.substr(0, node.switch_address.rfind('.')), result);
}

}  // namespace toporank
