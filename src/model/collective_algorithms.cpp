#include "model/collective_algorithms.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

namespace toporank {
namespace {

using enum Algorithm;
using Kind = Collective;

/// It holds for groups and sizes below these. The first that holds is taken.
struct Choice {
  Collective kind;
  int ranks;
  int bytes;
  Algorithm algorithm;
  bool by_total = false;  ///< The size is that of all blocks together.
};
constexpr int any = std::numeric_limits<int>::max();
constexpr int kib = 1 << 10;
constexpr int mib = 1 << 20;

/// The broad ranges of Open MPI 4.1's component "tuned".
constexpr Choice choices_by_rank[]{
    {Kind::barrier, 4, any, recursive_doubling},
    {Kind::barrier, 8, any, linear_up_and_down},
    {Kind::barrier, 64, any, recursive_doubling},
    {Kind::barrier, any, any, dissemination},
    {Kind::bcast, 8, 8 * kib, binary_down},
    {Kind::bcast, 16, 4 * kib, four_nomial_down},
    {Kind::bcast, 16, any, linear_down},
    {Kind::bcast, 32, 4 * kib, four_nomial_down},
    {Kind::bcast, 32, mib, breadth_first_down},
    {Kind::bcast, 32, any, scatter_allgather},
    {Kind::bcast, 64, 2 * kib, breadth_first_down},
    {Kind::bcast, 1024, any, four_nomial_down},
    {Kind::bcast, any, 256 * kib, four_nomial_down},
    {Kind::bcast, any, any, scatter_allgather},
    {Kind::reduce, 32, 4 * kib, binary_up},
    {Kind::reduce, any, any, binomial_up},
    {Kind::allreduce, 16, 8 * kib, recursive_doubling},
    {Kind::allreduce, 32, 4 * kib, recursive_doubling},
    {Kind::allreduce, 64, 128, recursive_doubling},
    {Kind::allreduce, 64, any, halving_doubling},
    {Kind::allreduce, 128, 256 * kib, recursive_doubling},
    {Kind::allreduce, 256, 128 * kib, binomial_up_and_down},
    {Kind::allreduce, any, 2 * kib, binomial_up_and_down},
    {Kind::allreduce, any, any, halving_doubling},
    {Kind::scan, any, any, chain},
    {Kind::reduce_scatter, 32, 256 * kib, recursive_halving, true},
    {Kind::reduce_scatter, 32, any, ring},
    {Kind::reduce_scatter, 64, 512 * kib, butterfly_halving, true},
    {Kind::reduce_scatter, 64, any, ring},
    {Kind::reduce_scatter, any, any, butterfly_halving},
    {Kind::allgather, 32, any, doubling_allgather},
    {Kind::allgather, any, kib, doubling_allgather},
    {Kind::allgather, any, any, ring},
    {Kind::allgatherv, 16, kib, gather_bcast},
    {Kind::allgatherv, 128, 256, gather_bcast},
    {Kind::allgatherv, 32, 256 * kib, dissemination},
    {Kind::allgatherv, any, 4 * kib, dissemination},
    {Kind::allgatherv, any, any, ring},
    {Kind::gather, any, any, binomial_gather},
    {Kind::gatherv, any, any, linear_up},
    {Kind::scatter, 32, 16 * kib, binomial_scatter},
    {Kind::scatter, any, 512, binomial_scatter},
    {Kind::scatter, any, any, linear_down},
    {Kind::scatterv, any, any, linear_down},
    {Kind::alltoall, 16, any, none},
    {Kind::alltoall, any, 512, bruck_alltoall},
};

/// MPICH 4's.
constexpr Choice choices_by_node[]{
    {Kind::barrier, any, any, dissemination},
    {Kind::bcast, 8, any, binomial_down},
    {Kind::bcast, any, 12 * kib, binomial_down},
    {Kind::bcast, any, any, scatter_allgather},
    {Kind::reduce, any, 2 * kib, binomial_up},
    {Kind::reduce, any, any, halving_gather},
    {Kind::allreduce, any, 2 * kib, recursive_doubling},
    {Kind::allreduce, any, any, halving_doubling},
    {Kind::scan, any, any, recursive_doubling},
    {Kind::reduce_scatter, any, 512 * kib, recursive_halving, true},
    {Kind::reduce_scatter, any, any, pairwise},
    {Kind::allgather, any, 512 * kib, doubling_allgather, true},
    {Kind::allgather, any, any, ring},
    {Kind::allgatherv, any, 512 * kib, doubling_allgather, true},
    {Kind::allgatherv, any, any, ring},
    {Kind::gather, any, any, binomial_gather},
    {Kind::gatherv, any, any, linear_up},
    {Kind::scatter, any, any, binomial_scatter},
    {Kind::scatterv, any, any, linear_down},
    {Kind::alltoall, 8, any, none},
    {Kind::alltoall, any, 257, bruck_alltoall},
};

/// The patterns that the algorithms are made of.
class Patterns {
 public:
  Patterns(int ranks, const MessageVisitor& visit) : ranks_(ranks), visit_(visit) {}

