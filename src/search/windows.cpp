#include "search/windows.hpp"

#include <algorithm>
#include <map>

#include "model/random.hpp"
#include "search/partition_table.hpp"
#include "search/presets.hpp"

namespace toporank {
namespace {

class WindowMaker {
 public:
  WindowMaker(const PartitionProblem& problem, const Partition& parts)
      : problem_(problem),
        parts_(parts),
        ties_(problem.graph->contracted(parts, problem.part_count())),
        members_(members_of(parts, problem.part_count())),
        inner_part_(problem.part_count(), -1),
        scratch_(parts.size(), -1) {}

  bool taken(int part) const { return inner_part_[part] >= 0; }

  /// Takes `seeds`, and then always the free part with the most weight towards those taken.
  std::vector<int> grow(const std::vector<int>& seeds, int width) {
    std::vector<int> chosen;
    std::map<int, Weight> frontier;
    const auto take = [&](int part) {
      inner_part_[part] = static_cast<int>(chosen.size());
      chosen.push_back(part);
      frontier.erase(part);
      ties_.for_each_arc(part, [&](int other, Weight weight) {
        if (!taken(other)) frontier[other] += weight;
      });
    };
    for (const int part : seeds) take(part);
    while (std::ssize(chosen) < width && !frontier.empty()) {
      take(std::max_element(frontier.begin(), frontier.end(), [](const auto& a, const auto& b) {
             return a.second < b.second;
           })->first);
    }
    return chosen;
  }

  Window extract(const std::vector<int>& chosen) {
    Window window{std::make_shared<PartitionProblem>(), {}, chosen, {}};
    std::vector<Vertex>& vertices = window.outer_vertices;
    for (const int part : chosen) {
      window.problem->sizes.push_back(problem_.sizes[part]);
      vertices.insert(vertices.end(), members_[part].begin(), members_[part].end());
    }
    std::sort(vertices.begin(), vertices.end());
    window.problem->graph = problem_.graph->induced(vertices, scratch_);
    for (const Vertex v : vertices) window.start.push_back(inner_part_[parts_[v]]);
    return window;
  }

 private:
  const PartitionProblem& problem_;
  const Partition& parts_;
  Graph ties_;
  std::vector<std::vector<Vertex>> members_;
  std::vector<int> inner_part_;
  std::vector<Vertex> scratch_;
};

}  // namespace

void Window::write_back(const Partition& inner, Partition& outer) const {
  for (size_t v = 0; v < inner.size(); ++v) outer[outer_vertices[v]] = outer_parts[inner[v]];
}

int widest_window(const PartitionProblem& problem) {
  using namespace presets::windows;
  const int largest = *std::max_element(problem.sizes.begin(), problem.sizes.end());
  int width = PartitionTable::max_parts;
  while (width > always_affordable_parts && width * width > max_table_cells / largest) --width;
  return width;
}

std::vector<Window> cover_with_windows(const PartitionProblem& problem, const Partition& parts,
                                       int width, std::uint64_t seed) {
  const int all = problem.part_count();
  return windows_around(problem, parts, Random(seed).permutation(all), width, all);
}

std::vector<Window> windows_around(const PartitionProblem& problem, const Partition& parts,
                                   std::span<const int> centres, int width, int enough) {
  WindowMaker maker(problem, parts);
  std::vector<Window> windows;
  for (const int part : centres) {
    if (enough <= 0) break;
    if (maker.taken(part)) continue;
    const std::vector<int> chosen = maker.grow({part}, width);
    enough -= static_cast<int>(chosen.size());
    if (chosen.size() > 1) windows.push_back(maker.extract(chosen));
  }
  return windows;
}

Window window_around(const PartitionProblem& problem, const Partition& parts, int part,
                     int other_part) {
  WindowMaker maker(problem, parts);
  return maker.extract(maker.grow({part, other_part}, widest_window(problem)));
}

}  // namespace toporank
