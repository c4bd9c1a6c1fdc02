#include "runtime/reorder.hpp"

#include <numeric>

#include "hardware/own_cpus.hpp"
#include "hardware/switches.hpp"
#include "model/random.hpp"
#include "plan/explain.hpp"
#include "runtime/announce.hpp"
#include "runtime/locate.hpp"
#include "runtime/rank_workers.hpp"

namespace toporank {

void serialize(auto& archive, Edge& edge) { archive(edge.from, edge.to, edge.weight); }

namespace {

int members_of(const ConstructorCall& call) { return call.args.member_count(call.channel.size()); }

Report in_launch_order(Report report, int members, std::string reason) {
  report.old_rank.resize(members);
  std::iota(report.old_rank.begin(), report.old_rank.end(), 0);
  report.new_rank = report.old_rank;
  report.moved = 0;
  report.reason = std::move(reason);
  return report;
}

Report keep_order(const ConstructorCall& call, const std::string& reason) {
  return in_launch_order({}, members_of(call), reason);
}

constexpr const char* is_located = "located";
constexpr const char* is_decided = "decided";

/// What a decision depends on, as far as this rank knows it.
std::uint64_t digest_of_inputs(const ConstructorCall& call, const Claim& arguments,
                               const Options& options) {
  std::uint64_t result = mix(digest(arguments.subject), arguments.value.value_or(0));
  for (const Edge& edge : call.edges)
    result = mix(mix(mix(result, edge.from), edge.to), edge.weight);
  for (const OptionSpec& spec : option_table()) result = mix(result, spec.fingerprint(options));
  return result;
}

/// What each rank tells the root.
struct Share {
  std::vector<Edge> edges;
  Bytes node_report;

