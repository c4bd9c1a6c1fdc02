#include <set>

#include "launchers/binding_wrapper.hpp"
#include "launchers/formats.hpp"

namespace toporank {
namespace {

/// Flux leaves out a process mapping that is too long for a value of PMI.
bool overflows_pmi(const std::vector<int>& node_of_rank) {
  constexpr size_t longest_value = 1024;
  std::vector<NodeBlock> blocks;
  for (const NodeBlock& run : runs_of(node_of_rank)) {
    if (!blocks.empty() && blocks.back().is_continued_by(run.first, run.each)) {
      ++blocks.back().nodes;
    } else {
      blocks.push_back(run);
    }
  }
  size_t length = std::string_view("(vector)").size();
  for (const NodeBlock& block : blocks) length += 1 + block.text().size();
  return length > longest_value;
}

}  // namespace

LaunchFiles write_flux(const LaunchRequest& request) {
  const std::vector<int> nodes = nodes_of(request.layout);
  std::vector<std::string> hosts;
  for (const int node : std::set(nodes.begin(), nodes.end()))
    hosts.push_back(request.layout.nodes[node].host);
  LaunchFiles launch{
      {{request.path, host_on_each_line(request.layout)}},
      fmt::format("flux run -N {} -n {} --requires=host:{} --taskmap=hostfile:{}", hosts.size(),
                  nodes.size(), join(hosts, ","), path_word(request.path))};
  if (overflows_pmi(nodes)) {
    launch.caveat =
        "This task map passes the 1,024 bytes in which Flux tells MPICH which ranks share a node, "
        "so MPICH and its kin lose shared memory. 'toporank run' places the job without a map.";
  }
  add_binding_wrapper(launch, request, "FLUX_TASK_RANK", "-o cpu-affinity=off");
  return launch;
}

}  // namespace toporank
