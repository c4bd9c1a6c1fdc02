#pragma once

#include "core/options.hpp"
#include "runtime/channel.hpp"

/// The folder that mode=record writes. Both calls are collective over `world`, say what goes wrong,
/// and never fail the job.
namespace toporank {

/// Starts the recorder if the folder can be written.
void begin_recording(const Channel& world, const Options& options);

void end_recording(const Channel& world);

}  // namespace toporank
