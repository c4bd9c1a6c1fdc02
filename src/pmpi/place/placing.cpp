#include "place/placing.hpp"

#include "model/collective_algorithms.hpp"
#include "model/random.hpp"
#include "place/library_symbols.hpp"
#include "place/placed_world.hpp"
#include "place/reduce_fault.hpp"
#include "plan/explain.hpp"
#include "runs/back_off.hpp"
#include "runs/start_conditions.hpp"
#include "runs/workload.hpp"
#include "runtime/announce.hpp"
#include "runtime/rank_workers.hpp"

namespace toporank {
namespace {

/// What the root tells each rank to do.
struct Instruction {
  enum class Step { stay, help_to_plan, move, probe_and_move };
  Step step = Step::stay;
  int rank = 0;
  int local_rank = 0;
  int role_in_probe = -1;
};
using Step = Instruction::Step;

/// Three ranks as reduce_fault::probe() wants them; none if no node has two, or there is only one.
std::vector<int> ranks_for_probe(const std::vector<int>& nodes) {
  std::map<int, int> first_on_node;
  for (int rank = 0; rank < std::ssize(nodes); ++rank) {
    const auto [first, is_new] = first_on_node.try_emplace(nodes[rank], rank);
    if (is_new) continue;
    const auto lone = std::ranges::find_if(nodes, [&](int node) { return node != nodes[rank]; });
    if (lone == nodes.end()) break;
    return {static_cast<int>(lone - nodes.begin()), first->second, rank};
  }
  return {};
}

void add_section_of_launch(StartConditions& start) {
  int* section = nullptr;
  int found = 0;
  check(PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &section, &found));
  start[{Condition::Kind::setting, "their section of the launch command"}] = {
      mix(found ? *section : 0), false};
}

/// The collective steps.
class Placing {
 public:
  Placing(const Channel& world, const PlacedJob& job, const Options& options)
      : world_(world), job_(job), options_(options) {}

  WorldDecision run(Launch launch) {
    const Bytes fingerprints = gather_fingerprints(std::move(launch));
    on_root([&] {
      std::vector<Fingerprint> ranks;
      for (int rank = 0; rank < world_.size(); ++rank)
        ranks.push_back(unpack<Fingerprint>(Bytes(space_.message_in(fingerprints, rank))));
      Options options = options_;
      options.workload.graph = path_of_graph(options.workload.graph, options);
      placer_.emplace(job_.folder, job_.header.launch_nodes, std::move(ranks), options,
                      job_.earlier_jobs);
      if (auto decision = placer_->decide_from_cache()) return instruct(std::move(*decision), true);
      for (Instruction& instruction : instructions_) instruction.step = Step::help_to_plan;
    });
    Instruction own = scatter();
    if (own.step == Step::help_to_plan) {
      try {
        plan();
      } catch (const MpiFailure& failure) {
        on_root([&] { instruct(placer_->refuse(failure.what()), false); });
      }
      own = scatter();
    }
    if (own.step == Step::probe_and_move) reduce_fault::probe(world_, own.role_in_probe);
    if (own.step != Step::stay) move_to(own);
    if (decision_.placement)
      decision_.earlier = runs_to_compare(std::move(*placer_).runs(), job_.header.launch_nodes);
    return std::move(decision_);
  }

 private:
  Bytes gather_fingerprints(Launch launch) {
    if (options_.allow.environment)
      std::erase_if(launch.start, [](const auto& entry) {
        return entry.first.kind == Condition::Kind::variable;
      });
    std::pair<StartConditions, std::uint64_t> of_root;
    LocalWork work;
    work.run(Phase::locate, [&] {
      add_section_of_launch(launch.start);
      of_root = {launch.start, launch.code.digest()};
      space_ = GatherSpace::for_root_of(world_);
      instructions_.resize(space_.sizes.size());
    });
    world_.broadcast(Phase::locate, work, of_root);
    Bytes own;
    work.run(Phase::locate, [&] {
      Fingerprint fingerprint{differences(launch.start, of_root.first),
                              launch.code.digest(),
                              place_digest(own_identity(), options_.switches),
                              gpus_named_in_environment(),
                              launch.reads.local_rank,
                              launch.obstacle};
      if (!launch.reads.rank.empty() && !options_.allow.rank_variable) {
        fingerprint.obstacle = launch.reads.rank +
                               " before MPI_Init; if the program does not use that value, set "
                               "TOPORANK_ALLOW=rank_variable";
      }
      if (fingerprint.obstacle.empty() && (world_.is_root() || fingerprint.code != of_root.second))
        fingerprint.obstacle = launch.code.obstacle();
      if (job_.place.rank == 0) fingerprint.host = own_identity().host;
      own = pack(fingerprint);
    });
    return world_.gather(Phase::locate, work, own, space_);
  }

