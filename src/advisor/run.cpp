#include "advisor/commands.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "core/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? value : "";
}

fs::path find_drop_in(const std::string& given) {
  const fs::path bin = fs::canonical("/proc/self/exe").parent_path();
  constexpr const char* name = "libtoporank_pmpi.so";
  const auto places = given.empty()
                          ? std::vector{bin / TOPORANK_BIN_TO_LIB / name, bin / "../lib" / name}
                          : std::vector<fs::path>{given};
  for (const fs::path& place : places) {
    if (!fs::exists(place)) continue;
    fs::path library = fs::canonical(place);
    if (library.string().find_first_of(" :") != std::string::npos) {
      fail(Fault::usage, "LD_PRELOAD cannot hold {}, whose path has a blank or a colon",
           printable(library.string()));
    }
    return library;
  }
  fail(Fault::usage, "{} is missing; build with MPI, or name the drop-in with --preload",
       printable(places.front().lexically_normal().string()));
}

/// Hydra and srun pass the whole environment on; Open MPI passes only what it is told to.
bool is_open_mpi(const std::string& launcher) {
  const std::string search = launcher.find('/') == std::string::npos ? variable("PATH") : ".";
  for (const std::string_view folder : words(search, ":")) {
    std::error_code missing;
    const fs::path program = fs::canonical(fs::path(folder) / launcher, missing);
    if (missing) continue;
    const fs::path name = program.filename();
    return name == "orterun" || name == "prterun" ||
           (name == "mpirun" && fs::exists(program.parent_path() / "ompi_info"));
  }
  return false;
}

std::vector<std::string> forwarding(const std::vector<std::string>& command) {
  std::vector<std::string> names{"LD_PRELOAD"};
  for (const OptionSpec& spec : option_table()) {
    if (!variable(spec.variable()).empty()) names.push_back(spec.variable());
  }
  // Open MPI refuses -x beside this list.
  constexpr const char* list = "OMPI_MCA_mca_base_env_list";
  if (!variable(list).empty()) {
    setenv(list, (variable(list) + ";" + join(names, ";")).c_str(), 1);
    return command;
  }
  std::vector<std::string> result;
  for (const std::string& argument : command) {
    result.push_back(argument);
    if (result.size() > 1 && argument != ":") continue;
    for (const std::string& name : names) result.insert(result.end(), {"-x", name});
  }
  return result;
}

std::vector<std::string> prepare_launch(const RunFlags& flags) {
  std::string preload = find_drop_in(flags.preload);
  if (const std::string others = variable("LD_PRELOAD"); !others.empty()) preload += ":" + others;
  setenv("LD_PRELOAD", preload.c_str(), 1);
  for (const auto& [name, value] : flags.variables) setenv(name.c_str(), value.c_str(), 1);
  return is_open_mpi(flags.command.front()) ? forwarding(flags.command) : flags.command;
}

/// Like a shell, exits with 127 or 126 if the command cannot be run.
[[noreturn]] void become(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  for (const std::string& argument : command)
    arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
  const int cause = errno;
  fmt::print(stderr, "toporank: cannot run {}: {}\n", printable(command.front()),
             std::strerror(cause));
  _exit(cause == ENOENT ? 127 : 126);
}

}  // namespace

void check_launch(const RunFlags& flags) {
  if (flags.command.empty())
    fail(Fault::usage, "give the launch command after --, as in: -- mpiexec -n 4 ./app");
  find_drop_in(flags.preload);
}

void run_command(const RunFlags& flags) {
  check_launch(flags);
  become(prepare_launch(flags));
}

}  // namespace toporank
