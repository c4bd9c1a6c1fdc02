#pragma once

#include <filesystem>

#include "model/run_record.hpp"
#include "runtime/channel.hpp"

/// Both are collective, and end the counting. Only the root's result is filled.
namespace toporank {

/// The run as a profile keeps it. Every job pays for this as it ends, so it makes four collective
/// calls, and the other ranks do not wait for the root, which alone may throw at the end.
RunRecord gather_run(const Channel& world, const RunHeader& header, std::int64_t max_edges);

/// Writes all flows, in place of these snapshots. Returns the closing line.
std::string record_run(const Channel& world, const RunHeader& header,
                       const std::filesystem::path& snapshots);

}  // namespace toporank
