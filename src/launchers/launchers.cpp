#include "launchers/launchers.hpp"

#include <set>

#include "launchers/hydra.hpp"
#include "launchers/writers.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr std::string_view alphanumeric =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

bool consists_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() &&
         text.find_first_not_of(std::string(alphanumeric).append(punctuation)) == std::string::npos;
}

}  // namespace

const std::vector<Launcher>& launchers() {
  static const std::vector<Launcher> all{
      {"hydra", "toporank.machines", Reach::block_cyclic, true, write_hydra},
      {"hydra-rankmap", "toporank.machines", Reach::rankmap, true, write_hydra},
      {"openmpi", "toporank.rankfile", Reach::anywhere, true, write_openmpi},
      {"slurm", "toporank.hosts", Reach::same_slots, true, write_slurm},
      {"cray", "MPICH_RANK_ORDER", Reach::same_slots, false, write_cray},
      {"intel", "toporank.machines", Reach::anywhere, true, write_intel},
      {"flux", "toporank.hosts", Reach::same_slots, true, write_flux},
  };
  return all;
}

const Launcher& launcher_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Launcher& launcher : launchers()) {
    if (launcher.name == lower(name)) return launcher;
    names.push_back(launcher.name);
  }
  fail(Fault::usage, "--format: {} is not valid; the choices are slots, {}", excerpt(name),
       join(names, ", "));
}

void check_host_names(const std::vector<NodeIdentity>& nodes) {
  std::set<std::string_view> seen;
  for (const NodeIdentity& node : nodes) {
    if (node.host.empty())
      fail(Fault::usage, "this format names hosts: give --hosts or --hostfile");
    if (!consists_of(node.host, "._-") || !consists_of(node.host.substr(0, 1), "")) {
      fail(Fault::input,
           "host {} would break the launcher's file: a name starts with a letter or digit, and "
           "may also have '.', '_' and '-'",
           excerpt(node.host));
    }
    if (!seen.insert(node.host).second) {
      fail(Fault::input, "two nodes are both called {}; name them with --hosts",
           excerpt(node.host));
    }
  }
}

std::string shell_word(std::string_view text) {
  if (consists_of(text, "._-/+,:@")) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return word + "'";
}

std::string path_word(const std::string& path) {
  if (printable(path) != path) {
    fail(Fault::usage, "the file name {} has a control character", excerpt(path));
  }
  return shell_word(path.starts_with('/') || path.starts_with("./") ? path : "./" + path);
}

}  // namespace toporank
