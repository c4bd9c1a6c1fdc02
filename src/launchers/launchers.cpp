#include "launchers/launchers.hpp"

#include <set>

#include "launchers/formats.hpp"
#include "launchers/hydra.hpp"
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
      {"hydra", "toporank.machines", Reach::block_cyclic, true, false, write_hydra,
       read_machine_file},
      {"hydra-rankmap", "toporank.machines", Reach::rankmap, true, false, write_hydra,
       read_machine_file},
      {"openmpi", "toporank.rankfile", Reach::anywhere, true, false, write_openmpi, read_rankfile},
      {"slurm", "toporank.hosts", Reach::same_slots, true, true, write_slurm, read_machine_file},
      {"cray", "MPICH_RANK_ORDER", Reach::same_slots, false, true, write_cray, read_rank_order},
      {"pals", "MPICH_RANK_ORDER", Reach::same_slots, false, false, write_pals, read_rank_order},
      {"intel", "toporank.machines", Reach::anywhere, true, false, write_intel, read_machine_file},
      {"flux", "toporank.hosts", Reach::same_slots, true, true, write_flux, read_machine_file},
  };
  return all;
}

const Launcher& launcher_named(const std::string& name) {
  const bool in_pbs_job =
      (std::getenv("PBS_NODEFILE") || std::getenv("PBS_JOBID")) && !std::getenv("SLURM_JOB_ID");
  const std::string wanted = lower(name) == "cray" && in_pbs_job ? "pals" : lower(name);
  std::vector<std::string> names;
  for (const Launcher& launcher : launchers()) {
    if (launcher.name == wanted) return launcher;
    names.push_back(launcher.name);
  }
  fail(Fault::usage, "--format: {} is not valid; the choices are slots, {}", excerpt(name),
       join(names, ", "));
}

const Launcher* launcher_of(const TextFile& file) {
  int rows = 0;
  int named_rows = 0;
  bool has_lists = false;
  for (Lines lines(file); lines.next_content('#'); ++rows) {
    const std::string text = lower(lines.text().substr(0, lines.text().find('#')));
    if (text.starts_with("rank ") && text.find('=') != std::string::npos)
      return &launcher_named("openmpi");
    const bool is_named = text.find_first_not_of("0123456789+-,; \t") != std::string::npos;
    named_rows += is_named;
    has_lists |= !is_named && words(text, ",- \t").size() > 1;
  }
  // A file of numbers may have a title.
  if (2 * named_rows > rows) return &launcher_named("hydra");
  const bool is_order = has_lists || upper(file.name()).find("RANK_ORDER") != std::string::npos;
  return is_order ? &launcher_named("cray") : nullptr;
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

std::string path_word(const std::string& path) {
  if (printable(path) != path) {
    fail(Fault::usage, "the file name {} has a control character", excerpt(path));
  }
  return shell_word(path.starts_with('/') || path.starts_with("./") ? path : "./" + path);
}

}  // namespace toporank