  void serialize(auto& archive) { archive(edges, node_report); }
};

/// Collective. Gives the call a new memory, and returns what this rank has to tell of its node.
Bytes begin_memory(ConstructorCall& call, LocalWork& work) {
  OwnedComm private_comm = private_split(call.channel.comm());
  const Channel channel(private_comm.get());
  work.run(Phase::locate, [&] {
    constexpr size_t room_for_texts = 4096;
    auto memory = std::make_unique<CommMemory>();
    memory->gather_space = GatherSpace::for_root_of(channel);
    memory->broadcast_space.resize(2 * sizeof(int) * channel.size() + room_for_texts);
    call.memory = &CommMemory::attach(call.channel.comm(), std::move(memory));
    call.memory->private_comm = std::move(private_comm);
  });
  return report_node(channel, work);
}

/// Collective. The ranks' shares, on the root. `edges` becomes their sum, and if that is more than
/// `max_edges`, nothing is sent.
std::optional<Bytes> gather_shares(ConstructorCall& call, LocalWork& work, Bytes node_report,
                                   std::int64_t& edges, std::int64_t max_edges) {
  Bytes own;
  work.run(Phase::gather, [&] {
    own = pack(Share{std::move(call.edges), std::move(node_report)});
  });
  return Channel(call.memory->private_comm.get())
      .gather_up_to(max_edges, edges, Phase::gather, work, own, call.memory->gather_space);
}

/// On the root. Keeps the layout, if the shares tell of one.
Traffic read_shares(const ConstructorCall& call, Bytes all, bool with_layout) {
  std::vector<Edge> edges;
  std::vector<Bytes> reports;
  edges.reserve(all.size() / sizeof(Edge));
  for (int rank = 0; rank < call.channel.size(); ++rank) {
    auto share = unpack<Share>(Bytes(call.memory->gather_space.message_in(all, rank)));
    edges.insert(edges.end(), share.edges.begin(), share.edges.end());
    reports.push_back(std::move(share.node_report));
  }
  Bytes().swap(all);
  if (with_layout) call.memory->layout = layout_from(reports);
  return call.args.traffic_from(call.channel.size(), edges);
}

/// Collective, and settles `work`. It uses the room that was set aside, so no size goes ahead.
void broadcast_report(const ConstructorCall& call, LocalWork& work, Report& report) {
  const Channel channel(call.memory->private_comm.get());
  Bytes& space = call.memory->broadcast_space;
  space.front() = 0;
  work.run(Phase::broadcast, [&] {
    if (!channel.is_root()) return;
    const Bytes packed = pack(report);
    require(packed.size() < space.size(), "the decision is too long to broadcast");
    packed.copy(&space[1], packed.size());
    space.front() = 1;
  });
  complete(PMPI_Ibcast, space.data(), static_cast<int>(space.size()), MPI_BYTE, 0, channel.comm());
  work.run(Phase::broadcast, [&] {
    if (space.front() == 0) return;
    report = unpack<Report>(space.substr(1));
    call.memory->cpus = call.cpus;
    call.memory->report = report;
    call.memory->inputs_digest = call.inputs_digest;
  });
  channel.settle(work);
}

void announce_failure(const ConstructorCall& call, std::string_view why) {
  if (call.channel.is_root())
    announce_problem(options_or_defaults(call.info), fmt::format("{}: no rank moved: ", call.name),
                     why);
}

Agreement agree_on(ConstructorCall& call, const Door& door) {
  Agreement agreement =
      agree(call.channel, call.info, door.is_declared, [&](const Options& options) {
        door.check();
        const Claim arguments = call.args.examine(call.channel.size());
        const CommMemory* memory = call.reorder ? CommMemory::of(call.channel.comm()) : nullptr;
        if (call.reorder) {
          call.edges = call.args.edges_of(call.channel.rank());
          call.cpus = own_cpus();
          call.inputs_digest = digest_of_inputs(call, arguments, options);
        }
        const bool located = memory && memory->report && memory->cpus == call.cpus;
        return std::vector<Claim>{
            {"reorder", call.reorder},
            arguments,
            {is_located, located, Claim::Difference::allowed},
            {is_decided, located && memory->inputs_digest == call.inputs_digest,
             Claim::Difference::allowed}};
      });
  call.args.reconcile(agreement);
  call.end_phase(Phase::agree);
  if (!agreement.disagreement.empty()) announce_failure(call, agreement.disagreement);
  return agreement;
}

Report decide(ConstructorCall& call, const Agreement& agreement, const Door& door) {
  const Options& options = agreement.options;
  if (const std::string reason = reason_to_keep_order(call, agreement); !reason.empty())
    return keep_order(call, reason);
  std::optional<RankLayout> known;
  if (door.known_layout) call.channel.together(Phase::locate, [&] { known = door.known_layout(); });
  const bool must_locate = agreement.any_says(is_located, false);
  if (!must_locate) call.memory = CommMemory::of(call.channel.comm());
  if (!agreement.any_says(is_decided, false)) {
    Report again = *call.memory->report;
    again.mapping_cpu_seconds = again.mapping_path_seconds = 0;
    return again;
  }
  LocalWork work;
  Bytes node_report = must_locate ? begin_memory(call, work) : Bytes();
  call.memory->report.reset();
  call.memory->ordered = {};
  call.end_phase(Phase::locate);

  const Channel channel(call.memory->private_comm.get());
  std::int64_t edges = std::ssize(call.edges);
  std::optional<Bytes> shares =
      gather_shares(call, work, std::move(node_report), edges, options.max_edges);
  if (!shares) {
    const std::string reason = fmt::format(
        "the graph's {} edges are more than max_edges, which is {}", edges, options.max_edges);
    announce_failure(call, reason);
    return keep_order(call, reason);
  }
  call.end_phase(Phase::gather);

  Report report;
  RankWorkers::run_on_root(channel, work, [&](Workers& workers) {
    const Traffic traffic = read_shares(call, std::move(*shares), must_locate);
    report = plan_ranks(traffic, known ? *known : call.memory->layout, options, workers);
  });
  call.end_phase(Phase::plan);

  broadcast_report(call, work, report);
  call.end_phase(Phase::broadcast);
  return report;
}

/// In mode=advise, only the figures stay.
Report in_force(const ConstructorCall& call, const Options& options, Report report) {
  if (report.moved == 0 || options.mode != Mode::advise) return report;
  std::string reason = "mode is advise; otherwise " + report.reason;
  return in_launch_order(std::move(report), members_of(call), std::move(reason));
}

}  // namespace

bool can_have_topology(MPI_Comm comm) {
  int is_inter = 1;
  return comm != MPI_COMM_NULL && PMPI_Comm_test_inter(comm, &is_inter) == MPI_SUCCESS && !is_inter;
}

Report plan_ranks(const Traffic& traffic, const RankLayout& layout, const Options& options,
                  Workers& workers) {
  const int count = traffic.vertex_count();
  const Located here = machine_of(layout, count, options.switches);
  const Machine& machine = here.machine;
  const Plan result = plan(here.problem(traffic), options, workers);

  Report report;
  report.new_rank = here.new_ranks(result.placement);
  report.old_rank.resize(count);
  for (int old = 0; old < count; ++old) report.old_rank[report.new_rank[old]] = old;
  for (int depth = 0; depth <= machine.depth(); ++depth) {
    report.levels.push_back(
        {machine.level_name(depth), result.before.traffic[depth], result.after.traffic[depth]});
  }
  const auto figures = [&](const Score& score) {
    return Figures{static_cast<double>(score.cost), score.off_node, score.busiest_load(),
                   machine.hosts()[score.busiest_node]};
  };
  report.before = figures(result.before);
  report.after = figures(result.after);
  report.speedup = result.after.speedup;
  report.least_speedup = result.after.least_speedup;
  report.moved = result.moved;
  report.machine = machine.describe();
  report.mapper = result.mapper;
  report.reason = reason_clause(result);
  report.mapping_cpu_seconds = result.cpu_seconds;
  report.mapping_path_seconds = result.path_seconds;
  return report;
}

void ConstructorCall::end_phase(Phase phase) {
  const double began = std::exchange(phase_began_, PMPI_Wtime());
  phase_seconds_[static_cast<size_t>(phase)] += phase_began_ - began;
}

std::string reason_to_keep_order(const ConstructorCall& call, const Agreement& agreement) {
  if (!agreement.disagreement.empty()) return agreement.disagreement;
  if (!call.reorder) return "reorder is 0";
  if (members_of(call) <= 1) return "there is only one rank";
  if (agreement.options.mode == Mode::off) return "mode is off";
  return agreement.options.mode == Mode::record ? "mode is record" : "";
}

bool run_constructor(ConstructorCall& call, const Door& door) try {
  const Agreement agreement = agree_on(call, door);
  if (!door.takes_call(agreement)) return false;
  const Options& options = agreement.options;
  const Report report = decide(call, agreement, door);
  door.finish(in_force(call, options, report));
  if (call.channel.is_root() && (report.was_planned() || options.verbose > 1))
    announce_report(options, call.name, report, door.tells_of_no_move);
  return true;
} catch (const MpiFailure& failure) {
  announce_failure(call, failure.what());
  throw;
}

OwnedComm construct(ConstructorCall& call, const Report& report,
                    const std::function<void(MPI_Comm)>& complete_it) {
  const Channel channel(call.memory ? call.memory->private_comm.get() : call.channel.comm());
  LocalWork work;
  if (report.moved > 0) {
    const int rank = channel.rank();
    const bool is_member = rank < members_of(call);
    const int role = is_member ? report.new_rank[rank] : rank;
    OwnedComm ordered = std::move(call.memory->ordered);
    const int split = ordered.get() != MPI_COMM_NULL
                          ? MPI_SUCCESS
                          : PMPI_Comm_split(channel.comm(), 0, role, ordered.out());
    work.run(Phase::split, [&] { check(split); });
    call.end_phase(Phase::split);

    call.args.hand_over(channel, work, is_member ? report.old_rank[rank] : rank, role);
    channel.settle(work);
    call.memory->ordered = std::move(ordered);
    call.end_phase(Phase::hand_over);
  }
  OwnedComm result;
  const int status =
      call.args.construct(report.moved > 0 ? call.memory->ordered.get() : channel.comm(),
                          report.moved > 0, result.out());
  if (status != MPI_SUCCESS) result.release();
  call.end_phase(Phase::construct);
  work.run(Phase::construct, [&] {
    check(status);
    if (result.get() == MPI_COMM_NULL) return;
    copy_error_handler(call.channel.comm(), result.get());
    if (complete_it) complete_it(result.get());
  });
  // Where nothing was weighed this was MPI's own call, and only MPI's verdict counts.
  if (!call.memory) check(status);
  if (call.memory) channel.settle(work);
  return result;
}

}  // namespace toporank
