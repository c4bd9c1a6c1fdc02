#pragma once

#include <cstdint>

/// Input past these is refused before memory is spent on it. docs/limits.md lists them for users.
namespace toporank::limits {

inline constexpr int ranks = 1 << 24;
inline constexpr int hosts = 1 << 20;
inline constexpr int cpus_per_node = 1 << 13;
inline constexpr std::int64_t edges = std::int64_t{1} << 28;
inline constexpr std::int64_t total_weight = std::int64_t{1} << 62;
inline constexpr std::int64_t file_bytes = std::int64_t{1} << 32;
inline constexpr int distance = 1'000'000;
inline constexpr int grid_dimensions = 32;
inline constexpr int stencil_offsets = 1 << 16;
inline constexpr int switch_tiers = 16;
inline constexpr int switch_links = 1 << 22;
inline constexpr int yaml_depth = 64;
inline constexpr int yaml_bytes = 1 << 27;

}  // namespace toporank::limits
