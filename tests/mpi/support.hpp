#pragma once

#include <gmock/gmock.h>
#include <sched.h>
#include <toporank/toporank.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "reorder/constructors.hpp"

using testing::ElementsAre;
using testing::HasSubstr;

inline int rank_in(MPI_Comm comm) {
  int rank = -1;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

inline int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

inline int world_rank() { return rank_in(MPI_COMM_WORLD); }
inline int world_size() { return size_of(MPI_COMM_WORLD); }

inline std::vector<int> from_all(MPI_Comm comm, int mine) {
  std::vector<int> all(size_of(comm));
  MPI_Allgather(&mine, 1, MPI_INT, all.data(), 1, MPI_INT, comm);
  return all;
}

inline bool same_on_all(int mine) {
  return from_all(MPI_COMM_WORLD, mine) == std::vector(world_size(), mine);
}

inline int class_of(int code) {
  int error_class = 0;
  MPI_Error_class(code, &error_class);
  return error_class;
}

struct Comm {
  MPI_Comm value = MPI_COMM_NULL;
  int status = MPI_SUCCESS;

  Comm() = default;
  Comm(Comm&& other) noexcept
      : value(std::exchange(other.value, MPI_COMM_NULL)), status(other.status) {}
  ~Comm() {
    if (value != MPI_COMM_NULL) MPI_Comm_free(&value);
  }
  operator MPI_Comm() const { return value; }
};

inline Comm split(MPI_Comm comm, int colour, int key) {
  Comm result;
  MPI_Comm_split(comm, colour, key, &result.value);
  return result;
}

inline Comm duplicate(MPI_Comm comm) {
  Comm result;
  MPI_Comm_dup(comm, &result.value);
  return result;
}

struct Info {
  MPI_Info value = MPI_INFO_NULL;

  explicit Info(const std::map<std::string, std::string>& options) {
    MPI_Info_create(&value);
    for (const auto& [name, text] : options)
      MPI_Info_set(value, ("toporank_" + name).c_str(), text.c_str());
  }
  ~Info() { MPI_Info_free(&value); }
  operator MPI_Info() const { return value; }
};

inline Info info_with(const std::map<std::string, std::string>& options) { return Info(options); }

/// Sets an option in the environment for a scope.
struct Variable {
  const char* name;
  Variable(const char* name, const char* value) : name(name) { setenv(name, value, 1); }
  ~Variable() { unsetenv(name); }
};

/// A number for this rank's node, or on a single node for its socket: found without toporank.
inline int place() {
  Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node.value);
  const int first = from_all(node, world_rank()).front();
  if (size_of(node) < world_size() || !std::getenv("HWLOC_SYNTHETIC")) return first;
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  return CPU_ISSET(0, &cpus) || CPU_ISSET(1, &cpus) || CPU_ISSET(2, &cpus) || CPU_ISSET(3, &cpus)
             ? 0
             : 1;
}

/// One rank's arguments to the adjacent constructor.
struct Lists {
  std::vector<int> sources, source_weights, destinations, destination_weights;
  bool weighted = true;
  bool operator==(const Lists&) const = default;
};

struct Arc {
  int from, to, weight;
};

inline Lists lists_of(int rank, const std::vector<Arc>& arcs, bool weighted = true) {
  Lists lists;
  lists.weighted = weighted;
  for (const Arc& arc : arcs) {
    if (arc.to == rank) lists.sources.push_back(arc.from);
    if (arc.to == rank && weighted) lists.source_weights.push_back(arc.weight);
    if (arc.from == rank) lists.destinations.push_back(arc.to);
    if (arc.from == rank && weighted) lists.destination_weights.push_back(arc.weight);
  }
  return lists;
}

inline std::vector<Arc> ring(int size) {
  std::vector<Arc> arcs;
  for (int rank = 0; rank < size; ++rank) arcs.push_back({rank, (rank + 1) % size, 1 + rank});
  return arcs;
}

inline Lists lists_in(MPI_Comm comm) {
  int in = 0;
  int out = 0;
  int weighted = 0;
  MPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
  Lists lists{std::vector<int>(in + 1), std::vector<int>(in + 1), std::vector<int>(out + 1),
              std::vector<int>(out + 1), weighted != 0};
  MPI_Dist_graph_neighbors(
      comm, in, lists.sources.data(), weighted ? lists.source_weights.data() : MPI_UNWEIGHTED, out,
      lists.destinations.data(), weighted ? lists.destination_weights.data() : MPI_UNWEIGHTED);
  lists.sources.resize(in);
  lists.destinations.resize(out);
  lists.source_weights.resize(weighted ? in : 0);
  lists.destination_weights.resize(weighted ? out : 0);
  return lists;
}

struct Door {
  const char* name;
  decltype(&MPI_Dist_graph_create_adjacent) adjacent;
  decltype(&MPI_Dist_graph_create) general;

  bool is_library() const { return name == std::string("Library"); }

  /// Empty lists are passed as null pointers.
  Comm create(MPI_Comm comm, const Lists& lists, MPI_Info info = MPI_INFO_NULL,
              int reorder = 1) const {
    const auto weights = [&](const std::vector<int>& list) -> const int* {
      return !lists.weighted ? MPI_UNWEIGHTED : list.empty() ? MPI_WEIGHTS_EMPTY : list.data();
    };
    Comm result;
    result.status = adjacent(comm, static_cast<int>(lists.sources.size()), lists.sources.data(),
                             weights(lists.source_weights),
                             static_cast<int>(lists.destinations.size()), lists.destinations.data(),
                             weights(lists.destination_weights), info, reorder, &result.value);
    return result;
  }
};

/// For a program that is declared, as main() makes this one.
inline const Door drop_in{"DropIn",
                          [](auto... arguments) {
                            return toporank::create_adjacent(PMPI_Dist_graph_create_adjacent,
                                                             arguments...);
                          },
                          [](auto... arguments) {
                            return toporank::create_general(PMPI_Dist_graph_create, arguments...);
                          }};
inline const Door library{"Library", toporank_dist_graph_create_adjacent,
                          toporank_dist_graph_create};

#define ON_BOTH_DOORS(Suite)                                                \
  INSTANTIATE_TEST_SUITE_P(Doors, Suite, testing::Values(drop_in, library), \
                           [](const auto& door) { return door.param.name; })

#define NEEDS_RANKS(least) \
  if (world_size() < (least)) GTEST_SKIP() << "needs " << (least) << " ranks"

/// The role contract: this process has its new rank's lists, and hears from those roles.
inline void expect_plays_its_role(MPI_Comm graph, const std::vector<Arc>& arcs,
                                  bool weighted = true) {
  const int role = rank_in(graph);
  const Lists expected = lists_of(role, arcs, weighted);
  EXPECT_TRUE(lists_in(graph) == expected);
  std::vector<int> heard(expected.sources.size() + 1);
  EXPECT_EQ(MPI_Neighbor_allgather(&role, 1, MPI_INT, heard.data(), 1, MPI_INT, graph),
            MPI_SUCCESS);
  heard.pop_back();
  EXPECT_EQ(heard, expected.sources);
}
