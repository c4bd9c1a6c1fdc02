#include "launchers/hydra.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr size_t longest_line = 16 * 1024 - 1;
constexpr size_t max_runs = 8000;         // Of up to 16 bytes, in the 128 KiB that Linux allows.
constexpr size_t longest_mapping = 1000;  // Of PMI's 1,024 bytes for a value.

/// Renumbers nodes in the order of their first rank, which is their order in the machine file.
std::vector<int> in_order_of_appearance(std::vector<int> node_of_rank) {
  std::unordered_map<int, int> position;
  for (int& node : node_of_rank) node = position.try_emplace(node, position.size()).first->second;
  return node_of_rank;
}

/// The count for each line, if going round the lines again and again gives this placement.
std::optional<std::vector<int>> counts_of_one_round(const std::vector<int>& node_of_rank) {
  std::vector<int> counts;
  size_t period = 0;
  for (; period < node_of_rank.size() && node_of_rank[period] >= std::ssize(counts) - 1; ++period) {
    counts.resize(node_of_rank[period] + 1);
    ++counts.back();
  }
  for (size_t rank = period; rank < node_of_rank.size(); ++rank) {
    if (node_of_rank[rank] != node_of_rank[rank - period]) return std::nullopt;
  }
  return counts;
}

/// `nodes` consecutive nodes from `first` take `each` ranks in turn.
struct Block {
  int first;
  int nodes;
  int each;
  size_t rank;

  std::string text() const {
    return nodes == 1 && each == 1 ? std::to_string(first)
                                   : fmt::format("({},{},{})", first, nodes, each);
  }
};

/// Predicts the string in which Hydra tells the ranks where they are: blocks, and "[...]xN" where
/// the stretch since a block that began on the same node comes again.
class ProcessMapping {
 public:
  explicit ProcessMapping(const std::vector<int>& node_of_rank) : node_(node_of_rank) {
    for (size_t rank = 0; rank < node_.size() && length() <= longest_mapping;) {
      const size_t after_repeats = skip_repeats(rank);
      rank = after_repeats > rank ? after_repeats : add_run(rank);
    }
  }

  size_t length() const {
    size_t total = closed_length_;
    for (const Block& block : open_) total += 1 + block.text().size();
    return total;
  }
  bool is_misread() const { return misread_; }

 private:
  size_t add_run(size_t rank) {
    size_t end = rank;
    while (end < node_.size() && node_[end] == node_[rank]) ++end;
    const auto each = static_cast<int>(end - rank);
    if (!open_.empty() && open_.back().each == each &&
        open_.back().first + open_.back().nodes == node_[rank]) {
      ++open_.back().nodes;
      latest_start_.erase(node_[rank]);
    } else {
      open_.push_back({node_[rank], 1, each, rank});
      latest_start_[node_[rank]] = rank;
    }
    return end;
  }

  size_t skip_repeats(size_t rank) {
    const auto start = latest_start_.find(node_[rank]);
    if (start == latest_start_.end()) return rank;
    const size_t period = rank - start->second;
    size_t end = rank;
    while (end + period <= node_.size() &&
           std::equal(&node_[start->second], &node_[rank], &node_[end])) {
      end += period;
    }
    if (end == rank) return rank;
    closed_length_ = length() + fmt::format("[]x{}", (end - rank) / period + 1).size();
    open_.clear();
    latest_start_.clear();
    // The ranks take every repeat after the first once too often, which matters unless it is last.
    // And where a run goes on past a repeat, Hydra drops the rest of the run.
    const bool splits_run = end < node_.size() && node_[end] == node_[end - 1];
    misread_ |= (++repeats_ > 1 && end < node_.size()) || splits_run;
    return end;
  }

  const std::vector<int>& node_;
  std::vector<Block> open_;
  std::map<int, size_t> latest_start_;
  size_t closed_length_ = std::string_view("(vector)").size();
  int repeats_ = 0;
  bool misread_ = false;
};

/// Hydra gives the entries of a list to a node's ranks in ascending order.
std::string binding_of(const std::vector<const Binding*>& bindings) {
  std::vector<std::string> entries;
  for (const Binding* binding : bindings) {
    if (binding->cpus.empty()) return "";
    entries.push_back(as_ranges(binding->cpus, '+'));
  }
  return " binding=user:" + join(entries, ",");
}

}  // namespace

bool fits_machine_file(const std::vector<int>& node_of_rank) {
  return counts_of_one_round(in_order_of_appearance(node_of_rank)).has_value();
}

std::string rankmap_obstacle(const std::vector<int>& node_of_rank) {
  const std::vector<int> nodes = in_order_of_appearance(node_of_rank);
  const ProcessMapping mapping(nodes);
  size_t runs = 1;
  for (size_t rank = 1; rank < nodes.size(); ++rank) runs += nodes[rank] != nodes[rank - 1];
  if (runs > max_runs) return "as a -rankmap it would be too long for one argument of a command";
  if (mapping.length() > longest_mapping) {
    return "as a -rankmap it would pass the 1,024 bytes at which MPICH 5.0's mpiexec crashes";
  }
  if (mapping.is_misread()) {
    return "as a -rankmap it has repeating stretches that MPICH 5.0 misreads, so that ranks would "
           "mistake their node";
  }
  return "";
}

LaunchFiles write_hydra(const LaunchRequest& request) {
  const std::vector<Binding>& bindings = request.layout.bindings;
  std::vector<int> nodes;
  for (const Binding& binding : bindings) nodes.push_back(binding.location.node);
  nodes = in_order_of_appearance(std::move(nodes));
  std::vector<std::vector<const Binding*>> slots_on(*std::max_element(nodes.begin(), nodes.end()) +
                                                    1);
  for (size_t rank = 0; rank < bindings.size(); ++rank)
    slots_on[nodes[rank]].push_back(&bindings[rank]);

  const auto counts = counts_of_one_round(nodes);
  std::string text;
  for (size_t node = 0; node < slots_on.size(); ++node) {
    const std::string& host = request.layout.nodes[slots_on[node].front()->location.node].host;
    const std::string line =
        fmt::format("{}:{}{}\n", host, counts ? (*counts)[node] : slots_on[node].size(),
                    binding_of(slots_on[node]));
    if (line.size() > longest_line)
      fail(Fault::limit, "the line for {} is too long for Hydra", host);
    text += line;
  }
  LaunchFiles launch{{{request.path, text}},
                     fmt::format("mpiexec -f {} -n {}", path_word(request.path), bindings.size())};
  if (counts) return launch;

  std::vector<std::string> runs;
  for (size_t first = 0, end = 0; first < nodes.size(); first = end) {
    while (end < nodes.size() && nodes[end] == nodes[first]) ++end;
    runs.push_back(Block{nodes[first], 1, static_cast<int>(end - first), first}.text());
  }
  launch.command += " -rankmap " + shell_word(join(runs, ","));
  return launch;
}

}  // namespace toporank
