#include "advice/given_placement.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <filesystem>
#include <map>
#include <numeric>

#include "formats/layout_file.hpp"
#include "formats/slots.hpp"
#include "hardware/host_list.hpp"
#include "model/limits.hpp"
#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr std::string_view wrapper_suffix = ".bind.sh";

/// A wrapper stands for the file that it was written with.
std::string main_file_of(const std::string& path) {
  return path.ends_with(wrapper_suffix) ? path.substr(0, path.size() - wrapper_suffix.size())
                                        : path;
}

GivenPlacement places_of(const AdviceFile& advice) {
  GivenPlacement places;
  const bool has_names = !advice.advised.nodes.front().host.empty();
  for (size_t rank = 0; rank < advice.advised.bindings.size(); ++rank) {
    const Binding& binding = advice.advised.bindings[rank];
    const int node = binding.location.node;
    places.push_back({1, has_names ? advice.advised.nodes[node].host : fmt::format("+n{}", node),
                      binding.cpus, binding.cores});
  }
  return places;
}

/// The advice beside a launcher's file, which also has what the wrapper and the command add to it.
/// Nothing if the file has been changed since.
std::optional<AdviceFile> advice_beside(const std::string& path, const TextFile& file) {
  std::error_code ignored;
  if (!std::filesystem::exists(path + advice_suffix, ignored)) return std::nullopt;
  AdviceFile advice = read_advice_file(TextFile::read(path + advice_suffix));
  const bool is_unchanged = advice.file_digest == digest(file.text());
  return is_unchanged ? std::optional(std::move(advice)) : std::nullopt;
}

/// Hands out the slots of one node.
class NodeSlots {
 public:
  NodeSlots(const Allocation& allocation, int node)
      : slots_(allocation.slots_on(node)),
        reserved_(allocation.nodes()[node].reserved_cores.value_or(std::vector<int>{})),
        is_taken_(slots_.size()) {}

  /// The free slot that is nearest to the CPUs or cores that are asked for; -1 if none is free.
  int take(const GivenPlace& place, size_t count) {
    const bool is_bound = !place.cpus.empty() || !place.cores.empty() || place.socket;
    // Unbound ranks are taken to be spread over the node.
    int best = static_cast<int>(std::min(unbound_ * slots_.size() / count, slots_.size() - 1));
    unbound_ += !is_bound;
    if (is_bound || is_taken_[best]) {
      best = -1;
      const int wanted = wanted_core(place);
      for (int slot = 0; slot < std::ssize(slots_); ++slot) {
        if (!is_taken_[slot] &&
            (best < 0 || distance(slot, place, wanted) < distance(best, place, wanted)))
          best = slot;
      }
    }
    if (best >= 0) is_taken_[best] = true;
    return best;
  }

 private:
  /// Counted over the whole node, as the slots' cores are.
  int wanted_core(const GivenPlace& place) const {
    int core = place.cores.empty() ? 0 : place.cores.front();
    const auto first = std::find_if(slots_.begin(), slots_.end(), [&](const Binding& slot) {
      return slot.location.socket == place.socket && !slot.cores.empty();
    });
    if (first != slots_.end()) return first->cores.front() + core;
    for (const int reserved : reserved_) core += reserved <= core;
    return core;
  }

  std::pair<bool, int> distance(int slot, const GivenPlace& place, int wanted_core) const {
    const Binding& binding = slots_[slot];
    const std::vector<int>& ids = place.cpus.empty() ? binding.cores : binding.cpus;
    const int wanted = place.cpus.empty() ? wanted_core : place.cpus.front();
    // A slot stands for the ids from its own up to the next slot's.
    int gap = INT_MAX;
    for (const int id : ids)
      gap = std::min(gap, id <= wanted ? wanted - id : limits::cpus_per_node + id);
    return {place.socket && place.socket != binding.location.socket, gap};
  }

  const std::vector<Binding>& slots_;
  std::vector<int> reserved_;
  std::vector<bool> is_taken_;
  size_t unbound_ = 0;
};

}  // namespace

PlacementInput::PlacementInput(const std::string& path, const std::string& format, int ranks)
    : file_(TextFile::read(main_file_of(path))), ranks_(ranks) {
  if (trim(file_.text()).empty()) file_.fail_at(1, "the file is empty");
  const bool is_advice = trim(file_.text()).starts_with('{');
  const std::optional<AdviceFile> advice =
      is_advice ? read_advice_file(file_) : advice_beside(main_file_of(path), file_);
  if (advice && !advice->launcher.empty()) launcher_ = &launcher_named(advice->launcher);
  // A file that names no hosts has all that there is to know, and suits any allocation.
  if (advice && (is_advice || !launcher_ || launcher_->names_hosts)) {
    places_ = places_of(*advice);
    if (std::ssize(places_) != ranks)
      file_.fail_at(1,
                    fmt::format("it places {} ranks, but the graph has {}", places_.size(), ranks));
    return;
  }
  if (!launcher_ && lower(format) != "slots")
    launcher_ = format.empty() ? launcher_of(file_) : &launcher_named(format);
  if (!launcher_) return;
  // Open MPI also takes a list of hosts.
  const Launcher* syntax = launcher_->name == "openmpi" ? launcher_of(file_) : launcher_;
  places_ = (syntax ? syntax : launcher_)->read(file_, ranks);
}

std::vector<Host> PlacementInput::hosts() const {
  const auto by_name = [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  };
  std::map<std::string, int, decltype(by_name)> counts;
  for (const GivenPlace& place : places_) {
    if (!place.host.empty()) ++counts[place.host];
  }
  std::vector<Host> hosts;
  for (const auto& [name, count] : counts) hosts.push_back({name, count});
  return hosts;
}

SlotList PlacementInput::slots_in(const Allocation& allocation) const {
  if (places_.empty()) return read_slots(file_, ranks_, allocation.slot_count());
  SlotList slots;
  if (places_.front().position) {
    SlotList filled = allocation.baseline();
    std::sort(filled.begin(), filled.end());
    for (const GivenPlace& place : places_) slots.push_back(filled[place.position.value_or(0)]);
    return slots;
  }
  std::map<std::string, int, std::less<>> node_named;
  for (int node = 0; node < allocation.node_count(); ++node) {
    node_named.emplace(short_name(allocation.nodes()[node].host), node);
    node_named.emplace(fmt::format("+n{}", node), node);
    if (allocation.nodes()[node].host == "localhost")
      node_named.emplace(short_name(own_host_name()), node);
  }
  std::vector<std::vector<int>> ranks_on(allocation.node_count());
  for (int rank = 0; rank < ranks_; ++rank) {
    const GivenPlace& place = places_[rank];
    const auto node = node_named.find(short_name(place.host));
    if (node == node_named.end())
      file_.fail_at(place.line,
                    fmt::format("host {} is not in the machine; name its hosts with --hosts",
                                excerpt(place.host)));
    ranks_on[node->second].push_back(rank);
  }
  slots.resize(ranks_);
  for (int node = 0; node < allocation.node_count(); ++node) {
    NodeSlots free(allocation, node);
    for (const int rank : ranks_on[node]) {
      const int slot = free.take(places_[rank], ranks_on[node].size());
      if (slot < 0) {
        file_.fail_at(
            places_[rank].line,
            fmt::format("host {} gets {} ranks, but has {} slots", excerpt(places_[rank].host),
                        ranks_on[node].size(), allocation.size(node)));
      }
      slots[rank] = allocation.first_slot(node) + slot;
    }
  }
  return slots;
}

}  // namespace toporank
