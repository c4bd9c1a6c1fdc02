#pragma once

#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "io/text_file.hpp"

namespace toporank {

struct Host {
  std::string name;
  int slots = 0;  ///< Zero for a bare name, which is one slot to Hydra and all cores to Open MPI.
};

/// Reads a Hydra, Open MPI, PBS, LSF or Grid Engine host file. Hosts keep the order in which they
/// first appear, and a host's lines add up.
std::vector<Host> read_host_file(const TextFile& file);

/// Reads "a:4,b:4" or "n[01-16]".
std::vector<Host> parse_hosts(std::string_view list);

/// The hosts of the Slurm, PBS, LSF or Grid Engine job that the variables describe; none outside a
/// job.
std::vector<Host> hosts_of_job(
    const std::function<const char*(const char*)>& variable = std::getenv);

}  // namespace toporank
