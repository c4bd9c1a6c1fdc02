#include "runtime/dist_graph.hpp"

#include <climits>

namespace toporank {
namespace {

bool is_unweighted(const RankList& list) { return list.weights == MPI_UNWEIGHTED; }

void check_list(const RankList& list, const char* what, int comm_size, bool allows_null_process) {
  if (list.count < 0)
    throw MpiFailure(MPI_ERR_ARG, fmt::format("the number of {}s is negative", what));
  if (list.count > 0 && (!list.ranks || (!is_unweighted(list) &&
                                         (!list.weights || list.weights == MPI_WEIGHTS_EMPTY)))) {
    throw MpiFailure(MPI_ERR_ARG, fmt::format("the {}s or their weights are missing", what));
  }
  for (int i = 0; i < list.count; ++i) {
    const int rank = list.ranks[i];
    if ((rank < 0 || rank >= comm_size) && !(allows_null_process && rank == MPI_PROC_NULL)) {
      throw MpiFailure(MPI_ERR_RANK,
                       fmt::format("{} {} is not one of the {} ranks", what, rank, comm_size));
    }
    if (!is_unweighted(list) && list.weights[i] < 0) {
      throw MpiFailure(MPI_ERR_ARG, fmt::format("{} {} has the negative weight {}", what, rank,
                                                list.weights[i]));
    }
  }
}

/// An empty list with a null pointer says nothing either way.
std::optional<std::uint64_t> unweighted_claim(const RankList& list) {
  if (list.count == 0 && !list.weights && !is_unweighted(list)) return std::nullopt;
  return is_unweighted(list);
}

/// `source_of(i)` is called for each destination in turn.
template <class SourceOf>
std::vector<Edge> edges_to(const RankList& destinations, SourceOf source_of) {
  std::vector<Edge> edges;
  edges.reserve(destinations.count);
  for (int i = 0; i < destinations.count; ++i) {
    const Edge edge{source_of(i), destinations.ranks[i],
                    is_unweighted(destinations) ? 1 : destinations.weights[i]};
    if (edge.to != MPI_PROC_NULL) edges.push_back(edge);
  }
  return edges;
}

}  // namespace

Claim AdjacentGraph::examine(int comm_size) {
  check_list(sources_, "source", comm_size, true);
  check_list(destinations_, "destination", comm_size, true);
  const auto in = unweighted_claim(sources_);
  const auto out = unweighted_claim(destinations_);
  require(!in || !out || in == out, "MPI_UNWEIGHTED is given for only one of the two lists");
  return {"MPI_UNWEIGHTED", in ? in : out};
}

std::vector<Edge> AdjacentGraph::edges_of(int rank) const {
  // Each edge is also among its destination's sources; once is enough.
  return edges_to(destinations_, [&](int) { return rank; });
}

AdjacentGraph::StoredList AdjacentGraph::StoredList::of(const RankList& list) {
  StoredList stored{{list.ranks, list.ranks + list.count}, {}, is_unweighted(list)};
  if (!stored.unweighted) stored.weights.assign(list.weights, list.weights + list.count);
  return stored;
}

RankList AdjacentGraph::StoredList::view() const {
  static constexpr int no_rank = 0;
  return {static_cast<int>(ranks.size()), ranks.empty() ? &no_rank : ranks.data(),
          unweighted        ? MPI_UNWEIGHTED
          : weights.empty() ? MPI_WEIGHTS_EMPTY
                            : weights.data()};
}

void AdjacentGraph::hand_over(const Channel& channel, LocalWork& work, int to, int from) {
  Bytes lists;
  work.run(Phase::hand_over, [&] {
    lists = pack(std::vector{StoredList::of(sources_), StoredList::of(destinations_)});
  });
  lists = channel.exchange(Phase::hand_over, work, lists, to, from);
  work.run(Phase::hand_over, [&] {
    if (!lists.empty()) role_ = unpack<std::vector<StoredList>>(lists);
  });
}

int AdjacentGraph::construct(MPI_Comm comm, bool as_role, MPI_Comm* result) const {
  const RankList in = as_role ? role_[0].view() : sources_;
  const RankList out = as_role ? role_[1].view() : destinations_;
  return PMPI_Dist_graph_create_adjacent(comm, in.count, in.ranks, in.weights, out.count, out.ranks,
                                         out.weights, info_, 0, result);
}

Claim GeneralGraph::examine(int comm_size) {
  check_list(sources_, "source", comm_size, false);
  require(sources_.count == 0 || degrees_, "the degrees are missing");
  for (int i = 0; i < sources_.count; ++i) {
    require(degrees_[i] >= 0, "a degree is negative");
    require(degrees_[i] <= INT_MAX - destinations_.count,
            "the degrees add up to more than an int holds");
    destinations_.count += degrees_[i];
  }
  check_list(destinations_, "destination", comm_size, false);
  if (is_unweighted(destinations_)) ones_.assign(destinations_.count + size_t{1}, 1);
  return {"MPI_UNWEIGHTED", unweighted_claim(destinations_)};
}

/// Open MPI's ranks read each other's edges by their own idea of whether there are weights.
void GeneralGraph::reconcile(const Agreement& agreement) {
  if (!agreement.any_says("MPI_UNWEIGHTED", true)) return;
  if (!agreement.any_says("MPI_UNWEIGHTED", false)) {
    destinations_.weights = MPI_UNWEIGHTED;
  } else if (is_unweighted(destinations_)) {
    destinations_.weights = ones_.data();
  }
}

std::vector<Edge> GeneralGraph::edges_of(int /*rank*/) const {
  return edges_to(destinations_, [this, source = -1, end = 0](int edge) mutable {
    while (edge >= end) end += degrees_[++source];
    return sources_.ranks[source];
  });
}

int GeneralGraph::construct(MPI_Comm comm, bool /*as_role*/, MPI_Comm* result) const {
  return PMPI_Dist_graph_create(comm, sources_.count, sources_.ranks, degrees_, destinations_.ranks,
                                destinations_.weights, info_, 0, result);
}

}  // namespace toporank
