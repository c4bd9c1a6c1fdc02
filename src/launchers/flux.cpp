#include <set>

#include "launchers/writers.hpp"

namespace toporank {

namespace {

size_t used_nodes(const RankLayout& layout) {
  std::set<int> nodes;
  for (const Binding& binding : layout.bindings) nodes.insert(binding.location.node);
  return nodes.size();
}

}  // namespace

LaunchFiles write_flux(const LaunchRequest& request) {
  LaunchFiles launch{
      {{request.path, host_on_each_line(request.layout)}},
      fmt::format("flux run -N {} -n {} --taskmap=hostfile:{}", used_nodes(request.layout),
                  request.layout.bindings.size(), path_word(request.path))};
  add_binding_wrapper(launch, request, "FLUX_TASK_RANK", "-o cpu-affinity=off");
  return launch;
}

}  // namespace toporank
