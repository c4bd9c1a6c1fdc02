#include "hardware/node_slots.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

namespace toporank {
namespace {

using Cores = std::vector<int>;

std::vector<int> counting_to(size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// The cores of a node that no rank has yet.
class CorePool {
 public:
  explicit CorePool(const NodeHardware& node) : is_free_(node.core_count(), true) {
    for (size_t level = 0; level < cpu_levels.size(); ++level) {
      std::map<std::pair<int, int>, int> numbers;
      object_of_[level].resize(node.core_count());
      for (const NodeHardware::Thread& thread : node.parts().threads) {
        const std::pair id(level > 0 ? object_of_[level - 1][thread.core] : 0,
                           thread.location.*cpu_levels[level].id);
        object_of_[level][thread.core] = numbers.try_emplace(id, numbers.size()).first->second;
      }
      sizes_[level].resize(numbers.size());
      for (const int object : object_of_[level]) ++sizes_[level][object];
      taken_[level].resize(numbers.size());
    }
  }

  /// Whether `count` ranks fit without lying across sockets or NUMA domains that could hold one.
  bool holds_evenly(int count, int width) const {
    return std::all_of(sizes_.begin(), sizes_.end() - 1, [&](const std::vector<int>& sizes) {
      int room = 0;
      for (const int size : sizes) room += size / width;
      return room == 0 || room >= count;
    });
  }

  /// From among `near` if it has enough, and else from the smallest object around some of it.
  Cores take(int width, const Cores& near) {
    Cores free;
    std::copy_if(near.begin(), near.end(), std::back_inserter(free),
                 [&](int core) { return is_free_[core]; });
    for (size_t level = cpu_levels.size(); std::ssize(free) < width && level-- > 0;) {
      for (int core = 0; core < std::ssize(is_free_); ++core) {
        if (is_free_[core] && object_of_[level][core] == object_of_[level][near.front()] &&
            std::find(free.begin(), free.end(), core) == free.end())
          free.push_back(core);
      }
    }
    Cores cores = tightest(width, free);
    for (const int core : cores) {
      is_free_[core] = false;
      for (size_t level = 0; level < taken_.size(); ++level)
        ++taken_[level][object_of_[level][core]];
    }
    std::sort(cores.begin(), cores.end());
    return cores;
  }

 private:
  /// How full the objects around a core are, from the largest in.
  std::array<double, cpu_levels.size()> crowding(int core, size_t deepest) const {
    std::array<double, cpu_levels.size()> shares{};
    for (size_t level = 0; level <= deepest; ++level) {
      const int object = object_of_[level][core];
      shares[level] = 1.0 * taken_[level][object] / sizes_[level][object];
    }
    return shares;
  }

  /// The first of `free` in the least crowded of the smallest objects that have enough of them.
  Cores tightest(int width, Cores free) const {
    for (size_t level = cpu_levels.size() - 1; level > 0; --level) {
      const std::vector<int>& object_of = object_of_[level];
      std::vector<int> room(sizes_[level].size());
      int best = -1;
      for (const int core : free) {
        if (++room[object_of[core]] == width &&
            (best < 0 || crowding(core, level) < crowding(best, level)))
          best = core;
      }
      if (best < 0) continue;
      std::erase_if(free, [&](int core) { return object_of[core] != object_of[best]; });
      break;
    }
    free.resize(width);
    return free;
  }

  template <class Value>
  using ByLevel = std::array<std::vector<Value>, cpu_levels.size()>;

  std::vector<bool> is_free_;
  ByLevel<int> object_of_;  ///< Of each core.
  ByLevel<int> sizes_;
  ByLevel<int> taken_;
};

/// Every core gets a rank before any gets a second.
std::vector<Binding> on_hardware_threads(const NodeHardware& node, int ranks) {
  const auto& threads = node.parts().threads;
  std::vector<std::pair<int, int>> by_turn;
  for (int i = 0, sibling = 0; i < std::ssize(threads); ++i) {
    sibling = i > 0 && threads[i].core == threads[i - 1].core ? sibling + 1 : 0;
    by_turn.emplace_back(sibling, i);
  }
  std::sort(by_turn.begin(), by_turn.end());
  std::vector<bool> is_used(threads.size());
  for (const auto& [turn, thread] : std::span(by_turn).first(ranks)) is_used[thread] = true;
  std::vector<Binding> slots;
  for (size_t i = 0; i < threads.size(); ++i) {
    if (is_used[i]) slots.push_back({threads[i].location, {threads[i].cpu}, {threads[i].core}});
  }
  return slots;
}

/// The first GPU of each rank. If there are too few, ranks that need one each share them.
std::vector<int> first_gpus(const NodeHardware& node, int ranks, int each) {
  const int sets = node.gpu_count() / each;
  if (sets == 0 || (each > 1 && sets < ranks)) {
    fail(Fault::usage, "{} ranks of {} GPUs do not fit a node of {} GPUs{}", ranks, each,
         node.gpu_count(), node.gpu_count() == 0 ? "; --gpus-per-node says how many it has" : "");
  }
  std::vector<int> first;
  for (int rank = 0; rank < ranks; ++rank) first.push_back(rank * sets / ranks * each);
  return first;
}

/// The widest that all ranks can be, with each among the cores that it is to be near.
int equal_width(const NodeHardware& node, const CorePool& pool, const std::vector<Cores>& near) {
  const int ranks = static_cast<int>(near.size());
  std::map<Cores, int> ranks_near;
  for (const Cores& cores : near) ++ranks_near[cores];
  int width = node.core_count() / ranks;
  for (const auto& [cores, count] : ranks_near)
    width = std::min(width, std::max(1, static_cast<int>(cores.size()) / count));
  while (!pool.holds_evenly(ranks, width)) --width;
  return width;
}

}  // namespace

std::vector<Binding> slots_on(const NodeHardware& node, const SlotNeeds& needs) {
  std::vector<int> widths = needs.widths;
  const int ranks = static_cast<int>(widths.size());
  const int each = needs.gpus_per_rank;
  const std::int64_t asked = std::accumulate(widths.begin(), widths.end(), std::int64_t{0});
  if (asked > std::max(ranks, node.core_count())) {
    fail(Fault::usage, "{} ranks of {} cores in all do not fit a node of {} cores", ranks, asked,
         node.core_count());
  }
  if (ranks > (each > 0 ? node.core_count() : node.thread_count())) {
    fail(Fault::usage, "{} ranks do not fit a node of {} cores and {} hardware threads", ranks,
         node.core_count(), node.thread_count());
  }
  if (ranks > node.core_count()) return on_hardware_threads(node, ranks);

  const auto& gpus = node.parts().gpus;
  const std::vector<int> first_gpu = each > 0 ? first_gpus(node, ranks, each) : std::vector<int>{};
  std::vector<Cores> near(ranks, each > 0 ? Cores{} : counting_to(node.core_count()));
  for (int rank = 0; rank < std::ssize(first_gpu); ++rank) {
    for (const NodeHardware::Device& gpu : std::span(gpus).subspan(first_gpu[rank], each)) {
      Cores both;
      std::set_union(near[rank].begin(), near[rank].end(), gpu.cores.begin(), gpu.cores.end(),
                     std::back_inserter(both));
      near[rank] = std::move(both);
    }
  }
  CorePool pool(node);
  if (asked == 0) widths.assign(ranks, equal_width(node, pool, near));

  // Those with the least choice go first.
  std::vector<int> turns = counting_to(ranks);
  std::stable_sort(turns.begin(), turns.end(), [&](int a, int b) {
    return std::pair(near[a].size(), -widths[a]) < std::pair(near[b].size(), -widths[b]);
  });
  std::vector<Binding> slots(ranks);
  for (const int rank : turns) {
    Binding& slot = slots[rank] = node.binding_on_cores(pool.take(widths[rank], near[rank]));
    if (each == 0) continue;
    for (int i = 0; i < each; ++i) slot.gpus.push_back(first_gpu[rank] + i);
    slot.location.gpu = first_gpu[rank];
    if (gpus.back().package + 1 < node.gpu_count())
      slot.location.gpu_package = gpus[first_gpu[rank]].package;
  }
  if (std::count(widths.begin(), widths.end(), widths.front()) == ranks) {
    std::sort(slots.begin(), slots.end(), [](const Binding& a, const Binding& b) {
      return std::tie(a.gpus, a.cores) < std::tie(b.gpus, b.cores);
    });
  }
  return slots;
}

}  // namespace toporank
