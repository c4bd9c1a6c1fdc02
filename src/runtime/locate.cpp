#include "runtime/locate.hpp"

#include <bitset>
#include <map>

#include "hardware/node_hardware.hpp"
#include "hardware/own_cpus.hpp"
#include "hardware/switches.hpp"
#include "model/limits.hpp"

namespace toporank {
namespace {

struct CpuMask {
  int rank;
  std::bitset<limits::cpus_per_node> cpus;
};

/// What a node's first rank tells the root.
struct NodeReport {
  NodeIdentity identity;
  std::vector<int> ranks;
  std::vector<Binding> bindings;

  void serialize(auto& archive) { archive(identity, ranks, bindings); }
};

std::string host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> name{};
  int length = 0;
  check(PMPI_Get_processor_name(name.data(), &length));
  return name.data();
}

OwnedComm split_by_host_name(const Channel& channel) {
  Bytes name;
  channel.together(Phase::locate, [&] { name = pack(host_name()); });
  const std::vector<Bytes> names = channel.gather_messages(Phase::locate, name);
  std::vector<int> colours;
  channel.together(Phase::locate, [&] {
    std::map<std::string, int> known;
    for (const Bytes& each : names)
      colours.push_back(known.try_emplace(unpack<std::string>(each), known.size()).first->second);
  });
  channel.broadcast(Phase::locate, colours);
  return private_split(channel.comm(), colours[channel.rank()]);
}

NodeReport describe_node(const std::vector<CpuMask>& masks, bool with_cpus) {
  NodeReport report{own_identity(), {}, std::vector<Binding>(masks.size())};
  for (const CpuMask& mask : masks) report.ranks.push_back(mask.rank);
  if (masks.size() == 1 && !with_cpus) return report;
  // Loading takes up to seconds on a large node, so one rank does it, once.
  static const NodeHardware topology = NodeHardware::of_this_host(true);
  report.identity.gpus = topology.gpu_count();
  // A step of srun's, or each of its tasks, may have a cgroup that a later mpirun is not in.
  const bool in_step = std::getenv("SLURM_STEP_ID") && !std::getenv("OMPI_COMM_WORLD_RANK");
  if (std::vector<int> reserved = topology.reserved_cores(); reserved.empty() || !in_step)
    report.identity.reserved_cores = std::move(reserved);
  for (size_t i = 0; i < masks.size(); ++i) {
    std::vector<int> cpus;
    for (int cpu = 0; cpu < limits::cpus_per_node; ++cpu) {
      if (masks[i].cpus[cpu]) cpus.push_back(cpu);
    }
    const Binding binding = topology.binding_on(cpus);
    report.bindings[i] = with_cpus ? binding : Binding{binding.location, {}, {}};
  }
  return report;
}

int first_rank_of(MPI_Comm part, MPI_Comm whole) {
  MPI_Group part_group = MPI_GROUP_NULL;
  MPI_Group whole_group = MPI_GROUP_NULL;
  const int zero = 0;
  int first = 0;
  PMPI_Comm_group(part, &part_group);
  PMPI_Comm_group(whole, &whole_group);
  PMPI_Group_translate_ranks(part_group, 1, &zero, whole_group, &first);
  PMPI_Group_free(&part_group);
  PMPI_Group_free(&whole_group);
  return first;
}

}  // namespace

PlaceOnNode place_on_node(const Channel& channel) {
  OwnedComm shared;
  if (PMPI_Comm_split_type(channel.comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, shared.out()) !=
      MPI_SUCCESS)
    return {channel.rank()};
  const Channel node(shared.get());
  return {first_rank_of(node.comm(), channel.comm()), node.rank(), node.size()};
}

NodeIdentity own_identity() {
  // Hydra 4.0 exports the first of these, and later versions the second.
  const char* launcher_host = std::getenv("MPIR_CVAR_CH3_INTERFACE_HOSTNAME");
  if (!launcher_host) launcher_host = std::getenv("PMI_HOSTNAME");
  return {host_name(), launcher_host ? launcher_host : "",
          usable_switch_address(std::getenv("SLURM_TOPOLOGY_ADDR"),
                                std::getenv("SLURM_TOPOLOGY_ADDR_PATTERN"))};
}

Bytes report_node(const Channel& channel, LocalWork& work, bool with_cpus) {
  OwnedComm node_comm;
  const int split =
      PMPI_Comm_split_type(channel.comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node_comm.out());
  CpuMask mine{channel.rank(), {}};
  std::vector<CpuMask> masks;
  std::int64_t node_size = 0;
  const auto prepare = [&] {
    check(split);
    const Channel node(node_comm.get());
    node_size = node.size();
    for (const int cpu : own_cpus()) mine.cpus.set(cpu);
    masks.resize(node.is_root() ? node.size() : 0);
  };
  work.run(Phase::locate, prepare);
  channel.settle(work, {&node_size, 1});
  // Groups of one may only mean that this MPI was told not to use shared memory.
  if (node_size == 1) {
    node_comm = split_by_host_name(channel);
    channel.together(Phase::locate, prepare);
  }
  complete(PMPI_Igather, &mine, sizeof mine, MPI_BYTE, masks.data(), sizeof mine, MPI_BYTE, 0,
           node_comm.get());
  Bytes report;
  work.run(Phase::locate, [&] {
    if (!masks.empty()) report = pack(describe_node(masks, with_cpus));
  });
  return report;
}

RankLayout layout_from(std::span<const Bytes> reports) {
  RankLayout layout{{}, std::vector<Binding>(reports.size())};
  for (const Bytes& each : reports) {
    if (each.empty()) continue;
    auto report = unpack<NodeReport>(each);
    for (size_t i = 0; i < report.ranks.size(); ++i) {
      report.bindings[i].location.node = static_cast<int>(layout.nodes.size());
      layout.bindings[report.ranks[i]] = std::move(report.bindings[i]);
    }
    layout.nodes.push_back(std::move(report.identity));
  }
  return layout;
}

RankLayout locate(const Channel& channel, bool with_cpus) {
  LocalWork work;
  GatherSpace space;
  work.run(Phase::locate, [&] { space = GatherSpace::for_root_of(channel); });
  const Bytes own = report_node(channel, work, with_cpus);
  const Bytes all = channel.gather(Phase::locate, work, own, space);
  RankLayout layout;
  channel.together(Phase::locate, [&] {
    std::vector<Bytes> reports;
    for (size_t rank = 0; rank < space.sizes.size(); ++rank)
      reports.emplace_back(space.message_in(all, rank));
    layout = layout_from(reports);
  });
  return layout;
}

}  // namespace toporank
