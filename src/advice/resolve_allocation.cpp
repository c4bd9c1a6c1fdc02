#include "advice/resolve_allocation.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "advice/dealing.hpp"
#include "advice/job_hardware.hpp"
#include "hardware/host_list.hpp"
#include "hardware/node_slots.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

/// The cores of each recorded rank; nothing unless each had its own.
Counts recorded_widths(const RankLayout& layout) {
  Counts widths;
  std::vector<std::vector<bool>> is_taken(layout.nodes.size(),
                                          std::vector<bool>(limits::cpus_per_node));
  for (const Binding& binding : layout.bindings) {
    for (const int core : binding.cores) {
      if (is_taken[binding.location.node][core]) return {};
      is_taken[binding.location.node][core] = true;
    }
    if (binding.cores.empty()) return {};
    widths.push_back(static_cast<int>(binding.cores.size()));
  }
  return widths;
}

bool differ(const Counts& counts) {
  return std::adjacent_find(counts.begin(), counts.end(), std::not_equal_to()) != counts.end();
}

class Resolver {
 public:
  explicit Resolver(const AllocationRequest& request)
      : request_(request), flags_(request.flags), terms_(parts_.terms) {
    if (!flags_.hostfile.empty()) hosts_ = read_host_file(TextFile::read(flags_.hostfile));
    if (!flags_.hosts.empty()) hosts_ = parse_hosts(flags_.hosts);
    if (hosts_.empty() && flags_.nodes == 0) job_ = ThisJob::observe();
    if (!job_.has_hosts_of(request.placed_hosts)) job_ = {};
    if (hosts_.empty()) hosts_ = job_.hosts;
  }

  Allocation resolve() {
    const bool describes_nodes = !flags_.node.empty() || flags_.nodes > 0 ||
                                 flags_.ranks_per_node > 0 || flags_.cores_per_rank > 0 ||
                                 gpus_per_rank() > 0;
    const auto& recorded = request_.recorded;
    if (!flags_.machine.empty()) {
      from_shape();
    } else if (recorded && !describes_nodes && (hosts_.empty() || job_.made(*recorded))) {
      from_recording();
    } else {
      if (hosts_.empty()) hosts_ = request_.placed_hosts;
      // What is said of a node's inside does not change which nodes the run had.
      const bool keeps_hosts =
          recorded && hosts_.empty() && flags_.nodes == 0 && flags_.ranks_per_node == 0;
      if (keeps_hosts) hosts_ = recorded_hosts();
      if (hosts_.empty() && !describes_nodes)
        fail(Fault::usage, "give the machine with --machine NxSxR, or with --hosts and --node");
      JobHardware hardware = hardware_of(flags_, job_, hosts_);
      descriptions_ = std::move(hardware.descriptions);
      terms_.binds_relatively = hardware.binds_relatively;
      job_.gpus_per_node = std::max(job_.gpus_per_node, hardware.gpus_per_shared_node);
      if (recorded && !describes_nodes && descriptions_.empty() && holds_the_recording()) {
        from_recording();
        rename();
        terms_.binds_relatively = !job_.hosts.empty() && !recorded_widths(*recorded).empty();
        if (!job_.hosts.empty() && !terms_.binds_relatively) forget_cpus();
      } else {
        from_hosts();
      }
      for (size_t node = 0; keeps_hosts && node < hosts_.size(); ++node)
        parts_.nodes[node].identity.switch_address = recorded->nodes[node].switch_address;
    }
    const bool has_gpus = std::any_of(parts_.nodes.begin(), parts_.nodes.end(),
                                      [](const auto& node) { return node.identity.gpus > 0; });
    terms_.keeps_local_order =
        !flags_.gpus_per_rank && (has_gpus || flags_.gpus_per_node > 0 || job_.gpus_per_node > 0);
    // A site sets the variable for all of its users, also for when they give no hosts.
    const bool has_names = !parts_.nodes.front().identity.host.empty();
    return {std::move(parts_), has_names || flags_.names_switches ? request_.switches : ""};
  }

 private:
  int gpus_per_rank() const { return flags_.gpus_per_rank.value_or(0); }

  Counts sizes() const {
    Counts sizes;
    for (const auto& node : parts_.nodes)
      sizes.push_back(static_cast<int>(parts_.kinds[node.kind].size()));
    return sizes;
  }

