#pragma once

#include <functional>

#include "runtime/constructor_args.hpp"

namespace toporank {

/// A topology that every rank describes in full, so that no edge is ever gathered.
class WholeTopology : public ConstructorArgs {
 public:
  /// After examine().
  virtual Traffic traffic() const = 0;

  Traffic traffic_from(int /*comm_size*/, std::span<const Edge> /*edges*/) const override {
    return traffic();
  }
};

/// Gives a grid's stencil from its sides.
using StencilMaker = std::function<Stencil(const std::vector<int>& sides)>;

/// The arguments of MPI_Cart_create, and the traffic on the grid: by default between faces.
class CartesianTopology : public WholeTopology {
 public:
  CartesianTopology(int dimensions, const int* sides, const int* periods,
                    const StencilMaker* stencil = nullptr)
      : dimensions_(dimensions), sides_(sides), periods_(periods), stencil_(stencil) {}

  Claim examine(int comm_size) override;
  int member_count(int /*comm_size*/) const override { return grid_.cell_count(); }
  Traffic traffic() const override { return Traffic(grid_); }
  int construct(MPI_Comm comm, bool as_role, MPI_Comm* result) const override;

 private:
  int dimensions_;
  const int* sides_;
  const int* periods_;
  const StencilMaker* stencil_;
  Grid grid_{{}, {}, {}};
};

/// The arguments of MPI_Graph_create.
class GraphTopology : public WholeTopology {
 public:
  GraphTopology(int vertices, const int* index, const int* edges)
      : vertices_(vertices), index_(index), edges_(edges) {}

  Claim examine(int comm_size) override;
  int member_count(int /*comm_size*/) const override { return vertices_; }
  Traffic traffic() const override;
  int construct(MPI_Comm comm, bool as_role, MPI_Comm* result) const override;

 private:
  int vertices_;
  const int* index_;
  const int* edges_;
};

}  // namespace toporank
