#include "launchers/hydra.hpp"

#include <algorithm>
#include <map>

#include "launchers/binding_wrapper.hpp"
#include "launchers/formats.hpp"

namespace toporank {
namespace {

constexpr size_t longest_line = 16 * 1024 - 1;
constexpr size_t max_runs = 8000;         // Of up to 16 bytes, in the 128 KiB that Linux allows.
constexpr size_t longest_mapping = 1000;  // Of PMI's 1,024 bytes for a value.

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

std::string text_of(const NodeBlock& block) {
  return block.nodes == 1 && block.each == 1 ? std::to_string(block.first) : block.text();
}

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
    for (const NodeBlock& block : open_) total += 1 + text_of(block).size();
    return total;
  }
  bool is_misread() const { return misread_; }

 private:
  size_t add_run(size_t rank) {
    size_t end = rank;
    while (end < node_.size() && node_[end] == node_[rank]) ++end;
    const auto each = static_cast<int>(end - rank);
    if (!open_.empty() && open_.back().is_continued_by(node_[rank], each)) {
      ++open_.back().nodes;
      latest_start_.erase(node_[rank]);
    } else {
      open_.push_back({node_[rank], 1, each});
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
  std::vector<NodeBlock> open_;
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
  if (runs_of(nodes).size() > max_runs)
    return "as a -rankmap it would be too long for one argument of a command";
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
  const std::vector<int> nodes = in_order_of_appearance(nodes_of(request.layout));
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
  if (!counts) {
    std::vector<std::string> runs;
    for (const NodeBlock& run : runs_of(nodes)) runs.push_back(text_of(run));
    launch.command += " -rankmap " + shell_word(join(runs, ","));
    launch.caveat = "-rankmap needs the mpiexec of MPICH 4.1 or later.";
  }
  if (request.binds_relatively || !bindings.front().gpus.empty())
    add_binding_wrapper(launch, request, "PMI_RANK", "");
  return launch;
}

}  // namespace toporank
