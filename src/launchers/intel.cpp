#include "launchers/binding_wrapper.hpp"
#include "launchers/formats.hpp"

namespace toporank {

LaunchFiles write_intel(const LaunchRequest& request) {
  const RankLayout& layout = request.layout;
  std::string text;
  for (const NodeBlock& run : runs_of(nodes_of(layout)))
    text += fmt::format("{}:{}\n", layout.nodes[run.first].host, run.each);
  LaunchFiles launch{
      {{request.path, text}},
      fmt::format("I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0 mpiexec -machinefile {} -n {}",
                  path_word(request.path), layout.bindings.size())};
  add_binding_wrapper(launch, request, "PMI_RANK", "-genv I_MPI_PIN 0");
  return launch;
}

}  // namespace toporank
