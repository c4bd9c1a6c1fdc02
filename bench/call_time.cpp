// Each collective call of the library, and MPI's own call for the same job.
#include <toporank/toporank.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <string>

namespace {

std::map<std::string, std::vector<double>> seconds;

/// Until the last rank has returned.
void timed(const std::string& name, auto call) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  const int status = call();
  double elapsed = MPI_Wtime() - start;
  if (status != MPI_SUCCESS) throw std::runtime_error(name + ": " + toporank_last_error());
  MPI_Allreduce(MPI_IN_PLACE, &elapsed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  seconds[name].push_back(elapsed);
}

/// An irregular graph with three edges from each rank, on a communicator that is new to toporank.
class Calls {
 public:
  Calls() {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm_);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
    for (int from = 0; from < size_; ++from) {
      for (int k = 1; k <= degree; ++k) {
        const int to = (from * from * k + 7 * from + k) % size_;
        if (from == rank_) destinations_.push_back(to);
        if (to == rank_) sources_.push_back(from);
      }
    }
  }

  void measure() && {
    MPI_Comm_free(adjacent("stock_adjacent", MPI_Dist_graph_create_adjacent, 1));
    adjacent("first", toporank_dist_graph_create_adjacent, 1);
    seconds["mapping_cpu"].push_back(toporank::report(made_).mapping_cpu_seconds);
    migrate("1kB", 1000);
    migrate("4MB", 4'000'000);
    MPI_Comm_free(&made_);
    MPI_Comm_free(adjacent("changed", toporank_dist_graph_create_adjacent, 2));
    MPI_Comm_free(adjacent("repeated", toporank_dist_graph_create_adjacent, 2));
    MPI_Comm_free(general("stock_general", MPI_Dist_graph_create));
    MPI_Comm_free(general("general", toporank_dist_graph_create));
    timed("compute_rank", [&] {
      int role = 0;
      return toporank_compute_rank(comm_, degree, destinations_.data(), weights(4), MPI_INFO_NULL,
                                   &role);
    });
    grid();
    MPI_Comm_free(&comm_);
  }

 private:
  static constexpr int degree = 3;

  const int* weights(int each) {
    weights_.assign(degree * size_, each);
    return weights_.data();
  }

  MPI_Comm* adjacent(const char* name, auto create, int weight) {
    const int* same = weights(weight);
    timed(name, [&] {
      return create(comm_, static_cast<int>(sources_.size()), sources_.data(), same, degree,
                    destinations_.data(), same, MPI_INFO_NULL, 1, &made_);
    });
    return &made_;
  }

  /// Without reordering, which in Open MPI would be another mapper's time.
  MPI_Comm* general(const std::string& name, auto create) {
    timed(name, [&] {
      return create(comm_, 1, &rank_, &degree, destinations_.data(), weights(3), MPI_INFO_NULL,
                    name == "general", &made_);
    });
    return &made_;
  }

  void grid() {
    const std::array extents{300, 200, 100};
    const std::array periods{1, 0, 1};
    std::array dims{0, 0, 0};
    timed("dims", [&] {
      return toporank_dims_create(comm_, 3, extents.data(), periods.data(), dims.data());
    });
    timed("stock_cart",
          [&] { return MPI_Cart_create(comm_, 3, dims.data(), periods.data(), 1, &made_); });
    MPI_Comm_free(&made_);
    timed("cart", [&] {
      return toporank_cart_create(comm_, 3, dims.data(), periods.data(), nullptr, MPI_INFO_NULL,
                                  &made_);
    });
    MPI_Comm_free(&made_);
  }

  /// Beside it, what a caller would write who knew the size in advance.
  void migrate(const std::string& name, int bytes) {
    const toporank_report report = toporank::report(made_);
    const std::vector<char> items(bytes);
    void* received = nullptr;
    timed("stock_migrate_" + name, [&] {
      received = std::malloc(bytes);
      return MPI_Sendrecv(items.data(), bytes, MPI_CHAR, report.old_rank[rank_], 0, received, bytes,
                          MPI_CHAR, report.new_rank[rank_], 0, comm_, MPI_STATUS_IGNORE);
    });
    std::free(received);
    MPI_Count count = 0;
    timed("migrate_" + name, [&] {
      return toporank_migrate(made_, items.data(), bytes, MPI_CHAR, &received, &count);
    });
    toporank_free(received);
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Comm made_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::vector<int> sources_;
  std::vector<int> destinations_;
  std::vector<int> weights_;
};

}  // namespace

int main(int argc, char** argv) try {
  constexpr int repeats = 9;
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; i < repeats; ++i) Calls().measure();
  for (auto& [name, samples] : seconds) {
    std::sort(samples.begin(), samples.end());
    if (rank == 0) std::printf("%s %f\n", name.c_str(), samples[repeats / 2]);
  }
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