  /// The node of each rank in the baseline; nothing if the ranks do not fit.
  std::vector<int> baseline_nodes(const Counts& room) {
    if (sum_of(room) > limits::ranks)
      fail(Fault::limit, "the machine has more slots than the limit of {}", limits::ranks);
    parts_.baseline_name = flags_.baseline.empty() ? "block" : flags_.baseline;
    if (sum_of(room) < request_.ranks) return {};
    const bool srun_spreads =
        flags_.ranks_per_node == 0 && request_.spreads_evenly.value_or(job_.is_slurms);
    terms_.fixes_counts = srun_spreads;
    const Counts counts = srun_spreads || has_grown_ ? dealt_evenly(room, request_.ranks) : room;
    if (flags_.baseline.empty() && request_.recorded && counts == recorded_counts()) {
      parts_.baseline_name = "recorded";
      return recorded_nodes();
    }
    return nodes_in_order(counts, request_.ranks, parts_.baseline_name == "cyclic");
  }

  /// Ranks that do not fill a node take its first slots, or if they are spread, slots at even
  /// steps.
  void set_baseline(const std::vector<int>& nodes) {
    const Counts room = sizes();
    Counts first(room.size());
    std::exclusive_scan(room.begin(), room.end(), first.begin(), 0);
    Counts counts(room.size());
    for (const int node : nodes) ++counts[node];
    std::vector<std::int64_t> next(room.size());
    for (const int node : nodes) {
      const std::int64_t place = next[node]++;
      parts_.baseline.push_back(
          first[node] +
          static_cast<int>(terms_.fixes_counts ? place * room[node] / counts[node] : place));
    }
  }

  void from_shape() {
    for (const ShapeTerm& term : parse_shape(flags_.machine)) {
      std::vector<Binding>& slots = parts_.kinds.emplace_back(term.sockets * term.ranks_per_socket);
      for (int core = 0; core < std::ssize(slots); ++core) {
        slots[core].location.socket = core / term.ranks_per_socket;
        if (term.sockets > 1 && slots.size() <= limits::cpus_per_node)
          slots[core].cpus = slots[core].cores = {core};
      }
      if (term.sockets > 1) {
        terms_.caveat =
            "--machine does not say which CPUs there are: the binding assumes one core a rank, "
            "numbered socket by socket. --node gives the real ones.";
      }
      parts_.nodes.insert(
          parts_.nodes.end(), term.nodes,
          {{.host = "", .launcher_host = "", .switch_address = "", .reserved_cores = Counts{}},
           static_cast<int>(parts_.kinds.size()) - 1});
    }
    if (gpus_per_rank() > 0) fail(Fault::usage, "--gpus-per-rank needs --node, to know the GPUs");
    if (!job_.hosts.empty() || hosts_.empty()) {
      const bool job_fits = job_.hosts.size() == parts_.nodes.size();
      hosts_ = job_fits ? job_.hosts : request_.placed_hosts;
      if (hosts_.size() < parts_.nodes.size() && !hosts_.empty())
        hosts_.resize(parts_.nodes.size());
      for (Host& host : hosts_) host.slots = 0;
    }
    rename();
    set_baseline(baseline_nodes(sizes()));
  }

  std::vector<int> recorded_nodes() const {
    std::vector<int> nodes;
    for (const Binding& binding : request_.recorded->bindings)
      nodes.push_back(binding.location.node);
    return nodes;
  }

  Counts recorded_counts() const {
    Counts counts(request_.recorded->nodes.size());
    for (const int node : recorded_nodes()) ++counts[node];
    return counts;
  }

  std::vector<Host> recorded_hosts() const {
    const std::vector<NodeIdentity>& nodes = request_.recorded->nodes;
    const Counts counts = recorded_counts();
    std::set<std::string> names;
    for (const NodeIdentity& node : nodes) names.insert(node.host);
    std::vector<Host> hosts(nodes.size());
    for (size_t node = 0; node < nodes.size(); ++node) {
      // Nodes that share a host name can still be told apart by what the launcher called them.
      const bool by_launcher = names.size() < nodes.size() && !nodes[node].launcher_host.empty();
      hosts[node].name = by_launcher ? nodes[node].launcher_host : nodes[node].host;
      hosts[node].slots = counts[node];
    }
    return hosts;
  }

  /// Whether the hosts can take the recorded nodes' ranks, one host for each.
  bool holds_the_recording() const {
    const Counts counts = recorded_counts();
    return std::equal(
        hosts_.begin(), hosts_.end(), counts.begin(), counts.end(),
        [](const Host& host, int count) { return host.slots == 0 || host.slots == count; });
  }

