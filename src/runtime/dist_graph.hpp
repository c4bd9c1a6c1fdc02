#pragma once

#include "runtime/constructor_args.hpp"

namespace toporank {

/// Ranks with their weights, as MPI takes them: `weights` may be one of its special values.
struct RankList {
  int count = 0;
  const int* ranks = nullptr;
  const int* weights = nullptr;
};

/// The arguments of MPI_Dist_graph_create_adjacent.
class AdjacentGraph : public ConstructorArgs {
 public:
  AdjacentGraph(RankList sources, RankList destinations, MPI_Info info)
      : sources_(sources), destinations_(destinations), info_(info) {}

  Claim examine(int comm_size) override;
  std::vector<Edge> edges_of(int rank) const override;
  void hand_over(const Channel& channel, LocalWork& work, int to, int from) override;
  int construct(MPI_Comm comm, bool as_role, MPI_Comm* result) const override;

 private:
  /// A RankList that owns its arrays.
  struct StoredList {
    std::vector<int> ranks;
    std::vector<int> weights;
    bool unweighted = false;

    static StoredList of(const RankList& list);
    RankList view() const;
    void serialize(auto& archive) { archive(ranks, weights, unweighted); }
  };

  RankList sources_;
  RankList destinations_;
  MPI_Info info_;
  std::vector<StoredList> role_;
};

/// The arguments of MPI_Dist_graph_create. Its edges name vertices, not the caller, so they stay
/// right on whichever process they are given.
class GeneralGraph : public ConstructorArgs {
 public:
  GeneralGraph(int count, const int* sources, const int* degrees, const int* destinations,
               const int* weights, MPI_Info info)
      : sources_{count, sources, MPI_UNWEIGHTED},
        degrees_(degrees),
        destinations_{0, destinations, weights},
        info_(info) {}

  Claim examine(int comm_size) override;
  void reconcile(const Agreement& agreement) override;
  std::vector<Edge> edges_of(int rank) const override;
  int construct(MPI_Comm comm, bool as_role, MPI_Comm* result) const override;

 private:
  RankList sources_;
  const int* degrees_;
  RankList destinations_;
  MPI_Info info_;
  std::vector<int> ones_;
};

}  // namespace toporank