  enum Way { down, up };

  void linear(Way way) const {
    for (int rank = 1; rank < ranks_; ++rank) along(way, 0, rank, 1);
  }

  /// Open MPI's, in which a rank's children are one and two levels' widths after it.
  void binary(Way way) const {
    for (int rank = 1; rank < ranks_; ++rank) {
      const auto width = static_cast<int>(std::bit_floor(rank + 1U)) / 2;
      along(way, width - 1 + (rank + 1) % width, rank, 1);
    }
  }

  /// A message has the size `whole`, and `block` more for each rank of its subtree.
  void k_nomial(Way way, int radix, double whole, double block = 0) const {
    for (int rank = 1; rank < ranks_; ++rank) {
      int subtree = 1;
      while (rank / subtree % radix == 0) subtree *= radix;
      along(way, rank - rank % (subtree * radix), rank,
            whole + block * std::min(subtree, ranks_ - rank));
    }
  }

  /// Exchanges at distances 1, 2, 4 and so on. Ranks beyond a power of two are folded in first.
  void butterfly(double folded, const std::function<double(int distance, int power)>& size) const {
    const auto power = static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks_)));
    const int extra = ranks_ - power;
    const auto rank_of = [&](int index) { return index < extra ? 2 * index + 1 : index + extra; };
    for (int index = 0; index < power; ++index) {
      for (const Way way : {down, up}) {
        if (index < extra) along(way, 2 * index, 2 * index + 1, folded);
      }
      for (int distance = 1; distance < power; distance *= 2)
        visit_(rank_of(index), rank_of(index ^ distance), size(distance, power), 1);
    }
  }

  /// Sends to the ranks 1, 2, 4 and so on further round.
  void bruck(const std::function<double(int distance)>& size) const {
    for (int distance = 1; distance < ranks_; distance *= 2) shift(distance, size(distance), 1);
  }

  void shift(int distance, double size, double messages) const {
    for (int rank = 0; rank < ranks_; ++rank)
      visit_(rank, (rank + distance) % ranks_, size, messages);
  }

  /// A few distances stand for all, or this would be P x P.
  void all_pairs() const {
    const int distances = std::min(ranks_ - 1, 32);
    const double each = (ranks_ - 1.0) / distances;
    for (int i = 0; i < distances; ++i) shift(1 + static_cast<int>((i + 0.49) * each), each, each);
  }

  void allgather(double block) const {
    if (std::has_single_bit(static_cast<unsigned>(ranks_))) {
      butterfly(0, [&](int distance, int) { return block * distance; });
    } else {
      bruck([&](int distance) { return block * std::min(distance, ranks_ - distance); });
    }
  }

 private:
  void along(Way way, int parent, int child, double size) const {
    visit_(way == down ? parent : child, way == down ? child : parent, size, 1);
  }

  int ranks_;
  const MessageVisitor& visit_;
};

}  // namespace

