#pragma once

#include <filesystem>

#include "count/gather_run.hpp"
#include "runtime/channel.hpp"

/// The collective steps of mode=record.
namespace toporank {

/// Makes the folder for the snapshots, and returns it. Throws if that cannot be written.
std::filesystem::path begin_recording(const Channel& world, const std::filesystem::path& folder,
                                      const RunHeader& header);

/// Returns the line that ends the run, on the root.
std::string write_recording(const Channel& world, const std::filesystem::path& snapshots,
                            const RunHeader& header, FinalShare own);

}  // namespace toporank