  /// If the work fails, all ranks are told to stay.
  void on_root(const std::function<void()>& work) {
    if (!world_.is_root()) return;
    try {
      work();
    } catch (...) {
      std::fill(instructions_.begin(), instructions_.end(), Instruction{});
      decision_.placement.reset();
      decision_.reason = current_failure().what();
      if (placer_) decision_ = placer_->refuse(decision_.reason);
    }
  }

  void explain(bool is_cached) const {
    if (!decision_.placement) {
      say("MPI_Init: launch order is kept: " +
          (decision_.reason.empty() ? "the profile has no run of this job" : decision_.reason));
    } else if (!decision_.is_scrambled) {
      say(fmt::format("MPI_Init: {} an order: {}", is_cached ? "the profile has" : "planned",
                      gain_clause(options_.objective, decision_.placement->gain)));
    }
  }

  void instruct(WorldDecision decision, bool is_cached) {
    decision_ = std::move(decision);
    std::fill(instructions_.begin(), instructions_.end(), Instruction{});
    if (options_.verbose > 1) explain(is_cached);
    if (!decision_.placement || options_.mode == Mode::advise) return;
    const PlacementFile& placement = *decision_.placement;
    const std::vector<int> local = local_ranks(placement.new_rank, placement.layout);
    const std::vector<int> probing = job_.header.style == CollectiveStyle::by_rank
                                         ? std::vector<int>()
                                         : ranks_for_probe(job_.header.launch_nodes);
    for (int rank = 0; rank < world_.size(); ++rank)
      instructions_[rank] = {probing.empty() ? Step::move : Step::probe_and_move,
                             placement.new_rank[rank], local[rank]};
    for (int role = 0; role < std::ssize(probing); ++role)
      instructions_[probing[role]].role_in_probe = role;
  }

  Instruction scatter() const {
    Instruction own;
    constexpr int size = sizeof own;
    complete(PMPI_Iscatter, instructions_.data(), size, MPI_BYTE, &own, size, MPI_BYTE, 0,
             world_.comm());
    return own;
  }

  void plan() {
    RankLayout layout = locate(world_);
    LocalWork work;
    RankWorkers::run_on_root(world_, work, [&](Workers& workers) {
      instruct(placer_->plan(std::move(layout), workers), false);
    });
    world_.settle(work);
  }

  void move_to(const Instruction& own) const {
    const int local_rank = job_.place.rank;
    try {
      world_.together(Phase::split, [&] {
        lead_library_symbols_to_wrappers();
        update_rank_variables({world_.rank(), own.rank}, {local_rank, own.local_rank});
      });
      placed_world::install(world_, own.rank, keeps_collectives_on_real_world(job_.header.style));
    } catch (const MpiFailure&) {
      update_rank_variables({own.rank, world_.rank()}, {own.local_rank, local_rank});
      throw;
    }
  }

  const Channel& world_;
  const PlacedJob& job_;
  const Options& options_;
  GatherSpace space_;
  std::optional<Placer> placer_;
  std::vector<Instruction> instructions_;
  WorldDecision decision_;
};

}  // namespace

Launch Launch::observe(std::uint64_t command, bool has_session) try {
  return {VariablesRead::so_far(), observe_start(command), LoadedCode::observe(),
          has_session ? "an MPI session was opened before MPI_Init" : ""};
} catch (const std::exception& error) {
  return {{}, {}, {}, fmt::format("it is not known how the ranks were started: {}", error.what())};
}

WorldDecision place_world(const Channel& world, Launch launch, const PlacedJob& job,
                          const Options& options) {
  return Placing(world, job, options).run(std::move(launch));
}

}  // namespace toporank