  void from_recording() {
    const RankLayout& layout = *request_.recorded;
    parts_.kinds.resize(layout.nodes.size());
    for (const Binding& binding : layout.bindings)
      parts_.kinds[binding.location.node].push_back(binding);
    const std::vector<Host> hosts = recorded_hosts();
    for (int node = 0; node < std::ssize(layout.nodes); ++node) {
      parts_.nodes.push_back({layout.nodes[node], node});
      parts_.nodes.back().identity.host = hosts[node].name;
    }
    Counts widths;
    for (const Binding& binding : layout.bindings)
      widths.push_back(static_cast<int>(binding.cores.size()));
    terms_.keeps_widths = differ(widths);
    set_baseline(baseline_nodes(sizes()));
  }

  /// Those of another job say nothing of this one's.
  void forget_cpus() {
    for (std::vector<Binding>& slots : parts_.kinds) slots.assign(slots.size(), {});
    terms_.keeps_widths = false;
    terms_.caveat = unbound_caveat;
  }

  void rename() {
    if (!hosts_.empty() && hosts_.size() != parts_.nodes.size()) {
      fail(Fault::usage, "the machine has {} nodes, but {} hosts are named", parts_.nodes.size(),
           hosts_.size());
    }
    const Counts room = sizes();
    for (size_t node = 0; node < hosts_.size(); ++node) {
      if (hosts_[node].slots > 0 && hosts_[node].slots < room[node]) {
        fail(Fault::usage, "host {} has {} slots, but --machine puts {} ranks there",
             excerpt(hosts_[node].name), hosts_[node].slots, room[node]);
      }
      NodeIdentity& identity = parts_.nodes[node].identity;
      identity = {hosts_[node].name, "", "", identity.gpus, identity.reserved_cores};
    }
  }

  /// How many ranks a node takes if nothing says so.
  int room_on(const NodeHardware& node, int width) const {
    const int by_cores = node.core_count() / std::max(1, width);
    const bool by_gpus =
        gpus_per_rank() > 1 || (gpus_per_rank() == 1 && hosts_.empty() && flags_.nodes == 0);
    return std::max(1, by_gpus ? std::min(by_cores, node.gpu_count() / gpus_per_rank()) : by_cores);
  }

  /// A host may have a slot for each core, but ranks that use GPUs should use all of them.
  void spread_over_gpus(Counts& room, const Counts& described_by) const {
    for (int ranks_per_gpu = 1; sum_of(room) > request_.ranks; ++ranks_per_gpu) {
      Counts capped = room;
      for (size_t host = 0; host < room.size(); ++host) {
        const int gpus = descriptions_[described_by[host]].hardware.gpu_count();
        capped[host] = std::min(room[host], std::max(1, gpus / gpus_per_rank()) * ranks_per_gpu);
      }
      if (sum_of(capped) < request_.ranks) continue;
      room = std::move(capped);
      return;
    }
  }

  /// Bare names say nothing of slots: the ranks are shared evenly, as far as the cores allow.
  Counts slots_of_hosts(const std::vector<int>& described_by, int width) {
    Counts room;
    for (size_t host = 0; host < hosts_.size(); ++host) {
      room.push_back(descriptions_.empty()
                         ? std::max(1, request_.ranks)
                         : room_on(descriptions_[described_by[host]].hardware, width));
    }
    std::map<std::string_view, int> placed;
    for (const Host& host : request_.placed_hosts) placed[short_name(host.name)] = host.slots;
    const int level = request_.ranks > 0 ? even_level(room, request_.ranks) : limits::ranks;
    for (size_t host = 0; host < hosts_.size(); ++host) {
      // A scheduler may count a slot for each core, however wide the ranks are.
      const bool is_capped =
          !job_.hosts.empty() && (width > 1 || gpus_per_rank() > 0) && !descriptions_.empty();
      const int given = flags_.ranks_per_node > 0 ? flags_.ranks_per_node
                        : is_capped               ? std::min(hosts_[host].slots, room[host])
                                                  : hosts_[host].slots;
      const int share = std::min(room[host], level);
      const int needed = placed[short_name(hosts_[host].name)];
      has_grown_ |= given == 0 && needed > share;
      room[host] = given > 0 ? given : std::max(share, needed);
    }
    if (gpus_per_rank() > 0 && request_.ranks > 0 && flags_.ranks_per_node == 0 &&
        request_.placed_hosts.empty())
      spread_over_gpus(room, described_by);
    return room;
  }

