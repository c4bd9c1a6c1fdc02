#include "pmpi/world/placing.hpp"

#include <set>

#include "plan/plan.hpp"
#include "pmpi/world/library_symbols.hpp"
#include "pmpi/world/placed_world.hpp"
#include "pmpi/world/reduce_fault.hpp"
#include "runtime/announce.hpp"
#include "runtime/rank_workers.hpp"

namespace toporank {
namespace {

/// What the root tells each rank to do.
struct Instruction {
  enum class Step { stay, help_to_plan, examine_and_help, move };
  Step step = Step::stay;
  int rank = 0;
  int local_rank = 0;
};
using Step = Instruction::Step;

/// The collective steps.
class Placing {
 public:
  Placing(const Channel& world, const Launch& launch, const PlaceOnNode& place,
          const Options& options)
      : world_(world), launch_(launch), place_(place), options_(options) {}

  WorldDecision run(const NameFilter& not_from_hosts) {
    std::vector<Fingerprint> fingerprints = gather_fingerprints(not_from_hosts);
    on_root([&] {
      placer_.emplace(launch_.start.program, std::move(fingerprints), options_);
      if (auto decision = placer_->decide_from_cache()) return instruct(std::move(*decision), true);
      for (Instruction& instruction : instructions_) instruction.step = Step::help_to_plan;
      for (const int rank : placer_->ranks_to_examine())
        instructions_[rank].step = Step::examine_and_help;
    });
    Instruction own = scatter();
    if (own.step == Step::help_to_plan || own.step == Step::examine_and_help) {
      try {
        plan(own.step == Step::examine_and_help);
      } catch (const MpiFailure& failure) {
        on_root([&] { instruct(placer_->refuse(failure.what()), false); });
      }
      own = scatter();
    }
    if (own.step == Step::move) move_to(own);
    return std::move(decision_);
  }

 private:
  std::vector<Fingerprint> gather_fingerprints(NameFilter not_from_hosts) {
    if (not_from_hosts.is_crowded()) {
      not_from_hosts = {launch_.start, NameFilter::large};
      complete(PMPI_Iallreduce, MPI_IN_PLACE, not_from_hosts.words().data(), NameFilter::large,
               MPI_UINT64_T, MPI_BOR, world_.comm());
    }
    Fingerprint own;
    std::vector<Fingerprint> all;
    world_.together(Phase::locate, [&] {
      std::vector<Variable> of_host;
      if (!options_.allow.environment) {
        variables_ = telling_variables(launch_.start, not_from_hosts);
        of_host = launch_.start.host_variables;
      }
      own = {start_of(launch_.start, variables_, of_host),
             launch_.code.digest(),
             place_.first_rank,
             place_digest(place_.first_rank, place_.size, options_.switches),
             gpus_named_in_environment(),
             launch_.obstacle,
             launch_.reads.local_rank};
      if (launch_.reads.rank)
        std::string_view(launch_.reads.rank)
            .copy(own.read_rank_from.data(), own.read_rank_from.size() - 1);
      own_identity().host.copy(own.host.data(), own.host.size() - 1);
      all.resize(world_.is_root() ? world_.size() : 0);
      instructions_.resize(all.size());
    });
    constexpr int size = sizeof own;
    complete(PMPI_Igather, &own, size, MPI_BYTE, all.data(), size, MPI_BYTE, 0, world_.comm());
    return all;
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

  void instruct(WorldDecision decision, bool is_cached) {
    decision_ = std::move(decision);
    std::fill(instructions_.begin(), instructions_.end(), Instruction{});
    if (options_.verbose > 1) {
      const std::set nodes(decision_.launch_nodes.begin(), decision_.launch_nodes.end());
      say(fmt::format("MPI_Init: {} ranks on {} nodes{}", world_.size(), nodes.size(),
                      decision_.folder ? ", in the profile as " + decision_.folder->name() : ""));
      if (!decision_.placement) {
        say("MPI_Init: launch order is kept: " +
            (decision_.reason.empty() ? "the profile has no run of this job" : decision_.reason));
      }
    }
    if (!decision_.placement) return;
    const PlacementFile& placement = *decision_.placement;
    if (options_.verbose > 1) {
      say(fmt::format("MPI_Init: {} an order: {}", is_cached ? "the profile has" : "planned",
                      gain_clause(options_.objective, placement.gain)));
    }
    if (options_.mode == Mode::advise) return;
    const std::vector<int> local = local_ranks(placement.new_rank, placement.layout);
    for (int rank = 0; rank < world_.size(); ++rank)
      instructions_[rank] = {Step::move, placement.new_rank[rank], local[rank]};
  }

  Instruction scatter() const {
    Instruction own;
    constexpr int size = sizeof own;
    complete(PMPI_Iscatter, instructions_.data(), size, MPI_BYTE, &own, size, MPI_BYTE, 0,
             world_.comm());
    return own;
  }

  void plan(bool examines) {
    RankLayout layout = locate(world_);
    Bytes own;
    world_.together(Phase::gather, [&] {
      if (!examines) return;
      own = pack(Examination{find_hazards(launch_.code, launch_.start.arguments, options_.allow),
                             variables_, launch_.start.host_variables});
    });
    const std::vector<Bytes> messages = world_.gather_messages(Phase::gather, own);
    LocalWork work;
    RankWorkers::run_on_root(world_, work, [&](Workers& workers) {
      std::vector<Examination> examinations;
      for (const Bytes& message : messages)
        examinations.push_back(message.empty() ? Examination{} : unpack<Examination>(message));
      instruct(placer_->plan(std::move(layout), examinations, workers), false);
    });
    world_.settle(work);
  }

  void move_to(const Instruction& own) const {
    try {
      world_.together(Phase::split, [&] {
        lead_library_symbols_to_wrappers();
        avoid_reduce_fault(true);
        update_rank_variables({world_.rank(), own.rank}, {place_.rank, own.local_rank});
      });
      placed_world::install(world_, own.rank);
    } catch (const MpiFailure&) {
      avoid_reduce_fault(false);
      update_rank_variables({own.rank, world_.rank()}, {own.local_rank, place_.rank});
      throw;
    }
  }

  const Channel& world_;
  const Launch& launch_;
  const PlaceOnNode& place_;
  const Options& options_;
  std::vector<Variable> variables_;
  std::optional<Placer> placer_;
  std::vector<Instruction> instructions_;
  WorldDecision decision_;
};

}  // namespace

WorldDecision place_world(const Channel& world, const Launch& launch, const PlaceOnNode& place,
                          const NameFilter& not_from_hosts, const Options& options) {
  return Placing(world, launch, place, options).run(not_from_hosts);
}

}  // namespace toporank
