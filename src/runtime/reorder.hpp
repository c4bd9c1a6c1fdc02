#pragma once

#include "core/seat.hpp"
#include "mappers/job.hpp"
#include "runtime/report.hpp"
#include "runtime/topology.hpp"

namespace toporank {

/// One call of a topology constructor. The steps are collective and go in this order; the doors
/// differ in which they take, and in what they do when one throws, which it does on all ranks.
class Reordering {
 public:
  /// `declared` says whether this door alone declares that the program follows its new rank.
  Reordering(const char* call, MPI_Comm comm, Topology& topology, bool declared);

  /// Compares the arguments and options, and returns whether there is anything to decide.
  bool agree(MPI_Info info, bool reorder);

  /// Finds the new ranks. `known` saves locating the ranks again; only the root's is used.
  void decide(const RankLayout* known = nullptr);

  bool moves_ranks() const;

  /// The new communicator, with the error handler of the old. Null for a rank that is no member.
  OwnedComm construct();

  /// Has the root say what was decided. Of advice, only the figures stay in the report.
  void conclude();

  /// In place of the steps that are left: keeps the order, and has the root say why.
  void abandon(std::string_view why);

  const Channel& channel() const { return channel_; }
  const Agreement& agreement() const { return agreement_; }
  Options& options() { return agreement_.options; }
  const Report& report() const { return report_; }

 private:
  void open_private_channel();
  void keep_order(std::string reason);
  void end_phase(Phase phase);
  OwnedComm construct_on(MPI_Comm base, bool as_role);

  const char* call_;
  MPI_Comm comm_;
  Topology& topology_;
  OwnedComm private_comm_;
  Channel channel_;
  Agreement agreement_;
  Report report_;
  int members_ = 0;
  double phase_began_;
};

/// The decision for a topology's members, given where the ranks are. Not collective.
Report plan_ranks(const Traffic& traffic, const RankLayout& layout, const Options& options,
                  Workers& workers);

/// Whether `comm` is an intracommunicator.
bool can_have_topology(MPI_Comm comm);

}  // namespace toporank
