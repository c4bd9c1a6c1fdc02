#include "pmpi/world/start_conditions.hpp"

#include <glob.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "pmpi/protocol.h"

namespace toporank {
namespace {

namespace fs = std::filesystem;
using Environment = std::map<std::string, std::string>;

constexpr int filter_hashes = 4;
constexpr std::array gpu_variables{"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                   "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"};

/// Launchers, transports and logins set these for the place where a process runs. Another launch
/// would have given a rank other values too.
bool describes_the_place(std::string_view name) {
  constexpr std::array prefixes{"OMPI_",   "OPAL_", "ORTE_",     "PRTE_",  "PMI",        "HYDRA_",
                                "HYDI_",   "MPIR_", "MPI_LOCAL", "I_MPI_", "MV2_",       "MVP_",
                                "MPIRUN_", "SLURM", "SRUN_",     "PALS_",  "ALPS_",      "FLUX_",
                                "JSM_",    "LSB_",  "LS_",       "PBS_",   "SLINGSHOT_", "HFI_",
                                "IPATH_",  "PSM",   "UCX_",      "FI_",    "HWLOC_",     "SSH_",
                                "XDG_",    "DBUS_", "TOPORANK_"};
  constexpr std::array names{
      "HOSTNAME",    "HOST",       "TMPDIR",       "PATH",       "LD_LIBRARY_PATH",
      "LD_PRELOAD",  "PWD",        "OLDPWD",       "SHLVL",      "_",
      "DISPLAY",     "KRB5CCNAME", "ASAN_OPTIONS", "OMP_PLACES", "GOMP_CPU_AFFINITY",
      "KMP_AFFINITY"};
  const auto is_name = [&](const char* known) { return name == known; };
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](const char* prefix) { return name.starts_with(prefix); }) ||
         std::any_of(names.begin(), names.end(), is_name) ||
         std::any_of(gpu_variables.begin(), gpu_variables.end(), is_name);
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

/// As the process got it: what a program sets itself, it sets on whichever rank it has.
Environment environment_of(pid_t process) {
  Environment environment;
  const std::string entries = process_file(process, "environ");
  for (const std::string_view entry : words(entries, std::string_view("\0", 1))) {
    const size_t equals = std::min(entry.find('='), entry.size());
    environment.emplace(entry.substr(0, equals), entry.substr(equals));
  }
  return environment;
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
  if (stream != STDIN_FILENO) return 0;
  if (!S_ISFIFO(status.st_mode)) return status.st_mode & S_IFMT;
  int waiting = 0;
  ioctl(stream, FIONREAD, &waiting);
  return waiting > 0 || process_link(launched, name) != target ? digest(target, getpid()) : S_IFIFO;
}

}  // namespace

StartConditions StartConditions::observe() {
  StartConditions start;
  start.program = fs::read_symlink("/proc/self/exe");
  start.arguments = process_file(getpid(), "cmdline");
  start.arguments.erase(0, start.arguments.find('\0') + 1);
  start.directory = digest(process_link(getpid(), "cwd"));
  const Environment own = environment_of(getpid());
  const pid_t launched = launched_process(own);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    start.streams = mix(start.streams, stream_digest(stream, launched));
  Environment daemons = environment_of(parent_of(launched));
  for (const auto& [name, value] : own) {
    if (!describes_the_place(name))
      start.variables.push_back({name, digest(value), daemons[name] == value});
  }
  return start;
}

void NameFilter::add(std::string_view name) {
  for (int i = 0; i < filter_hashes; ++i) {
    const std::uint64_t bit = digest(name, i);
    words_[bit / 64 % words_.size()] |= std::uint64_t{1} << bit % 64;
  }
}

bool NameFilter::contains(std::string_view name) const {
  NameFilter with_name = *this;
  with_name.add(name);
  return with_name.words_ == words_;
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
