#pragma once

#include <string>

#include "model/run_record.hpp"

namespace toporank {

/// Each of the arguments ends in a NUL. A job's key mixes these digests of all its ranks.
std::uint64_t command_digest(std::string_view program, std::string_view arguments);

/// What all ranks of a learnt run ran, quoted for a shell; or empty if that is not known. `name` is
/// the job's, or a path through its folder.
std::string learnt_command(const RunHeader& header, std::string_view name);

}  // namespace toporank
