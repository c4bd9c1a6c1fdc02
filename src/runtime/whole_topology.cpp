#include "runtime/whole_topology.hpp"

#include "model/random.hpp"

namespace toporank {

Claim CartesianTopology::examine(int comm_size) {
  if (dimensions_ < 0) throw MpiFailure(MPI_ERR_DIMS, "the number of dimensions is negative");
  require(dimensions_ == 0 || (sides_ && periods_), "the dimensions or the periods are missing");
  const std::vector<int> sides(sides_, sides_ + dimensions_);
  grid_ = Grid(sides, std::vector<bool>(periods_, periods_ + dimensions_),
               stencil_ ? (*stencil_)(sides) : star_stencil(dimensions_, 1));
  if (grid_.cell_count() > comm_size) {
    throw MpiFailure(MPI_ERR_DIMS, fmt::format("a grid of {} is larger than the {} ranks",
                                               grid_.cell_count(), comm_size));
  }
  std::uint64_t hash = 0;
  for (int d = 0; d < dimensions_; ++d) hash = mix(hash, 2 * sides[d] + grid_.periodic(d));
  for (const Offset& offset : grid_.stencil()) {
    hash = mix(hash, offset.weight);
    for (const int step : offset.step) hash = mix(hash, step);
  }
  return {"the grid or its stencil", hash, Claim::Difference::failure};
}

int CartesianTopology::construct(MPI_Comm comm, bool /*as_role*/, MPI_Comm* result) const {
  return PMPI_Cart_create(comm, dimensions_, sides_, periods_, 0, result);
}

Claim GraphTopology::examine(int comm_size) {
  require(vertices_ >= 0 && vertices_ <= comm_size, "the graph does not fit the communicator");
  require(vertices_ == 0 || index_, "the index is missing");
  std::uint64_t hash = 0;
  for (int v = 0, edge = 0; v < vertices_; ++v) {
    require(index_[v] >= edge && (index_[v] == 0 || edges_),
            "the index is not ascending, or the edges are missing");
    hash = mix(hash, index_[v]);
    for (; edge < index_[v]; ++edge) {
      require(edges_[edge] >= 0 && edges_[edge] < vertices_, "an edge leads outside the graph");
      hash = mix(hash, edges_[edge]);
    }
  }
  return {"the graph", hash, Claim::Difference::failure};
}

Traffic GraphTopology::traffic() const {
  std::vector<Edge> edges;
  for (int v = 0, edge = 0; v < vertices_; ++v) {
    for (; edge < index_[v]; ++edge) edges.push_back({v, edges_[edge], 1});
  }
  return Traffic(Graph(vertices_, edges));
}

int GraphTopology::construct(MPI_Comm comm, bool /*as_role*/, MPI_Comm* result) const {
  return PMPI_Graph_create(comm, vertices_, index_, edges_, 0, result);
}

}  // namespace toporank
