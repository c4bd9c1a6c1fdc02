#include "launchers/binding_wrapper.hpp"
#include "launchers/formats.hpp"

namespace toporank {

LaunchFiles write_slurm(const LaunchRequest& request) {
  LaunchFiles launch{{{request.path, host_on_each_line(request.layout)}},
                     fmt::format("SLURM_HOSTFILE={} srun -n {} --distribution=arbitrary",
                                 path_word(request.path), request.layout.bindings.size())};
  launch.caveat =
      "Under --mpi=pmi2, this distribution costs MPICH and Intel MPI their shared memory. Use "
      "--mpi=pmix, or launch inside the job with --format hydra-rankmap or intel.";
  add_binding_wrapper(launch, request, "SLURM_PROCID", "--cpu-bind=none");
  return launch;
}

}  // namespace toporank
