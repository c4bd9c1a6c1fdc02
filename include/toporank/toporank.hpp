// A thin C++17 layer over <toporank/toporank.h>, which states each call's contract. Failures throw
// toporank::Error, on all ranks of a collective call.
#pragma once

#include <toporank/toporank.h>

#include <memory>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace toporank {
inline namespace v0 {

class Error : public std::runtime_error {
 public:
  Error(int error_class, const char* message)
      : std::runtime_error(message), error_class_(error_class) {}
  int error_class() const { return error_class_; }

 private:
  int error_class_;
};

namespace support {

inline void check(int result) {
  if (result != MPI_SUCCESS) throw Error(result, toporank_last_error());
}

inline int count(const std::vector<int>& values) { return static_cast<int>(values.size()); }

/// A list of the wrong length is passed as a bad count, which fails on all ranks and not just here.
inline int count(const std::vector<int>& values, const std::vector<int>& parallel) {
  return values.size() == parallel.size() ? count(values) : -1;
}

inline const int* optional_weights(const std::vector<int>& weights, size_t expected) {
  if (weights.empty()) return nullptr;
  if (weights.size() != expected) throw Error(MPI_ERR_ARG, "the number of weights is wrong");
  return weights.data();
}

inline const int* edge_weights(const std::vector<int>& weights) {
  return weights.empty() ? MPI_WEIGHTS_EMPTY : weights.data();
}

template <class Item>
std::vector<Item> migrate(MPI_Comm comm, bool back, const std::vector<Item>& items) {
  static_assert(std::is_trivially_copyable_v<Item>, "use toporank_migrate with a datatype");
  std::vector<Item> received;
  const auto allocate = [](MPI_Count count, void* context) -> void* {
    auto& room = *static_cast<std::vector<Item>*>(context);
    try {
      room.resize(static_cast<size_t>(count));
    } catch (const std::exception&) {
      return nullptr;
    }
    return room.data();
  };
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(sizeof(Item), MPI_BYTE, &type);
  MPI_Type_commit(&type);
  const int result = toporank_migrate_into(
      comm, back, items.data(), static_cast<MPI_Count>(items.size()), type, allocate, &received);
  MPI_Type_free(&type);
  check(result);
  return received;
}

}  // namespace support

/// Which cells of a grid exchange how much. No weights means all ones.
class Stencil {
 public:
  /// The star of radius 1.
  Stencil() = default;

  explicit Stencil(const std::vector<std::vector<int>>& offsets,
                   const std::vector<int>& weights = {}) {
    std::vector<int> flat;
    for (const auto& offset : offsets) {
      if (offset.size() != offsets.front().size())
        throw Error(MPI_ERR_ARG, "the offsets differ in length");
      flat.insert(flat.end(), offset.begin(), offset.end());
    }
    *this = make(toporank_stencil_create, offsets.empty() ? 0 : support::count(offsets.front()),
                 static_cast<int>(offsets.size()), flat.data(),
                 support::optional_weights(weights, offsets.size()));
  }
  static Stencil star(int ndims, int radius = 1, const std::vector<int>& weights = {}) {
    return make(toporank_stencil_star, ndims, radius, support::optional_weights(weights, ndims));
  }
  static Stencil box(int ndims, int radius = 1, const std::vector<int>& weights = {}) {
    return make(toporank_stencil_box, ndims, radius, support::optional_weights(weights, ndims));
  }
  static Stencil lines(int ndims, const std::vector<int>& weights = {}) {
    return make(toporank_stencil_lines, ndims, support::optional_weights(weights, ndims));
  }
  static Stencil block(const std::vector<int>& extents, int halo = 1, bool diagonals = false,
                       int order = MPI_ORDER_C) {
    return make(toporank_stencil_block, support::count(extents), extents.data(), halo, diagonals,
                order);
  }

  const toporank_stencil* get() const { return handle_.get(); }

 private:
  template <class Create, class... Args>
  static Stencil make(Create create, Args... args) {
    toporank_stencil* handle = nullptr;
    support::check(create(args..., &handle));
    Stencil stencil;
    stencil.handle_.reset(handle, toporank_stencil_free);
    return stencil;
  }

  std::shared_ptr<toporank_stencil> handle_;
};

/// Collective, with reorder=1. The caller frees the communicator, here and below.
inline MPI_Comm dist_graph_create_adjacent(MPI_Comm comm, const std::vector<int>& sources,
                                           const std::vector<int>& source_weights,
                                           const std::vector<int>& destinations,
                                           const std::vector<int>& destination_weights,
                                           MPI_Info info = MPI_INFO_NULL) {
  MPI_Comm result = MPI_COMM_NULL;
  support::check(toporank_dist_graph_create_adjacent(
      comm, support::count(sources, source_weights), sources.data(),
      support::edge_weights(source_weights), support::count(destinations, destination_weights),
      destinations.data(), support::edge_weights(destination_weights), info, 1, &result));
  return result;
}

/// Collective, with reorder=1 and MPI_UNWEIGHTED.
inline MPI_Comm dist_graph_create_adjacent(MPI_Comm comm, const std::vector<int>& sources,
                                           const std::vector<int>& destinations,
                                           MPI_Info info = MPI_INFO_NULL) {
  MPI_Comm result = MPI_COMM_NULL;
  support::check(toporank_dist_graph_create_adjacent(
      comm, support::count(sources), sources.data(), MPI_UNWEIGHTED, support::count(destinations),
      destinations.data(), MPI_UNWEIGHTED, info, 1, &result));
  return result;
}

struct WeightedEdge {
  int source;
  int destination;
  int weight = 1;
};

/// Collective, with reorder=1. Any rank may give any edges.
inline MPI_Comm dist_graph_create(MPI_Comm comm, const std::vector<WeightedEdge>& edges,
                                  MPI_Info info = MPI_INFO_NULL) {
  std::vector<int> sources;
  std::vector<int> destinations;
  std::vector<int> weights;
  for (const WeightedEdge& edge : edges) {
    sources.push_back(edge.source);
    destinations.push_back(edge.destination);
    weights.push_back(edge.weight);
  }
  const std::vector<int> degrees(edges.size(), 1);
  MPI_Comm result = MPI_COMM_NULL;
  support::check(toporank_dist_graph_create(comm, support::count(sources), sources.data(),
                                            degrees.data(), destinations.data(),
                                            support::edge_weights(weights), info, 1, &result));
  return result;
}

/// Collective.
inline int compute_rank(MPI_Comm comm, const std::vector<int>& destinations,
                        const std::vector<int>& weights, MPI_Info info = MPI_INFO_NULL) {
  int rank = 0;
  support::check(toporank_compute_rank(comm, support::count(destinations, weights),
                                       destinations.data(), support::edge_weights(weights), info,
                                       &rank));
  return rank;
}

/// Collective. No periods means none.
inline MPI_Comm cart_create(MPI_Comm comm, const std::vector<int>& dims,
                            std::vector<int> periods = {}, const Stencil& stencil = {},
                            MPI_Info info = MPI_INFO_NULL) {
  if (periods.empty()) periods.resize(dims.size());
  MPI_Comm result = MPI_COMM_NULL;
  support::check(toporank_cart_create(comm, support::count(dims, periods), dims.data(),
                                      periods.data(), stencil.get(), info, &result));
  return result;
}

/// Collective. Entries of `fixed` above zero are kept.
inline std::vector<int> dims_create(MPI_Comm comm, const std::vector<int>& extents,
                                    std::vector<int> periods = {}, std::vector<int> fixed = {}) {
  if (periods.empty()) periods.resize(extents.size());
  if (fixed.empty()) fixed.resize(extents.size());
  const int ndims = periods.size() == fixed.size() ? support::count(extents, fixed) : -1;
  support::check(toporank_dims_create(comm, ndims, extents.data(), periods.data(), fixed.data()));
  return fixed;
}

/// Collective. The items are copied as bytes.
template <class Item>
std::vector<Item> migrate(MPI_Comm comm, const std::vector<Item>& items) {
  return support::migrate(comm, false, items);
}

/// Collective.
template <class Item>
std::vector<Item> migrate_back(MPI_Comm comm, const std::vector<Item>& items) {
  return support::migrate(comm, true, items);
}

/// Local. Lives as long as the communicator.
inline const toporank_report& report(MPI_Comm comm) {
  const toporank_report* result = nullptr;
  support::check(toporank_get_report(comm, &result));
  return *result;
}

/// Local. As toporank_get_figure().
inline double figure(MPI_Comm comm, const char* name) {
  double value = 0;
  support::check(toporank_get_figure(comm, name, &value));
  return value;
}

}  // namespace v0
}  // namespace toporank
