// The whole reorder call beside MPI's own constructor, on an irregular graph.
#include <toporank/toporank.hpp>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>

namespace {

void measure() {
  constexpr int repeats = 9;
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  std::vector<int> sources;
  std::vector<int> destinations;
  for (int from = 0; from < size; ++from) {
    for (int k = 1; k <= 3; ++k) {
      const int to = (from * from * k + 7 * from + k) % size;
      if (from == rank) destinations.push_back(to);
      if (to == rank) sources.push_back(from);
    }
  }
  const std::vector<int> ones(3 * size, 1);

  std::map<std::string, std::vector<double>> seconds;
  const auto timed = [&](const char* name, auto create) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    MPI_Comm graph = create();
    double elapsed = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &elapsed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    seconds[name].push_back(elapsed);
    return graph;
  };
  for (int i = 0; i < repeats; ++i) {
    MPI_Comm stock = timed("stock", [&] {
      MPI_Comm graph = MPI_COMM_NULL;
      MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, static_cast<int>(sources.size()),
                                     sources.data(), ones.data(), 3, destinations.data(),
                                     ones.data(), MPI_INFO_NULL, 1, &graph);
      return graph;
    });
    MPI_Comm fresh = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &fresh);
    for (const auto& [name, weight] : {std::pair("first", 1), {"changed", 2}, {"repeated", 2}}) {
      const std::vector<int> weights(3 * size, weight);
      MPI_Comm ours = timed(name, [&] {
        MPI_Comm graph = MPI_COMM_NULL;
        toporank_dist_graph_create_adjacent(fresh, static_cast<int>(sources.size()), sources.data(),
                                            weights.data(), 3, destinations.data(), weights.data(),
                                            MPI_INFO_NULL, 1, &graph);
        return graph;
      });
      if (weight == 1) seconds["mapping_cpu"].push_back(toporank::report(ours).mapping_cpu_seconds);
      MPI_Comm_free(&ours);
    }
    MPI_Comm_free(&fresh);
    MPI_Comm_free(&stock);
  }
  for (auto& [name, samples] : seconds) {
    std::sort(samples.begin(), samples.end());
    if (rank == 0) std::printf("%s %f\n", name.c_str(), samples[repeats / 2]);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  measure();
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
