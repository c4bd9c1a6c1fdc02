// How the C++ examples read their arguments and print their results.
#pragma once

#include <toporank/toporank.hpp>

#include <bit>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

inline int argument(int argc, char** argv, int index, int otherwise) {
  return index < argc ? static_cast<int>(std::strtol(argv[index], nullptr, 10)) : otherwise;
}

inline std::uint64_t scatter_bits(std::uint64_t x) {
  x = (x ^ (x >> 31)) * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 29)) * 0xbf58476d1ce4e5b9;
  return x ^ (x >> 32);
}

/// Summed over the cells, this depends on every bit of the field and not on who holds which cell.
inline std::uint64_t cell_checksum(std::uint64_t cell, double value) {
  return scatter_bits(scatter_bits(cell + 1) ^ std::bit_cast<std::uint64_t>(value));
}

inline void print_results(MPI_Comm comm, std::uint64_t checksum, double setup_seconds,
                          double step_seconds) {
  MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_UINT64_T, MPI_SUM, comm);
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  if (rank != 0) return;
  const toporank_report& report = toporank::report(comm);
  std::printf("checksum %016" PRIx64 "\nmoved %d\n", checksum, report.moved);
  if (report.level_count > 0) {
    std::printf("off_node_bytes_before %" PRId64 "\noff_node_bytes_after %" PRId64 "\n",
                report.before.off_node, report.after.off_node);
  }
  std::printf("setup_seconds %.6f\nstep_seconds %.6f\n", setup_seconds, step_seconds);
}

/// The time for each of `steps` calls of `step`, on the slowest rank.
template <class Step>
double time_steps(MPI_Comm comm, int steps, Step step) {
  MPI_Barrier(comm);
  const double start = MPI_Wtime();
  for (int i = 0; i < steps; ++i) step();
  MPI_Barrier(comm);
  return (MPI_Wtime() - start) / steps;
}

/// Runs an example between MPI_Init and MPI_Finalize.
inline int run_example(int argc, char** argv, void (*example)(int, char**)) {
  MPI_Init(&argc, &argv);
  try {
    example(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return MPI_Finalize();
}
