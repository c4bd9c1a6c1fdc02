#include "advice/allocation.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <numeric>
#include <set>

#include "hardware/host_list.hpp"
#include "hardware/switches.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

bool includes_this_host(const std::vector<Host>& hosts) {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return std::any_of(hosts.begin(), hosts.end(), [&](const Host& host) {
    return short_name(host.name) == short_name(name.data());
  });
}

/// The current job's hosts, without their slots, if it has this many.
std::vector<Host> names_from_job(size_t count) {
  std::vector<Host> hosts = hosts_of_job();
  for (Host& host : hosts) host.slots = 0;
  return hosts.size() == count ? hosts : std::vector<Host>{};
}

void check_slot_count(std::int64_t slots) {
  if (slots > limits::ranks) {
    fail(Fault::limit, "the machine has more slots than the limit of {}", limits::ranks);
  }
}

}  // namespace

std::vector<Host> named_hosts(const MachineFlags& flags) {
  if (!flags.hostfile.empty()) return read_host_file(TextFile::read(flags.hostfile));
  return flags.hosts.empty() ? std::vector<Host>{} : parse_hosts(flags.hosts);
}

NodeHardware load_node(const std::string& source) {
  if (source == "this") return NodeHardware::of_this_host(false);
  std::error_code ignored;
  const bool is_file =
      source == "-" || lower(source).ends_with(".xml") || std::filesystem::exists(source, ignored);
  return is_file ? NodeHardware::from_xml(TextFile::read(source))
                 : NodeHardware::from_synthetic(source);
}

Allocation Allocation::resolve(const MachineFlags& flags, const std::optional<RankLayout>& recorded,
                               const std::string& switches, int ranks) {
  Allocation allocation;
  std::vector<Host> hosts = named_hosts(flags);
  const bool describes_nodes = !flags.node.empty() || flags.nodes > 0 || flags.ranks_per_node > 0 ||
                               flags.cores_per_rank > 0;
  const bool gives_slots =
      std::any_of(hosts.begin(), hosts.end(), [](auto& host) { return host.slots > 0; });
  if (!flags.machine.empty()) {
    allocation.from_shape(flags.machine);
    if (hosts.empty()) hosts = names_from_job(allocation.node_count());
    allocation.rename(hosts);
  } else if (recorded && !describes_nodes && !gives_slots) {
    allocation.from_recording(*recorded);
    allocation.rename(hosts);
  } else {
    const bool from_job = hosts.empty() && flags.nodes == 0;
    if (from_job) hosts = hosts_of_job();
    if (hosts.empty() && !describes_nodes) {
      fail(Fault::usage, "give the machine with --machine NxSxR, or with --hosts and --node");
    }
    allocation.from_hosts(std::move(hosts), flags, from_job, ranks);
  }
  if (!switches.empty() && allocation.nodes_.front().host.empty()) {
    fail(Fault::usage, "switches are found by host name: give --hosts or --hostfile");
  }
  allocation.switches_ = switches_above(allocation.nodes_, switches);
  if (ranks <= allocation.slot_count()) allocation.choose_baseline(flags.baseline, ranks);
  return allocation;
}

void Allocation::add_node(NodeIdentity identity, int kind) {
  check_slot_count(slot_count() + std::ssize(kinds_[kind]));
  nodes_.push_back(std::move(identity));
  kind_of_node_.push_back(kind);
  first_slot_.push_back(slot_count() + static_cast<int>(kinds_[kind].size()));
}

void Allocation::from_shape(const std::string& shape) {
  for (const ShapeTerm& term : parse_shape(shape)) {
    std::vector<Binding>& bindings = kinds_.emplace_back(term.sockets * term.ranks_per_socket);
    for (int core = 0; core < std::ssize(bindings); ++core) {
      bindings[core].location.socket = core / term.ranks_per_socket;
      if (term.sockets > 1 && bindings.size() <= limits::cpus_per_node)
        bindings[core].cpus = bindings[core].cores = {core};
    }
    if (term.sockets > 1) {
      caveat_ =
          "--machine does not say which CPUs there are: the binding assumes one core a rank, "
          "numbered socket by socket. --node gives the real ones.";
    }
    for (int node = 0; node < term.nodes; ++node) add_node({}, static_cast<int>(kinds_.size()) - 1);
  }
}

void Allocation::from_recording(const RankLayout& layout) {
  kinds_.resize(layout.nodes.size());
  for (const Binding& binding : layout.bindings) {
    baseline_.push_back(static_cast<int>(kinds_[binding.location.node].size()));
    kinds_[binding.location.node].push_back(binding);
  }
  std::set<std::string> names;
  for (const NodeIdentity& node : layout.nodes) names.insert(node.host);
  for (int node = 0; node < std::ssize(layout.nodes); ++node) {
    NodeIdentity identity = layout.nodes[node];
    // Nodes that share a host name can still be told apart by what the launcher called them.
    if (names.size() < layout.nodes.size() && !identity.launcher_host.empty()) {
      identity.host = identity.launcher_host;
    }
    add_node(std::move(identity), node);
  }
  for (size_t rank = 0; rank < baseline_.size(); ++rank) {
    baseline_[rank] += first_slot_[layout.bindings[rank].location.node];
  }
  baseline_name_ = "recorded";
}

