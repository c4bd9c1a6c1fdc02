#include "launchers/writers.hpp"

namespace toporank {

LaunchFiles write_intel(const LaunchRequest& request) {
  const RankLayout& layout = request.layout;
  std::string text;
  for (size_t first = 0, end = 0; first < layout.bindings.size(); first = end) {
    while (end < layout.bindings.size() && host_of(layout, end) == host_of(layout, first)) ++end;
    text += fmt::format("{}:{}\n", host_of(layout, first), end - first);
  }
  LaunchFiles launch{
      {{request.path, text}},
      fmt::format("I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0 mpiexec -machinefile {} -n {}",
                  path_word(request.path), layout.bindings.size())};
  add_binding_wrapper(launch, request, "PMI_RANK", "-env I_MPI_PIN 0");
  return launch;
}

}  // namespace toporank
