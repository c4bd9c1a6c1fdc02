#include <toporank/toporank.h>

#include <algorithm>
#include <array>

#include "api/entry.hpp"
#include "hardware/switches.hpp"
#include "model/limits.hpp"
#include "model/random.hpp"
#include "plan/dims.hpp"
#include "runtime/locate.hpp"
#include "runtime/whole_topology.hpp"

using namespace toporank;

struct toporank_stencil {
  StencilMaker make;  ///< For MPI's row-major axes.
  bool is_column_major = false;
};

namespace {

void require_dimensions(int ndims) {
  if (ndims < 1 || ndims > limits::grid_dimensions) {
    throw MpiFailure(MPI_ERR_DIMS,
                     fmt::format("ndims is {}, not 1 to {}", ndims, limits::grid_dimensions));
  }
}

std::vector<Weight> weights_or_ones(const int* weights, int count) {
  std::vector<Weight> result(count, 1);
  if (weights) result.assign(weights, weights + count);
  for (const Weight weight : result) require(weight >= 0, "a weight is negative");
  return result;
}

StencilMaker for_any_sides(Stencil stencil) {
  return [stencil = std::move(stencil)](const std::vector<int>&) { return stencil; };
}

int new_stencil(int ndims, toporank_stencil** stencil, const std::function<StencilMaker()>& make) {
  return as_status([&] {
    require(stencil, "the result's pointer is null");
    *stencil = nullptr;
    require_dimensions(ndims);
    *stencil = new toporank_stencil{make()};
  });
}

}  // namespace

int toporank_stencil_create(int ndims, int count, const int offsets[], const int weights[],
                            toporank_stencil** stencil) {
  return new_stencil(ndims, stencil, [&] {
    require(count >= 0 && count <= limits::stencil_offsets && (offsets || count == 0),
            "the offsets are missing, or their count is out of range");
    Stencil given;
    const int* step = offsets;
    for (const Weight weight : weights_or_ones(weights, count)) {
      given.push_back({{step, step + ndims}, weight});
      step += ndims;
    }
    return for_any_sides(std::move(given));
  });
}

int toporank_stencil_star(int ndims, int radius, const int weights[], toporank_stencil** stencil) {
  return new_stencil(ndims, stencil, [&] {
    return for_any_sides(star_stencil(ndims, radius, weights_or_ones(weights, ndims)));
  });
}

int toporank_stencil_box(int ndims, int radius, const int weights[], toporank_stencil** stencil) {
  return new_stencil(ndims, stencil, [&] {
    return for_any_sides(box_stencil(ndims, radius, weights_or_ones(weights, ndims)));
  });
}

int toporank_stencil_lines(int ndims, const int weights[], toporank_stencil** stencil) {
  return new_stencil(ndims, stencil, [&] {
    return [axes = weights_or_ones(weights, ndims)](const std::vector<int>& sides) {
      return lines_stencil(sides, axes);
    };
  });
}

int toporank_stencil_block(int ndims, const int extents[], int halo, int diagonals, int order,
                           toporank_stencil** stencil) {
  const int status = new_stencil(ndims, stencil, [&] {
    require(order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN,
            "the order is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN");
    require(extents && halo > 0 && *std::min_element(extents, extents + ndims) > 0,
            "the extents are missing, or an extent or the halo is not positive");
    std::vector<int> block(extents, extents + ndims);
    if (order == MPI_ORDER_FORTRAN) std::reverse(block.begin(), block.end());
    return for_any_sides(block_stencil(block, halo, diagonals != 0));
  });
  if (status == MPI_SUCCESS) (*stencil)->is_column_major = order == MPI_ORDER_FORTRAN;
  return status;
}

void toporank_stencil_free(toporank_stencil* stencil) { delete stencil; }

int toporank_cart_create(MPI_Comm comm, int ndims, const int dims[], const int periods[],
                         const toporank_stencil* stencil, MPI_Info info, MPI_Comm* cart_comm) {
  std::array<std::array<int, limits::grid_dimensions>, 2> reversed{};
  // Bad arguments are left for the collective step, so that all ranks fail together.
  if (stencil && stencil->is_column_major && dims && periods && ndims > 0 &&
      ndims <= limits::grid_dimensions) {
    std::reverse_copy(dims, dims + ndims, reversed[0].begin());
    std::reverse_copy(periods, periods + ndims, reversed[1].begin());
    dims = reversed[0].data();
    periods = reversed[1].data();
  }
  CartesianTopology grid(ndims, dims, periods, stencil ? &stencil->make : nullptr);
  return create_communicator(__func__, comm, grid, info, true, cart_comm);
}

int toporank_dims_create(MPI_Comm comm, int ndims, const int extents[], const int periods[],
                         int dims[]) {
  return as_status([&] {
    require_intracommunicator(comm);
    const OwnedComm private_comm = private_split(comm);
    const Channel channel(private_comm.get());
    std::vector<bool> periodic;
    const Agreement agreement = agree(channel, MPI_INFO_NULL, true, [&](const Options&) {
      require_dimensions(ndims);
      require(extents && dims, "the extents or the dimensions are missing");
      std::uint64_t hash = 0;
      for (int d = 0; d < ndims; ++d) {
        require(extents[d] > 0 && dims[d] >= 0,
                "an extent is not positive, or a dimension is negative");
        periodic.push_back(periods && periods[d] != 0);
        hash = mix(mix(mix(hash, extents[d]), dims[d]), periodic.back());
      }
      return std::vector<Claim>{
          {"the mesh or the fixed dimensions", hash, Claim::Difference::failure}};
    });

    const RankLayout layout = locate(channel);
    LocalWork work;
    // The other ranks give zeros, so the maxima are the root's sides.
    std::array<std::int64_t, limits::grid_dimensions> sides{};
    work.run(Phase::plan, [&] {
      if (!channel.is_root()) return;
      const Options& options = agreement.options;
      std::ranges::copy(
          choose_process_grid({extents, extents + ndims}, periodic, {dims, dims + ndims},
                              machine_of(layout, channel.size(), options.switches).machine,
                              options.distances),
          sides.begin());
    });
    channel.settle(work, std::span(sides).first(ndims));
    std::copy_n(sides.begin(), ndims, dims);
  });
}
