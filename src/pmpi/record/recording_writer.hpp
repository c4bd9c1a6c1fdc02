#pragma once

#include <filesystem>

#include "runtime/channel.hpp"

/// The folder that mode=record writes.
namespace toporank {

/// Throws if the folder cannot be written.
void prepare_recording(const std::filesystem::path& folder);

/// Collective. Stops the counter, and returns on the root how many bytes it has recorded.
double write_recording(const Channel& world, const std::filesystem::path& folder);

}  // namespace toporank
