#include "runtime/reorder.hpp"

#include <numeric>

#include "hardware/switches.hpp"
#include "plan/plan.hpp"
#include "runtime/announce.hpp"
#include "runtime/locate.hpp"
#include "runtime/rank_workers.hpp"

namespace toporank {

bool can_have_topology(MPI_Comm comm) {
  int is_inter = 1;
  return comm != MPI_COMM_NULL && PMPI_Comm_test_inter(comm, &is_inter) == MPI_SUCCESS && !is_inter;
}

Report plan_ranks(const Traffic& traffic, const RankLayout& layout, const Options& options,
                  Workers& workers) {
  const int count = traffic.vertex_count();
  const Located here = machine_of(layout, count, options.switches);
  const Machine& machine = here.machine;
  const Plan result = plan({traffic, machine, here.launch, true}, options, workers);

  Report report;
  report.new_rank.resize(count);
  report.old_rank.resize(count);
  for (int old = 0; old < count; ++old) {
    // Processes stay where they are: each takes the role that the plan puts in its slot.
    const Vertex role = result.placement.vertex_in(here.launch.slot_of(old));
    report.new_rank[old] = role;
    report.old_rank[role] = old;
  }
  for (int depth = 0; depth <= machine.depth(); ++depth) {
    report.levels.push_back({depth < machine.depth() ? machine.levels()[depth].name() : "core",
                             result.before.traffic[depth], result.after.traffic[depth]});
  }
  const auto figures = [&](const Score& score) {
    const Vertex there =
        here.launch.vertex_in(Slot{machine.nodes().first_slot[score.busiest_node]});
    return Figures{static_cast<double>(score.cost), score.off_node, score.busiest_load(),
                   layout.nodes[layout.seats[there].site.node].host};
  };
  report.before = figures(result.before);
  report.after = figures(result.after);
  report.moved = result.moved;
  report.machine = machine.describe();
  report.mapper = result.mapper;
  report.reason = result.reason();
  report.mapping_cpu_seconds = result.cpu_seconds;
  report.mapping_path_seconds = result.path_seconds;
  return report;
}

Reordering::Reordering(const char* call, MPI_Comm comm, Topology& topology, bool declared)
    : call_(call), comm_(comm), topology_(topology), channel_(comm), phase_began_(PMPI_Wtime()) {
  agreement_.declared = declared;
}

bool Reordering::agree(MPI_Info info, bool reorder) {
  // Only collectives, which no receive of the program's can match. So they may use its own
  // communicator, and a call with reorder=0 costs no other.
  toporank::agree(
      channel_, info,
      [&] {
        const Claim shape = topology_.examine(channel_.size());
        members_ = topology_.member_count(channel_.size());
        keep_order("reorder is 0");
        return std::vector<Claim>{{"reorder", reorder}, shape};
      },
      agreement_);
  topology_.reconcile(channel_);
  end_phase(Phase::agree);

  const Mode mode = options().mode;
  if (!agreement_.disagreement.empty()) {
    abandon(agreement_.disagreement);
    return false;
  }
  if (reorder && members_ > 1 && mode != Mode::off && mode != Mode::record) return true;
  if (reorder)
    keep_order(members_ <= 1       ? "there is only one rank"
               : mode == Mode::off ? "mode is off"
                                   : "mode is record");
  if (channel_.is_root() && options().verbose > 1) announce_decision(options(), call_, report_);
  return false;
}

void Reordering::decide(const RankLayout* known) {
  std::int64_t edges = topology_.edges_to_gather();
  channel_.reduce({&edges, 1}, MPI_SUM);
  if (edges > options().max_edges) {
    return abandon(fmt::format("the graph's {} edges are more than max_edges, which is {}", edges,
                               options().max_edges));
  }
  open_private_channel();
  const RankLayout located = known ? RankLayout{} : locate(channel_);
  end_phase(Phase::locate);

  const std::optional<Traffic> traffic = topology_.gather(channel_);
  end_phase(Phase::gather);

  Report decision;
  RankWorkers::run_on_root(channel_, [&](Workers& workers) {
    if (traffic) decision = plan_ranks(*traffic, known ? *known : located, options(), workers);
  });
  end_phase(Phase::plan);

  channel_.broadcast(Phase::broadcast, decision);
  decision.phase_seconds = report_.phase_seconds;
  report_ = std::move(decision);
  end_phase(Phase::broadcast);
}

bool Reordering::moves_ranks() const {
  return report_.moved > 0 && agreement_.options.mode != Mode::advise;
}

void Reordering::conclude() {
  if (channel_.is_root() && !report_.machine.empty()) announce_decision(options(), call_, report_);
  if (report_.moved > 0 && !moves_ranks())
    keep_order("mode is advise; otherwise " + report_.reason);
}

void Reordering::abandon(std::string_view why) {
  keep_order(std::string(why));
  if (channel_.is_root())
    announce_problem(options(), fmt::format("{}: no rank moved: ", call_), why);
}

OwnedComm Reordering::construct() {
  open_private_channel();
  OwnedComm result;
  if (!moves_ranks()) {
    result = construct_on(channel_.comm(), false);
  } else {
    const int rank = channel_.rank();
    const int role = rank < members_ ? report_.new_rank[rank] : rank;
    OwnedComm ordered;
    const int split = PMPI_Comm_split(channel_.comm(), 0, role, ordered.out());
    channel_.together(Phase::split, [&] { check(split); });
    end_phase(Phase::split);

    topology_.hand_over(channel_, rank < members_ ? report_.old_rank[rank] : rank, role);
    end_phase(Phase::hand_over);

    result = construct_on(ordered.get(), true);
  }
  if (result.get() != MPI_COMM_NULL) copy_error_handler(comm_, result.get());
  end_phase(Phase::construct);
  return result;
}

OwnedComm Reordering::construct_on(MPI_Comm base, bool as_role) {
  OwnedComm result;
  const int status = topology_.construct(base, as_role, result.out());
  if (status != MPI_SUCCESS) result.release();
  channel_.together(Phase::construct, [&] { check(status); });
  return result;
}

void Reordering::open_private_channel() {
  if (private_comm_.get() != MPI_COMM_NULL) return;
  private_comm_ = private_split(comm_);
  channel_ = Channel(private_comm_.get());
}

void Reordering::keep_order(std::string reason) {
  report_.old_rank.resize(members_);
  std::iota(report_.old_rank.begin(), report_.old_rank.end(), 0);
  report_.new_rank = report_.old_rank;
  report_.moved = 0;
  report_.reason = std::move(reason);
}

void Reordering::end_phase(Phase phase) {
  const double began = std::exchange(phase_began_, PMPI_Wtime());
  report_.phase_seconds[static_cast<size_t>(phase)] += phase_began_ - began;
}

}  // namespace toporank
