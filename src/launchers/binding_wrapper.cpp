#include "launchers/binding_wrapper.hpp"

#include <fmt/ranges.h>

#include <map>

#include "launchers/formats.hpp"

namespace toporank {
namespace {

constexpr std::string_view share_function = R"sh(
# share FROM TO OF: that part of the CPUs that this node allows, in whole cores if there are enough.
share() {
  lscpu -p=SOCKET,CORE,CPU | sort -t, -k1,1n -k2,2n -k3,3n |
    awk -F, -v from="$1" -v to="$2" -v of="$3" -v allowed="$(taskset -cp $$)" '
      BEGIN {
        sub(/.* /, "", allowed)
        for (i = split(allowed, ranges, ","); i > 0; i--) {
          last = split(ranges[i], ends, "-")
          for (cpu = ends[1] + 0; cpu <= ends[last] + 0; cpu++) is_allowed[cpu] = 1
        }
      }
      !/^#/ && $3 in is_allowed {
        if ($1 FS $2 != core) { core = $1 FS $2; cores++ }
        cpus[++threads] = $3
        core_of[threads] = cores
      }
      END {
        units = cores >= of ? cores : threads
        first = int(from * units / of) + 1
        for (i = 1; i <= threads; i++) {
          unit = cores >= of ? core_of[i] : i
          if (unit == first || (unit > first && unit <= int(to * units / of))) list = list "," cpus[i]
        }
        print list == "" ? allowed : substr(list, 2)
      }'
}
)sh";

struct GpuSettings {
  const char* variable;
  const char* preparation;  ///< So that the variable alone decides, and counts in PCI order.
};

GpuSettings settings_of(GpuVendor vendor) {
  if (vendor == GpuVendor::amd)
    return {"ROCR_VISIBLE_DEVICES",
            "unset HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES GPU_DEVICE_ORDINAL"};
  if (vendor == GpuVendor::intel)
    return {"ZE_AFFINITY_MASK",
            "export ZE_ENABLE_PCI_ID_DEVICE_ORDER=1 ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE"};
  return {"CUDA_VISIBLE_DEVICES", "export CUDA_DEVICE_ORDER=PCI_BUS_ID"};
}

/// For each rank, the command that the program's words follow.
std::vector<std::string> commands_of(const LaunchRequest& request) {
  const std::vector<Binding>& bindings = request.layout.bindings;
  const auto width_of = [](const Binding& slot) { return std::max<size_t>(1, slot.cores.size()); };
  std::vector<size_t> total_on(request.layout.nodes.size());
  std::vector<size_t> given_on(total_on.size());
  for (const Binding& slot : bindings) total_on[slot.location.node] += width_of(slot);
  std::vector<std::string> commands(bindings.size());
  for (const int rank : ranks_in_slot_order(request)) {
    const Binding& slot = bindings[rank];
    std::string& command = commands[rank];
    if (!slot.gpus.empty()) {
      command = fmt::format("export {}={}; ", settings_of(request.gpu_vendor).variable,
                            fmt::join(slot.gpus, ","));
    }
    command += "exec ";
    if (request.binds_relatively) {
      size_t& given = given_on[slot.location.node];
      command += fmt::format("taskset -c \"$(share {} {} {})\" ", given, given + width_of(slot),
                             total_on[slot.location.node]);
      given += width_of(slot);
    } else if (!slot.cpus.empty()) {
      command += fmt::format("taskset -c {} ", as_ranges(slot.cpus));
    }
  }
  return commands;
}

void add_script(LaunchFiles& launch, const LaunchRequest& request,
                const std::vector<std::string>& commands, std::string_view variable,
                std::string_view no_binding) {
  std::map<std::string_view, std::vector<int>> ranks_with;
  for (int rank = 0; rank < std::ssize(commands); ++rank)
    ranks_with[commands[rank]].push_back(rank);
  if (ranks_with.size() == 1 && ranks_with.contains("exec ")) return;
  std::string script =
      "#!/bin/sh\n# Written by toporank: runs its arguments on this rank's CPUs.\n";
  if (request.binds_relatively) script += share_function;
  if (!request.layout.bindings.front().gpus.empty())
    script += fmt::format("{}\n", settings_of(request.gpu_vendor).preparation);
  script += fmt::format("case ${{{}:?}} in\n", variable);
  for (const auto& [command, ranks] : ranks_with)
    script += fmt::format("  {}) {}\"$@\" ;;\n", fmt::join(ranks, "|"), command);
  script += fmt::format("esac\necho \"$0: the placement has no rank ${}\" >&2\nexit 1\n", variable);
  launch.files.push_back({request.path + ".bind.sh", script, true});
  if (!no_binding.empty()) launch.command += fmt::format(" {}", no_binding);
  launch.command += " " + path_word(launch.files.back().path);
}

}  // namespace

void add_binding_wrapper(LaunchFiles& launch, const LaunchRequest& request,
                         std::string_view rank_variable, std::string_view no_binding) {
  add_script(launch, request, commands_of(request), rank_variable, no_binding);
}

void add_local_binding_wrapper(LaunchFiles& launch, const LaunchRequest& request,
                               std::string_view local_rank_variable, std::string_view no_binding) {
  const std::vector<std::string> commands = commands_of(request);
  std::vector<std::string> local_commands;
  std::vector<size_t> next_on(request.layout.nodes.size());
  for (const int rank : ranks_in_slot_order(request)) {
    const size_t place = next_on[request.layout.bindings[rank].location.node]++;
    if (place == local_commands.size()) local_commands.push_back(commands[rank]);
    if (local_commands[place] != commands[rank]) {
      fail(Fault::usage,
           "this format can hand out GPUs only if all nodes are alike and have as many ranks; "
           "--format slurm has no such limit");
    }
  }
  add_script(launch, request, local_commands, local_rank_variable, no_binding);
}

}  // namespace toporank
