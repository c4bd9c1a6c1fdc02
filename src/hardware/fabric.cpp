#include "hardware/fabric.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "hardware/host_list.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {

std::vector<std::string> Fabric::expand(std::int64_t line, std::string_view list) {
  return file_.locate(line, [&] {
    std::vector<std::string> names = expand_host_list(list);
    names_ += std::ssize(names);
    if (names_ > limits::switch_links) {
      fail(Fault::limit, "more links than the limit of {}", limits::switch_links);
    }
    return names;
  });
}

void Fabric::add_switch(std::int64_t line, std::string_view name, std::string_view children,
                        std::string_view hosts) {
  if (name.empty()) file_.fail_at(line, "the switch has no name");
  if (!index_.try_emplace(std::string(name), switches_.size()).second) {
    file_.fail_at(line, fmt::format("{} is defined twice", excerpt(name)));
  }
  switches_.push_back({line,
                       std::string(name),
                       expand(line, children),
                       expand(line, children.empty() ? hosts : ""),
                       {},
                       0});
}

void Fabric::join_blocks(std::int64_t line, std::vector<int> sizes) {
  if (sizes.empty()) sizes = {1, 2, 4, 8, 16};
  size_t first = 0;
  for (size_t tier = 1; tier < sizes.size(); ++tier) {
    const int below = sizes[tier - 1];
    const int ratio = below > 0 && sizes[tier] % below == 0 ? sizes[tier] / below : 0;
    if (ratio < 2 || !std::has_single_bit(static_cast<unsigned>(ratio))) {
      file_.fail_at(line, "each block size must be a power-of-two multiple of the one before");
    }
    const size_t end = switches_.size();
    for (size_t block = first; block < end; ++block) {
      if ((block - first) % ratio == 0)
        add_switch(line, fmt::format("block {}.{}", tier, block), "", "");
      switches_.back().children.push_back(switches_[block].name);
    }
    first = end;
  }
}

void Fabric::link_parents() {
  for (int parent = 0; parent < std::ssize(switches_); ++parent) {
    for (const std::string& name : switches_[parent].children) {
      const auto child = index_.find(name);
      if (child == index_.end()) {
        file_.fail_at(switches_[parent].line,
                      fmt::format("switch {} is not defined", excerpt(name)));
      }
      switches_[child->second].parents.push_back(parent);
    }
  }
}

int Fabric::measure_heights() {
  std::vector<size_t> waiting;
  std::vector<int> ready;
  for (int i = 0; i < std::ssize(switches_); ++i) {
    waiting.push_back(switches_[i].children.size());
    if (waiting.back() == 0) ready.push_back(i);
  }
  int tallest = 0;
  for (size_t next = 0; next < ready.size(); ++next) {
    const Switch& done = switches_[ready[next]];
    tallest = std::max(tallest, done.height);
    if (tallest >= limits::switch_tiers) {
      file_.fail_at(done.line, fmt::format("more tiers than the limit of {}", limits::switch_tiers),
                    Fault::limit);
    }
    for (const int parent : done.parents) {
      switches_[parent].height = std::max(switches_[parent].height, done.height + 1);
      if (--waiting[parent] == 0) ready.push_back(parent);
    }
  }
  if (ready.size() == switches_.size()) return tallest;
  // Descending through unfinished switches must come round to one on the cycle itself.
  auto at = std::find_if(waiting.begin(), waiting.end(), [](size_t n) { return n > 0; }) -
            waiting.begin();
  for (std::vector<char> seen(switches_.size()); !seen[at];) {
    seen[at] = 1;
    const auto& children = switches_[at].children;
    at = index_[*std::find_if(children.begin(), children.end(),
                              [&](const std::string& name) { return waiting[index_[name]] > 0; })];
  }
  file_.fail_at(switches_[at].line,
                fmt::format("switch {} is part of a cycle", excerpt(switches_[at].name)));
}

/// A switch stands for itself until the tier of its parents, so branches of unequal depth line up.
std::vector<int> Fabric::one_tier_up(const std::vector<int>& below, int height) const {
  std::vector<int> above;
  for (const int index : below) {
    const std::vector<int>& parents = switches_[index].parents;
    if (parents.empty()) above.push_back(index);
    for (const int parent : parents)
      above.push_back(switches_[parent].height <= height ? parent : index);
  }
  std::sort(above.begin(), above.end());
  above.erase(std::unique(above.begin(), above.end()), above.end());
  return above;
}

SwitchTable Fabric::table() {
  link_parents();
  const int tiers = measure_heights() + 1;
  std::map<std::string, std::vector<int>> leaves_of_host;
  for (int i = 0; i < std::ssize(switches_); ++i) {
    for (const std::string& host : switches_[i].hosts) leaves_of_host[host].push_back(i);
  }
  if (leaves_of_host.empty()) file_.fail_at(1, "the file puts no host on a switch or in a block");

  // Hosts are in one group of a tier if they reach the same set of switches there. That nests even
  // where a leaf has several spines.
  SwitchTable result{file_.name(), static_cast<int>(switches_.size()), {}, {}};
  std::vector<std::map<std::vector<int>, int>> groups(tiers);
  for (const auto& [host, leaves] : leaves_of_host) {
    const auto [entry, is_new] = groups[0].try_emplace(leaves, groups[0].size());
    result.path_of_host[host] = entry->second;
    if (!is_new) continue;
    std::vector<int> path{entry->second};
    std::vector<int> reached = leaves;
    for (int tier = 1; tier < tiers; ++tier) {
      reached = one_tier_up(reached, tier);
      path.insert(path.begin(),
                  groups[tier].try_emplace(reached, groups[tier].size()).first->second);
    }
    result.paths.push_back(std::move(path));
  }
  return result;
}

}  // namespace toporank
