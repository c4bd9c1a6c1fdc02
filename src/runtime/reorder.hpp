#pragma once

#include "model/binding.hpp"
#include "runtime/announce.hpp"
#include "runtime/comm_memory.hpp"
#include "runtime/constructor_args.hpp"
#include "runtime/decision.hpp"
#include "search/task.hpp"

/// The steps of a topology constructor. They are collective and go in the order below. The doors
/// differ in which they take, and in what they do when one throws, which it does on all ranks.
namespace toporank {

/// One rank's call of a constructor, with what its steps share.
class ConstructorCall {
 public:
  ConstructorCall(const char* name, MPI_Comm comm, ConstructorArgs& args, MPI_Info info,
                  bool reorder)
      : name(name), args(args), info(info), reorder(reorder), channel(comm) {}

  void end_phase(Phase phase);
  const PhaseSeconds& phase_seconds() const { return phase_seconds_; }

  const char* const name;
  ConstructorArgs& args;
  const MPI_Info info;  // NOLINT(misc-misplaced-const)
  const bool reorder;
  /// The program's own communicator. Only collectives may use it, which no receive can match.
  const Channel channel;

  // Set by agree_on(), if the call asks for a reorder.
  std::vector<Edge> edges;
  std::vector<int> cpus;
  std::uint64_t question = 0;

  /// Set by decide(), if it has had to weigh the graph.
  CommMemory* memory = nullptr;

 private:
  PhaseSeconds phase_seconds_{};
  double phase_began_ = PMPI_Wtime();
};

/// Compares the arguments and options, in one collective. `declared` is as for read_options().
/// `examine` may check more, and add a claim.
Agreement agree_on(ConstructorCall& call, bool declared,
                   const std::function<std::optional<Claim>(const Options&)>& examine);

/// Local, and the same on all ranks. Why there is nothing to decide, or nothing.
std::string reason_to_keep_order(const ConstructorCall& call, const Agreement& agreement);

/// Finds the new ranks, or keeps the order for that reason. `known` saves locating the ranks again;
/// only the root's is used.
Decision decide(ConstructorCall& call, const Agreement& agreement,
                const RankLayout* known = nullptr);

/// Local. What is to be done about a decision: in mode=advise, only its figures stay.
Decision in_force(const ConstructorCall& call, const Options& options, Decision decision);

/// The new communicator, with the error handler of the old. Null for a rank that is no member.
/// `complete_it` is local work on it, which may fail too.
OwnedComm construct(ConstructorCall& call, const Decision& decision,
                    const std::function<void(MPI_Comm)>& complete_it = {});

/// Local. Has the root say what was decided.
void announce(const ConstructorCall& call, const Options& options, const Decision& decision,
              Standstill standstill = Standstill::silent);

/// Local. Has the root say why no rank moves.
void announce_failure(const ConstructorCall& call, std::string_view why);

/// The decision for a topology's members, given where the ranks are. Not collective.
Decision plan_ranks(const Traffic& traffic, const RankLayout& layout, const Options& options,
                    Workers& workers);

/// Whether `comm` is an intracommunicator.
bool can_have_topology(MPI_Comm comm);

}  // namespace toporank
