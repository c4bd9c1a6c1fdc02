#include "formats/launchers.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/hydra.hpp"

namespace toporank {
namespace {

constexpr std::string_view alphanumeric =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

bool consists_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() &&
         text.find_first_not_of(std::string(alphanumeric).append(punctuation)) == std::string::npos;
}

const std::string& host_of(const RankLayout& layout, size_t rank) {
  return layout.nodes[layout.seats[rank].site.node].host;
}

std::string host_on_each_line(const RankLayout& layout) {
  std::string text;
  for (size_t rank = 0; rank < layout.seats.size(); ++rank) text += host_of(layout, rank) + "\n";
  return text;
}

size_t used_nodes(const RankLayout& layout) {
  std::set<int> nodes;
  for (const Seat& seat : layout.seats) nodes.insert(seat.site.node);
  return nodes.size();
}

/// For launchers whose one CPU list serves all nodes: each rank binds itself, if it has CPUs.
void add_binding_wrapper(LaunchFiles& launch, const LaunchRequest& request,
                         std::string_view rank_variable, std::string_view no_binding) {
  std::map<std::string, std::vector<std::string>> ranks_on;
  for (size_t rank = 0; rank < request.layout.seats.size(); ++rank) {
    ranks_on[as_ranges(request.layout.seats[rank].cpus)].push_back(std::to_string(rank));
  }
  if (ranks_on.size() == 1 && ranks_on.contains("")) return;
  std::string script = fmt::format(
      "#!/bin/sh\n# Written by toporank: runs its arguments on this rank's CPUs.\ncase ${{{}:?}} "
      "in\n",
      rank_variable);
  for (const auto& [cpus, ranks] : ranks_on) {
    script += fmt::format("  {}) exec {}\"$@\" ;;\n", join(ranks, "|"),
                          cpus.empty() ? "" : fmt::format("taskset -c {} ", cpus));
  }
  script +=
      fmt::format("esac\necho \"$0: the placement has no rank ${}\" >&2\nexit 1\n", rank_variable);
  launch.files.push_back({request.path + ".bind.sh", script, true});
  launch.command += fmt::format(" {} {}", no_binding, path_word(launch.files.back().path));
}

LaunchFiles write_openmpi(const LaunchRequest& request) {
  const std::vector<Seat>& seats = request.layout.seats;
  // A rankfile always binds, and slot=* binds to the first core. The sequential mapper need not.
  if (std::any_of(seats.begin(), seats.end(),
                  [](const Seat& seat) { return seat.cores.empty(); })) {
    return {{{request.path, host_on_each_line(request.layout)}},
            fmt::format("mpirun -n {} --hostfile {} --map-by seq --bind-to none", seats.size(),
                        path_word(request.path))};
  }
  constexpr size_t longest_entry = 63;  // Open MPI keeps "host slot=list" in 64 bytes.
  if (request.path.find_first_of(":,") != std::string::npos) {
    fail(Fault::usage, "Open MPI 5 cannot take a rankfile whose name has a colon or a comma");
  }
  std::string text;
  for (size_t rank = 0; rank < seats.size(); ++rank) {
    const std::string entry =
        fmt::format("{} slot={}", host_of(request.layout, rank), as_ranges(seats[rank].cores));
    if (entry.size() > longest_entry) {
      fail(Fault::input, "{} is too long for Open MPI's rankfile; use short host names",
           excerpt(entry));
    }
    text += fmt::format("rank {}={}\n", rank, entry);
  }
  return {{{request.path, text}},
          fmt::format("mpirun -n {} --rankfile {}", seats.size(), path_word(request.path))};
}

LaunchFiles write_slurm(const LaunchRequest& request) {
  LaunchFiles launch{{{request.path, host_on_each_line(request.layout)}},
                     fmt::format("SLURM_HOSTFILE={} srun -n {} --distribution=arbitrary",
                                 path_word(request.path), request.layout.seats.size())};
  launch.caveat =
      "Under --mpi=pmi2, this distribution costs MPICH and Intel MPI their shared memory. Use "
      "--mpi=pmix, or launch inside the job with --format hydra-rankmap or intel.";
  add_binding_wrapper(launch, request, "SLURM_PROCID", "--cpu-bind=none");
  return launch;
}

/// The inverse of the other files: the position is the slot, and the value is the rank.
LaunchFiles write_cray(const LaunchRequest& request) {
  const std::vector<Seat>& seats = request.layout.seats;
  std::vector<int> ranks(seats.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::sort(ranks.begin(), ranks.end(),
            [&](int a, int b) { return request.slot_of_rank[a] < request.slot_of_rank[b]; });
  std::string text;
  std::vector<int> on_node{0};
  for (size_t i = 0; i < ranks.size(); ++i) {
    const bool last = i + 1 == ranks.size();
    const bool ends_node = last || seats[ranks[i]].site.node != seats[ranks[i + 1]].site.node;
    text += fmt::format("{}{}", ranks[i], ends_node ? '\n' : ',');
    ++on_node.back();
    if (ends_node && !last) on_node.push_back(0);
  }
  // Only a job with equal counts, or one short last node, can be asked of srun with one number.
  const bool plain =
      std::count(on_node.begin(), on_node.end() - 1, on_node.front()) == std::ssize(on_node) - 1 &&
      on_node.back() <= on_node.front();
  const std::string layout =
      !plain ? "--distribution=block:block"
      : on_node.back() == on_node.front()
          ? fmt::format("--ntasks-per-node={} --distribution=block:block", on_node.front())
          : fmt::format("--ntasks-per-node={} --distribution=block:block,Pack", on_node.front());
  return {
      {{request.path, text}},
      fmt::format("MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE={} srun -N {} -n {} {}",
                  path_word(request.path), on_node.size(), seats.size(), layout),
      "This file only moves ranks between the slots that srun fills. Keep your binding flags: the "
      "score assumes that slots follow each other socket by socket."};
}

LaunchFiles write_intel(const LaunchRequest& request) {
  const RankLayout& layout = request.layout;
  std::string text;
  for (size_t first = 0, end = 0; first < layout.seats.size(); first = end) {
    while (end < layout.seats.size() && host_of(layout, end) == host_of(layout, first)) ++end;
    text += fmt::format("{}:{}\n", host_of(layout, first), end - first);
  }
  LaunchFiles launch{
      {{request.path, text}},
      fmt::format("I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0 mpiexec -machinefile {} -n {}",
                  path_word(request.path), layout.seats.size())};
  add_binding_wrapper(launch, request, "PMI_RANK", "-env I_MPI_PIN 0");
  return launch;
}

LaunchFiles write_flux(const LaunchRequest& request) {
  LaunchFiles launch{
      {{request.path, host_on_each_line(request.layout)}},
      fmt::format("flux run -N {} -n {} --taskmap=hostfile:{}", used_nodes(request.layout),
                  request.layout.seats.size(), path_word(request.path))};
  add_binding_wrapper(launch, request, "FLUX_TASK_RANK", "-o cpu-affinity=off");
  return launch;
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
