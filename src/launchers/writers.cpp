#include "launchers/writers.hpp"

#include <map>

namespace toporank {

const std::string& host_of(const RankLayout& layout, size_t rank) {
  return layout.nodes[layout.bindings[rank].location.node].host;
}

std::string host_on_each_line(const RankLayout& layout) {
  std::string text;
  for (size_t rank = 0; rank < layout.bindings.size(); ++rank) text += host_of(layout, rank) + "\n";
  return text;
}

void add_binding_wrapper(LaunchFiles& launch, const LaunchRequest& request,
                         std::string_view rank_variable, std::string_view no_binding) {
  std::map<std::string, std::vector<std::string>> ranks_on;
  for (size_t rank = 0; rank < request.layout.bindings.size(); ++rank) {
    ranks_on[as_ranges(request.layout.bindings[rank].cpus)].push_back(std::to_string(rank));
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

}  // namespace toporank
