#include <algorithm>

#include "launchers/writers.hpp"

namespace toporank {

LaunchFiles write_openmpi(const LaunchRequest& request) {
  const std::vector<Binding>& bindings = request.layout.bindings;
  // A rankfile always binds, and slot=* binds to the first core. The sequential mapper need not.
  if (std::any_of(bindings.begin(), bindings.end(),
                  [](const Binding& binding) { return binding.cores.empty(); })) {
    return {{{request.path, host_on_each_line(request.layout)}},
            fmt::format("mpirun -n {} --hostfile {} --map-by seq --bind-to none", bindings.size(),
                        path_word(request.path))};
  }
  constexpr size_t longest_entry = 63;  // Open MPI keeps "host slot=list" in 64 bytes.
  if (request.path.find_first_of(":,") != std::string::npos) {
    fail(Fault::usage, "Open MPI 5 cannot take a rankfile whose name has a colon or a comma");
  }
  std::string text;
  for (size_t rank = 0; rank < bindings.size(); ++rank) {
    const std::string entry =
        fmt::format("{} slot={}", host_of(request.layout, rank), as_ranges(bindings[rank].cores));
    if (entry.size() > longest_entry) {
      fail(Fault::input, "{} is too long for Open MPI's rankfile; use short host names",
           excerpt(entry));
    }
    text += fmt::format("rank {}={}\n", rank, entry);
  }
  return {{{request.path, text}},
          fmt::format("mpirun -n {} --rankfile {}", bindings.size(), path_word(request.path))};
}

}  // namespace toporank