  void from_hosts() {
    if (descriptions_.empty() && !terms_.binds_relatively) terms_.caveat = unbound_caveat;
    if (flags_.nodes > 0 && !hosts_.empty() && flags_.nodes != std::ssize(hosts_))
      fail(Fault::usage, "--nodes is {}, but {} hosts are named", flags_.nodes, hosts_.size());
    Counts widths = request_.recorded && flags_.cores_per_rank == 0
                        ? recorded_widths(*request_.recorded)
                        : Counts{};
    terms_.keeps_widths = differ(widths) && terms_.caveat.empty();
    int width =
        widths.empty() ? flags_.cores_per_rank : *std::min_element(widths.begin(), widths.end());
    if (flags_.cores_per_rank == 0 && job_.cpus_per_task > 0 && !descriptions_.empty() &&
        !terms_.keeps_widths)
      width = job_.cores_per_task(
          0, descriptions_[match_descriptions(descriptions_, hosts_).front()].hardware);
    if (hosts_.empty() && flags_.nodes == 0) {
      const int each = flags_.ranks_per_node > 0 ? flags_.ranks_per_node
                                                 : room_on(descriptions_.front().hardware, width);
      hosts_.resize(std::max(1, (request_.ranks + each - 1) / each));
    }
    if (hosts_.empty()) hosts_.resize(flags_.nodes);
    const Counts described_by = descriptions_.empty() ? Counts(hosts_.size(), -1)
                                                      : match_descriptions(descriptions_, hosts_);
    const Counts room = slots_of_hosts(described_by, width);
    const std::vector<int> nodes = baseline_nodes(room);

    // Ranks of different widths have no slots but their own.
    std::vector<Counts> widths_on(terms_.keeps_widths ? hosts_.size() : 0);
    for (size_t rank = 0; terms_.keeps_widths && rank < nodes.size(); ++rank)
      widths_on[nodes[rank]].push_back(widths[rank]);
    for (size_t host = 0; host < hosts_.size(); ++host) {
      const bool has_own = terms_.keeps_widths && !nodes.empty();
      add_host(hosts_[host].name, described_by[host],
               has_own ? widths_on[host] : Counts(room[host], width));
    }
    set_baseline(nodes);
  }

  void add_host(const std::string& name, int description, Counts widths) {
    const NodeHardware* node = description < 0 ? nullptr : &descriptions_[description].hardware;
    const auto [kind, is_new] = kinds_.try_emplace({description, widths}, parts_.kinds.size());
    if (is_new) parts_.kinds.push_back(slots_for(name, node, std::move(widths)));
    parts_.nodes.push_back({{name, "", "", node ? node->gpu_count() : 0, Counts{}}, kind->second});
    if (!node) return;
    const auto cards = static_cast<int>(node->parts().cards.size());
    terms_.cards = parts_.nodes.size() == 1 ? cards : std::min(terms_.cards, cards);
    if (gpus_per_rank() > 0 && parts_.nodes.size() > 1 &&
        terms_.gpu_vendor != node->parts().gpu_vendor)
      fail(Fault::usage, "host {} has GPUs of another vendor than those before it", excerpt(name));
    terms_.gpu_vendor = node->parts().gpu_vendor;
  }

  std::vector<Binding> slots_for(const std::string& host, const NodeHardware* node,
                                 Counts widths) const try {
    if (node && !widths.empty()) return slots_on(*node, {std::move(widths), gpus_per_rank()});
    std::vector<Binding> slots(widths.size());
    for (size_t i = 0; terms_.keeps_widths && i < slots.size(); ++i) {
      slots[i].cores.resize(widths[i]);
      std::iota(slots[i].cores.begin(), slots[i].cores.end(), 0);
    }
    return slots;
  } catch (const Error& error) {
    fail(error.fault(), "{}{}{}", host.empty() ? "" : fmt::format("host {}: ", excerpt(host)),
         error.what(),
         request_.recorded && flags_.cores_per_rank == 0
             ? "; --cores-per-rank overrides the recorded cores"
             : "");
  }

  static constexpr const char* unbound_caveat =
      "Ranks are placed on nodes but not bound. --node places them on sockets too.";

  const AllocationRequest& request_;
  const MachineFlags& flags_;
  ThisJob job_;
  std::vector<Host> hosts_;
  bool has_grown_ = false;  ///< A host has more than its share of slots, for a given placement.
  std::vector<NodeDescription> descriptions_;
  std::map<std::pair<int, Counts>, int> kinds_;
  Allocation::Parts parts_;
  AllocationTerms& terms_;
};

}  // namespace

Allocation resolve_allocation(const AllocationRequest& request) {
  return Resolver(request).resolve();
}

}  // namespace toporank