/// Open MPI has gone by node since release 5.
CollectiveStyle style_of_library(std::string_view version) {
  return version.starts_with("Open MPI v3") || version.starts_with("Open MPI v4")
             ? CollectiveStyle::by_rank
             : CollectiveStyle::by_node;
}

Algorithm algorithm_for(CollectiveStyle style, Collective kind, int ranks, double bytes) {
  if (kind == Kind::exscan) kind = Kind::scan;
  if (kind == Kind::reduce_scatter_block) kind = Kind::reduce_scatter;
  using Choices = std::span<const Choice>;
  for (const Choice& choice :
       style == CollectiveStyle::by_rank ? Choices(choices_by_rank) : Choices(choices_by_node)) {
    const double size = choice.by_total ? bytes * ranks : bytes;
    if (choice.kind == kind && ranks < choice.ranks && (size < choice.bytes || choice.bytes == any))
      return choice.algorithm;
  }
  return none;
}

bool goes_by_node(CollectiveStyle style, Collective kind) {
  return style == CollectiveStyle::by_node && kind <= Collective::scan;
}

void for_each_message(Algorithm algorithm, int ranks, const MessageVisitor& visit) {
  if (ranks < 2) return;
  const Patterns send(ranks, visit);
  constexpr auto down = Patterns::down;
  constexpr auto up = Patterns::up;
  const auto halves = [](int distance, int) { return 0.5 / distance; };
  switch (algorithm) {
    case none: return;
    case linear_down: return send.linear(down);
    case linear_up: return send.linear(up);
    case linear_up_and_down: send.linear(up); return send.linear(down);
    case chain:
      for (int rank = 1; rank < ranks; ++rank) visit(rank - 1, rank, 1, 1);
      return;
    case binary_down: return send.binary(down);
    case binary_up: return send.binary(up);
    case binomial_down: return send.k_nomial(down, 2, 1);
    case binomial_up: return send.k_nomial(up, 2, 1);
    case binomial_up_and_down: send.k_nomial(up, 2, 1); return send.k_nomial(down, 2, 1);
    case breadth_first_down:
      for (int rank = 1; rank < ranks; ++rank)
        visit(rank - static_cast<int>(std::bit_floor(static_cast<unsigned>(rank))), rank, 1, 1);
      return;
    case four_nomial_down: return send.k_nomial(down, 4, 1);
    case binomial_scatter: return send.k_nomial(down, 2, 0, 1);
    case binomial_gather: return send.k_nomial(up, 2, 0, 1);
    case scatter_allgather:
      send.k_nomial(down, 2, 0, 1.0 / ranks);
      return send.allgather(1.0 / ranks);
    case gather_bcast: send.linear(up); return send.k_nomial(down, 4, ranks);
    case recursive_doubling: return send.butterfly(1, [](int, int) { return 1; });
    case recursive_halving:
      return send.butterfly(
          ranks / 2.0, [&](int distance, int power) { return 1.0 * ranks * distance / power; });
    case butterfly_halving:
      return send.butterfly(ranks / 2.0, [&](int distance, int) { return 0.5 * ranks / distance; });
    case halving_doubling: send.butterfly(0.5, halves); return send.butterfly(0.5, halves);
    case halving_gather: send.butterfly(0.5, halves); return send.k_nomial(up, 2, 0, 1.0 / ranks);
    case doubling_allgather: return send.allgather(1);
    case dissemination:
      return send.bruck([&](int distance) { return std::min(distance, ranks - distance); });
    case bruck_alltoall: return send.bruck([&](int) { return ranks / 2.0; });
    case ring: return send.shift(1, ranks - 1, ranks - 1);
    case pairwise: return send.all_pairs();
  }
}

}  // namespace toporank
