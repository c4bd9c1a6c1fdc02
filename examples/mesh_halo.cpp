// Diffusion on an unstructured mesh that is loaded first and reordered afterwards: each rank's part
// migrates to the process that takes its role, and back at the end.
//   mesh_halo [SIDE [STEPS [FIELDS]]]     SIDE x SIDE points, with FIELDS values at each
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "results.hpp"

namespace {

struct Link {
  int point;
  int owner;
};

struct Point {
  int id;
  int degree;
  std::array<Link, 8> links;
};

/// Stands in for a mesh file: a square triangulated at random, and cut into irregular parts whose
/// numbers say nothing of where they lie.
std::vector<Point> load_part(int side, int part, int parts) {
  const auto owner = [&](int x, int y) {
    std::pair<std::int64_t, int> nearest{INT64_MAX, 0};
    for (int p = 0; p < parts; ++p) {
      const std::int64_t dx = x - (p + 1) * std::int64_t{7549} % 10000 * side / 10000;
      const std::int64_t dy = y - (p + 1) * std::int64_t{5698} % 10000 * side / 10000;
      nearest = std::min(nearest, {dx * dx + dy * dy, p});
    }
    return nearest.second;
  };
  std::vector<Point> points;
  for (int id = 0; id < side * side; ++id) {
    const int x = id / side;
    const int y = id % side;
    if (owner(x, y) != part) continue;
    Point& point = points.emplace_back(Point{id, 0, {}});
    for (int u = std::max(0, x - 1); u <= std::min(side - 1, x + 1); ++u) {
      for (int v = std::max(0, y - 1); v <= std::min(side - 1, y + 1); ++v) {
        const bool rising_square = scatter_bits(std::min(x, u) * side + std::min(y, v)) % 2 == 0;
        const bool joined = u == x || v == y ? u != x || v != y : rising_square == (u - x == v - y);
        if (joined) point.links[point.degree++] = {u * side + v, owner(u, v)};
      }
    }
  }
  return points;
}

/// What one part exchanges, with its neighbours in ascending order.
struct Halo {
  std::vector<int> neighbours;
  std::vector<int> sent_points;
  std::vector<int> send_counts, send_starts, receive_counts, receive_starts;
  std::map<int, int> place;  ///< Of the part's own points, and then of its ghosts.

  Halo(const std::vector<Point>& points, int part, int fields) {
    std::map<int, std::pair<std::set<int>, std::set<int>>> out_and_in;
    for (const Point& point : points) {
      place.emplace(point.id, place.size());
      for (int i = 0; i < point.degree; ++i) {
        if (point.links[i].owner == part) continue;
        out_and_in[point.links[i].owner].first.insert(point.id);
        out_and_in[point.links[i].owner].second.insert(point.links[i].point);
      }
    }
    for (const auto& [neighbour, lists] : out_and_in) {
      neighbours.push_back(neighbour);
      send_starts.push_back(static_cast<int>(sent_points.size()) * fields);
      send_counts.push_back(static_cast<int>(lists.first.size()) * fields);
      receive_starts.push_back(static_cast<int>(place.size()) * fields);
      receive_counts.push_back(static_cast<int>(lists.second.size()) * fields);
      for (const int id : lists.first) sent_points.push_back(place.at(id));
      for (const int id : lists.second) place.emplace(id, place.size());
    }
  }
};

std::vector<int> in_bytes(std::vector<int> counts) {
  for (int& count : counts) count *= sizeof(double);
  return counts;
}

/// Returns the time for each step.
double diffuse(MPI_Comm graph, const std::vector<Point>& points, std::vector<double>& values,
               size_t fields, int steps) {
  int role = 0;
  MPI_Comm_rank(graph, &role);
  const Halo halo(points, role, static_cast<int>(fields));
  std::vector<size_t> linked;
  for (const Point& point : points) {
    for (int i = 0; i < point.degree; ++i) linked.push_back(halo.place.at(point.links[i].point));
  }
  std::vector<double> current(halo.place.size() * fields + 1);
  std::vector<double> outgoing(halo.sent_points.size() * fields + 1);
  return time_steps(graph, steps, [&] {
    std::copy(values.begin(), values.end(), current.begin());
    for (size_t i = 0; i < halo.sent_points.size(); ++i) {
      std::copy_n(&values[halo.sent_points[i] * fields], fields, &outgoing[i * fields]);
    }
    MPI_Neighbor_alltoallv(outgoing.data(), halo.send_counts.data(), halo.send_starts.data(),
                           MPI_DOUBLE, current.data(), halo.receive_counts.data(),
                           halo.receive_starts.data(), MPI_DOUBLE, graph);
    for (size_t p = 0, link = 0; p < points.size(); ++p) {
      for (int i = 0; i < points[p].degree; ++i, ++link) {
        for (size_t f = 0; f < fields; ++f) {
          values[p * fields + f] +=
              0.1 * (current[linked[link] * fields + f] - current[p * fields + f]);
        }
      }
    }
  });
}

void solve(int argc, char** argv) {
  const int fields = argument(argc, argv, 3, 4);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const std::vector<Point> loaded = load_part(argument(argc, argv, 1, 96), rank, size);
  const auto id_of_value = [&](size_t i) {
    return static_cast<std::uint64_t>(loaded[i / fields].id) * fields + i % fields;
  };
  std::vector<double> values(loaded.size() * fields);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<double>(scatter_bits(id_of_value(i)) % 1000);
  const Halo halo(loaded, rank, fields);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();

  MPI_Comm graph = toporank::dist_graph_create_adjacent(
      MPI_COMM_WORLD, halo.neighbours, in_bytes(halo.receive_counts), halo.neighbours,
      in_bytes(halo.send_counts));
  const std::vector<Point> points = toporank::migrate(graph, loaded);
  values = toporank::migrate(graph, values);

  MPI_Barrier(graph);
  const double setup_seconds = MPI_Wtime() - start;
  const double step_seconds = diffuse(graph, points, values, fields, argument(argc, argv, 2, 10));
  values = toporank::migrate_back(graph, values);

  std::uint64_t checksum = 0;
  for (size_t i = 0; i < values.size(); ++i) checksum += cell_checksum(id_of_value(i), values[i]);
  print_results(graph, checksum, setup_seconds, step_seconds);
  MPI_Comm_free(&graph);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, solve); }
