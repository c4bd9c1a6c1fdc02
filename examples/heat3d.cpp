// Explicit heat diffusion in a box. toporank chooses the process grid and places it.
//   heat3d [NX NY NZ [STEPS [PX PY PZ]]]     a zero among PX PY PZ leaves that side open
#include <array>

#include "results.hpp"

namespace {

using Triple = std::array<int, 3>;

/// One rank's cells, with a layer of ghosts.
class Block {
 public:
  Block(MPI_Comm grid, const std::vector<int>& mesh) : grid_(grid), mesh_(mesh) {
    Triple dims{};
    Triple periods{};
    Triple coords{};
    MPI_Cart_get(grid, 3, dims.data(), periods.data(), coords.data());
    for (int d = 0; d < 3; ++d) {
      first_[d] = mesh[d] * coords[d] / dims[d];
      size_[d] = mesh[d] * (coords[d] + 1) / dims[d] - first_[d];
      padded_[d] = size_[d] + 2;
    }
    field_.resize(static_cast<size_t>(padded_[0]) * padded_[1] * padded_[2]);
    next_ = field_;
    for_each_cell([&](int at, std::uint64_t cell) {
      field_[at] = static_cast<double>(scatter_bits(cell) % 1000);
    });
    for (int d = 0; d < 3; ++d) {
      Triple face = size_;
      face[d] = 1;
      const Triple corner{};
      MPI_Type_create_subarray(3, padded_.data(), face.data(), corner.data(), MPI_ORDER_C,
                               MPI_DOUBLE, &faces_[d]);
      MPI_Type_commit(&faces_[d]);
    }
  }
  ~Block() {
    for (MPI_Datatype& face : faces_) MPI_Type_free(&face);
  }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  void step() {
    exchange_ghosts();
    for_each_cell([&](int at, std::uint64_t) {
      double around = 0;
      for (int d = 0; d < 3; ++d) around += field_[at - stride(d)] + field_[at + stride(d)];
      next_[at] = field_[at] + 0.1 * (around - 6 * field_[at]);
    });
    field_.swap(next_);
  }

  std::uint64_t checksum() const {
    std::uint64_t sum = 0;
    for_each_cell([&](int at, std::uint64_t cell) { sum += cell_checksum(cell, field_[at]); });
    return sum;
  }

 private:
  int stride(int d) const { return d == 2 ? 1 : d == 1 ? padded_[2] : padded_[1] * padded_[2]; }

  template <class Visit>
  void for_each_cell(Visit visit) const {
    for (int x = 0; x < size_[0]; ++x) {
      for (int y = 0; y < size_[1]; ++y) {
        const std::uint64_t row =
            (static_cast<std::uint64_t>(first_[0] + x) * mesh_[1] + first_[1] + y) * mesh_[2];
        for (int z = 0; z < size_[2]; ++z)
          visit((x + 1) * stride(0) + (y + 1) * stride(1) + z + 1, row + first_[2] + z);
      }
    }
  }

  void exchange_ghosts() {
    std::vector<MPI_Request> requests;
    for (int d = 0; d < 3; ++d) {
      const auto layer = [&](int index) {
        return &field_[stride(0) + stride(1) + 1 + (index - 1) * stride(d)];
      };
      int below = 0;
      int above = 0;
      MPI_Cart_shift(grid_, d, 1, &below, &above);
      MPI_Irecv(layer(0), 1, faces_[d], below, 0, grid_, &requests.emplace_back());
      MPI_Irecv(layer(size_[d] + 1), 1, faces_[d], above, 1, grid_, &requests.emplace_back());
      MPI_Isend(layer(1), 1, faces_[d], below, 1, grid_, &requests.emplace_back());
      MPI_Isend(layer(size_[d]), 1, faces_[d], above, 0, grid_, &requests.emplace_back());
    }
    std::vector<MPI_Status> statuses(requests.size());
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), statuses.data());
  }

  MPI_Comm grid_;
  std::vector<int> mesh_;
  Triple first_{};
  Triple size_{};
  Triple padded_{};
  std::array<MPI_Datatype, 3> faces_{};
  std::vector<double> field_;
  std::vector<double> next_;
};

void solve(int argc, char** argv) {
  const auto given = [&](int index, int otherwise) {
    return argument(argc, argv, index, otherwise);
  };
  const std::vector<int> mesh{given(1, 48), given(2, 48), given(3, 48)};
  const double start = MPI_Wtime();

  const std::vector<int> dims =
      toporank::dims_create(MPI_COMM_WORLD, mesh, {}, {given(5, 0), given(6, 0), given(7, 0)});
  std::vector<int> face_bytes(3, sizeof(double));
  for (int d = 0; d < 3; ++d) {
    for (const int other : {(d + 1) % 3, (d + 2) % 3}) face_bytes[d] *= mesh[other] / dims[other];
  }
  MPI_Comm grid =
      toporank::cart_create(MPI_COMM_WORLD, dims, {}, toporank::Stencil::star(3, 1, face_bytes));

  const double setup_seconds = MPI_Wtime() - start;
  Block block(grid, mesh);
  const double step_seconds = time_steps(grid, given(4, 10), [&] { block.step(); });
  print_results(grid, block.checksum(), setup_seconds, step_seconds);
  MPI_Comm_free(&grid);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, solve); }
