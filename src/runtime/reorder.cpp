#include "runtime/reorder.hpp"

#include <numeric>

#include "hardware/switches.hpp"
#include "plan/plan.hpp"
#include "runtime/announce.hpp"
#include "runtime/locate.hpp"
#include "runtime/rank_workers.hpp"

namespace toporank {
namespace {

int members_of(const ConstructorCall& call) { return call.args.member_count(call.channel.size()); }

Decision in_launch_order(Decision decision, int members, std::string reason) {
  decision.old_rank.resize(members);
  std::iota(decision.old_rank.begin(), decision.old_rank.end(), 0);
  decision.new_rank = decision.old_rank;
  decision.moved = 0;
  decision.reason = std::move(reason);
  return decision;
}

Decision keep_order(const ConstructorCall& call, const std::string& reason) {
  return in_launch_order({}, members_of(call), reason);
}

OwnedComm construct_on(const Channel& channel, const ConstructorArgs& args, MPI_Comm base,
                       bool as_role) {
  OwnedComm result;
  const int status = args.construct(base, as_role, result.out());
  if (status != MPI_SUCCESS) result.release();
  channel.together(Phase::construct, [&] { check(status); });
  return result;
}

}  // namespace

bool can_have_topology(MPI_Comm comm) {
  int is_inter = 1;
  return comm != MPI_COMM_NULL && PMPI_Comm_test_inter(comm, &is_inter) == MPI_SUCCESS && !is_inter;
}

Decision plan_ranks(const Traffic& traffic, const RankLayout& layout, const Options& options,
                    Workers& workers) {
  const int count = traffic.vertex_count();
  const Located here = machine_of(layout, count, options.switches);
  const Machine& machine = here.machine;
  const Plan result = plan(here.problem(traffic), options, workers);

  Decision report;
  report.new_rank.resize(count);
  report.old_rank.resize(count);
  for (int old = 0; old < count; ++old) {
    // Processes stay where they are: each takes the role that the plan puts in its slot.
    const Vertex role = result.placement.vertex_in(here.launch.slot_of(old));
    report.new_rank[old] = role;
    report.old_rank[role] = old;
  }
  for (int depth = 0; depth <= machine.depth(); ++depth) {
    report.levels.push_back(
        {machine.level_name(depth), result.before.traffic[depth], result.after.traffic[depth]});
  }
  const auto figures = [&](const Score& score) {
    return Figures{static_cast<double>(score.cost), score.off_node, score.busiest_load(),
                   here.node_names[score.busiest_node]};
  };
  report.before = figures(result.before);
  report.after = figures(result.after);
  report.speedup = result.after.speedup;
  report.least_speedup = result.after.least_speedup;
  report.moved = result.moved;
  report.machine = machine.describe();
  report.mapper = result.mapper;
  report.reason = result.reason();
  report.mapping_cpu_seconds = result.cpu_seconds;
  report.mapping_path_seconds = result.path_seconds;
  return report;
}

Channel ConstructorCall::private_channel() {
  if (private_comm_.get() == MPI_COMM_NULL) private_comm_ = private_split(channel.comm());
  return Channel(private_comm_.get());
}

void ConstructorCall::end_phase(Phase phase) {
  const double began = std::exchange(phase_began_, PMPI_Wtime());
  phase_seconds_[static_cast<size_t>(phase)] += phase_began_ - began;
}

Agreement agree_on(ConstructorCall& call, bool declared) {
  Agreement agreement = agree(call.channel, call.info, declared, [&](const Options&) {
    return std::vector<Claim>{{"reorder", call.reorder}, call.args.examine(call.channel.size())};
  });
  call.args.reconcile(call.channel);
  call.end_phase(Phase::agree);
  if (!agreement.disagreement.empty()) announce_failure(call, agreement.disagreement);
  return agreement;
}

std::string reason_to_keep_order(const ConstructorCall& call, const Agreement& agreement) {
  if (!agreement.disagreement.empty()) return agreement.disagreement;
  if (!call.reorder) return "reorder is 0";
  if (members_of(call) <= 1) return "there is only one rank";
  if (agreement.options.mode == Mode::off) return "mode is off";
  return agreement.options.mode == Mode::record ? "mode is record" : "";
}

Decision decide(ConstructorCall& call, const Agreement& agreement, const RankLayout* known) {
  const Options& options = agreement.options;
  if (const std::string reason = reason_to_keep_order(call, agreement); !reason.empty())
    return keep_order(call, reason);
  std::int64_t edges = call.args.edges_to_gather();
  call.channel.reduce({&edges, 1}, MPI_SUM);
  if (edges > options.max_edges) {
    const std::string reason = fmt::format(
        "the graph's {} edges are more than max_edges, which is {}", edges, options.max_edges);
    announce_failure(call, reason);
    return keep_order(call, reason);
  }
  const Channel channel = call.private_channel();
  const RankLayout located = known ? RankLayout{} : locate(channel);
  call.end_phase(Phase::locate);

  const std::optional<Traffic> traffic = call.args.gather(channel);
  call.end_phase(Phase::gather);

  Decision decision;
  RankWorkers::run_on_root(channel, [&](Workers& workers) {
    if (traffic) decision = plan_ranks(*traffic, known ? *known : located, options, workers);
  });
  call.end_phase(Phase::plan);

  channel.broadcast(Phase::broadcast, decision);
  call.end_phase(Phase::broadcast);
  return decision;
}

Decision in_force(const ConstructorCall& call, const Options& options, Decision decision) {
  if (decision.moved == 0 || options.mode != Mode::advise) return decision;
  std::string reason = "mode is advise; otherwise " + decision.reason;
  return in_launch_order(std::move(decision), members_of(call), std::move(reason));
}

OwnedComm construct(ConstructorCall& call, const Decision& decision) {
  const Channel channel = call.private_channel();
  OwnedComm ordered;
  if (decision.moved > 0) {
    const int rank = channel.rank();
    const bool is_member = rank < members_of(call);
    const int role = is_member ? decision.new_rank[rank] : rank;
    const int split = PMPI_Comm_split(channel.comm(), 0, role, ordered.out());
    channel.together(Phase::split, [&] { check(split); });
    call.end_phase(Phase::split);

    call.args.hand_over(channel, is_member ? decision.old_rank[rank] : rank, role);
    call.end_phase(Phase::hand_over);
  }
  OwnedComm result = construct_on(
      channel, call.args, decision.moved > 0 ? ordered.get() : channel.comm(), decision.moved > 0);
  if (result.get() != MPI_COMM_NULL) copy_error_handler(call.channel.comm(), result.get());
  call.end_phase(Phase::construct);
  return result;
}

void announce(const ConstructorCall& call, const Options& options, const Decision& decision) {
  const bool was_planned = !decision.machine.empty();
  if (call.channel.is_root() && (was_planned || options.verbose > 1))
    announce_decision(options, call.name, decision);
}

void announce_failure(const ConstructorCall& call, std::string_view why) {
  if (call.channel.is_root())
    announce_problem(options_or_defaults(call.info), fmt::format("{}: no rank moved: ", call.name),
                     why);
}

}  // namespace toporank
