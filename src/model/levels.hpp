#pragma once

#include <array>
#include <span>

namespace toporank {

/// From the top of the tree down. `core` stands for the slots themselves.
enum class LevelKind { switches, node, socket, numa, gpu_package, gpu, l3, core };

/// Where a slot is. Ids only tell siblings apart.
struct Location {
  /// Inside no one object of a level, as an unbound rank is: it shares that level with nobody.
  static constexpr int unknown = -1;

  int node = 0;
  int socket = 0;
  int numa = 0;
  int l3 = 0;
  int gpu_package = 0;  ///< This and the next are known only where the advisor hands out GPUs.
  int gpu = 0;

  void serialize(auto& archive) { archive(node, socket, numa, l3); }
};

/// All that differs between the kinds of level.
struct LevelTraits {
  LevelKind kind;
  const char* key;  ///< In options, JSON and stored files.
  const char* one;
  const char* many;
  const char* article;
  int Location::*id;  ///< Null for the levels that a Location does not tell.
  int default_distance;
};

inline constexpr std::array<LevelTraits, 8> level_table{{
    {LevelKind::switches, "switch", "switch", "switches", "a", nullptr, 200},
    {LevelKind::node, "node", "node", "nodes", "a", &Location::node, 100},
    {LevelKind::socket, "socket", "socket", "sockets", "a", &Location::socket, 10},
    {LevelKind::numa, "numa", "NUMA domain", "NUMA domains", "a", &Location::numa, 4},
    {LevelKind::gpu_package, "gpu_package", "GPU package", "GPU packages", "a",
     &Location::gpu_package, 4},
    {LevelKind::gpu, "gpu", "GPU", "GPUs", "a", &Location::gpu, 3},
    {LevelKind::l3, "l3", "L3 cache", "L3 caches", "an", &Location::l3, 2},
    {LevelKind::core, "core", "core", "cores", "a", nullptr, 1},
}};

constexpr const LevelTraits& traits_of(LevelKind kind) {
  return level_table[static_cast<int>(kind)];
}

/// The levels that a Location tells, from the node down.
inline constexpr auto located_levels = std::span(level_table).subspan<1, 6>();

/// Those of them that a rank's CPUs tell, and that files store.
inline constexpr std::array cpu_levels{traits_of(LevelKind::node), traits_of(LevelKind::socket),
                                       traits_of(LevelKind::numa), traits_of(LevelKind::l3)};

}  // namespace toporank
