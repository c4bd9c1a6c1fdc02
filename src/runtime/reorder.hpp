#pragma once

#include "model/binding.hpp"
#include "runtime/comm_memory.hpp"
#include "runtime/constructor_args.hpp"
#include "runtime/report.hpp"
#include "search/task.hpp"

/// The sequence of a topology constructor, for the library and the preloads alike.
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

  // Set once the ranks agree, if the call asks for a reorder.
  std::vector<Edge> edges;
  std::vector<int> cpus;
  std::uint64_t inputs_digest = 0;

  /// Set if the graph has had to be weighed.
  CommMemory* memory = nullptr;

 private:
  PhaseSeconds phase_seconds_{};
  double phase_began_ = PMPI_Wtime();
};

/// Where the library and the preloads differ.
struct Door {
  bool is_declared;  ///< As for read_options().
  /// Local. Throws if an argument is wrong that ConstructorArgs does not hold.
  std::function<void()> check = [] {};
  /// Local, and the same on all ranks. Whether the call is toporank's to answer.
  std::function<bool(const Agreement&)> takes_call = [](const Agreement&) { return true; };
  /// Local. Where the ranks run, if the answer must agree with an earlier one from that.
  std::function<std::optional<RankLayout>()> known_layout{};
  /// Collective. Gives the caller its result, as a rule from construct().
  std::function<void(const Report&)> finish{};
  /// Whether the default verbosity tells, once, of a call that moves no rank.
  bool tells_of_no_move = false;
};

/// Collective. Compares the ranks' arguments, finds the new ranks, has the door finish, and has the
/// root say what was done. Returns whether the door took the call. A failure is told by the root
/// and thrown on all ranks.
bool run_constructor(ConstructorCall& call, const Door& door);

/// Local, and the same on all ranks. Why there is nothing to decide, or nothing.
std::string reason_to_keep_order(const ConstructorCall& call, const Agreement& agreement);

/// The new communicator, with the error handler of the old. Null for a rank that is no member.
/// `complete_it` is local work on it, which may fail too.
OwnedComm construct(ConstructorCall& call, const Report& report,
                    const std::function<void(MPI_Comm)>& complete_it = {});

/// The decision for a topology's members, given where the ranks are. Not collective.
Report plan_ranks(const Traffic& traffic, const RankLayout& layout, const Options& options,
                  Workers& workers);

/// Whether `comm` is an intracommunicator.
bool can_have_topology(MPI_Comm comm);

}  // namespace toporank