void Allocation::from_hosts(std::vector<Host> hosts, const MachineFlags& flags, bool from_job,
                            int ranks) {
  std::optional<NodeHardware> node;
  if (!flags.node.empty()) {
    node = load_node(flags.node);
  } else if (from_job && includes_this_host(hosts)) {
    node = load_node("this");
  } else if (flags.cores_per_rank > 0) {
    fail(Fault::usage, "--cores-per-rank needs --node, to know the cores");
  } else {
    caveat_ = "Ranks are placed on nodes but not bound. --node places them on sockets too.";
  }
  if (flags.nodes > 0 && !hosts.empty() && flags.nodes != std::ssize(hosts)) {
    fail(Fault::usage, "--nodes is {}, but {} hosts are named", flags.nodes, hosts.size());
  }

  const int room = node ? std::max(1, node->core_count() / std::max(1, flags.cores_per_rank)) : 0;
  int usual = flags.ranks_per_node > 0 ? flags.ranks_per_node : room;
  const auto share = [&](std::int64_t ways) {
    return static_cast<int>(std::max<std::int64_t>(1, (ranks + ways - 1) / ways));
  };
  if (hosts.empty()) hosts.resize(flags.nodes > 0 ? flags.nodes : share(usual));
  // Bare names say nothing of slots: the ranks are shared evenly, as far as the cores allow.
  if (flags.ranks_per_node == 0 && ranks > 0)
    usual = std::min(share(std::ssize(hosts)), node ? room : ranks);

  std::map<int, int> kind_with_slots;
  for (Host& host : hosts) {
    const int slots = flags.ranks_per_node > 0 || host.slots == 0 ? std::max(1, usual) : host.slots;
    check_slot_count(std::int64_t{slot_count()} + slots);
    const auto [kind, is_new] = kind_with_slots.try_emplace(slots, kinds_.size());
    if (is_new)
      kinds_.push_back(node ? node->bindings(slots, flags.cores_per_rank)
                            : std::vector<Binding>(slots));
    add_node({std::move(host.name), "", ""}, kind->second);
  }
}

void Allocation::rename(const std::vector<Host>& hosts) {
  if (!hosts.empty() && hosts.size() != nodes_.size()) {
    fail(Fault::usage, "the machine has {} nodes, but {} hosts are named", nodes_.size(),
         hosts.size());
  }
  for (int node = 0; node < std::ssize(hosts); ++node) {
    if (hosts[node].slots > 0 && hosts[node].slots < size(node)) {
      fail(Fault::usage, "host {} has {} slots, but --machine puts {} ranks there",
           excerpt(hosts[node].name), hosts[node].slots, size(node));
    }
    nodes_[node] = {hosts[node].name, "", ""};
  }
}

void Allocation::choose_baseline(const std::string& order, int ranks) {
  if (order.empty() && !baseline_.empty()) return;
  baseline_name_ = order.empty() ? "block" : order;
  baseline_.resize(ranks);
  std::iota(baseline_.begin(), baseline_.end(), 0);
  if (baseline_name_ == "block") return;
  baseline_.clear();
  std::vector<int> open(node_count());
  std::iota(open.begin(), open.end(), 0);
  for (int round = 0; std::ssize(baseline_) < ranks; ++round) {
    std::erase_if(open, [&](int node) { return size(node) <= round; });
    for (const int node : open) baseline_.push_back(first_slot_[node] + round);
  }
  baseline_.resize(ranks);
}

int Allocation::node_of(int slot) const {
  return static_cast<int>(std::upper_bound(first_slot_.begin(), first_slot_.end(), slot) -
                          first_slot_.begin()) -
         1;
}

std::vector<int> Allocation::nodes_of(SlotList slots) const {
  for (int& slot : slots) slot = node_of(slot);
  return slots;
}

std::string Allocation::node_name(int node) const {
  return nodes_[node].host.empty() ? fmt::format("node {}", node) : printable(nodes_[node].host);
}

std::vector<Location> Allocation::locations(const SlotList& slots) const {
  std::vector<Location> result;
  result.reserve(slots.size());
  int node = 0;
  for (const int slot : slots) {
    while (slot >= first_slot_[node + 1]) ++node;
    result.push_back(kinds_[kind_of_node_[node]][slot - first_slot_[node]].location);
    result.back().node = node;
  }
  return result;
}

RankLayout Allocation::layout(const SlotList& slot_of_rank) const {
  RankLayout result{nodes_, {}};
  for (const int slot : slot_of_rank) {
    const int node = node_of(slot);
    result.bindings.push_back(kinds_[kind_of_node_[node]][slot - first_slot_[node]]);
    result.bindings.back().location.node = node;
  }
  return result;
}

}  // namespace toporank
