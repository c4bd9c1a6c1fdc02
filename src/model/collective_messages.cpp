#include "model/collective_messages.hpp"

#include <algorithm>
#include <bit>

namespace toporank {
namespace {

enum Way { down, up };

int power_of_two_in(int number) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(number)));
}

/// A group's ranks, numbered so that the root is 0, and the patterns among any number of them.
class Ranks {
 public:
  Ranks(int count, int root, const MessageVisitor& visit)
      : count_(count), root_(root), visit_(visit) {}

  int count() const { return count_; }

  Ranks swapped() const {
    Ranks copy = *this;
    copy.is_swapped_ = true;
    return copy;
  }

  void send(int from, int to, double size, double messages = 1) const {
    if (from != to) visit_(rank_of(from), rank_of(to), size, messages);
  }

  void linear(Way way) const {
    for (int rank = 1; rank < count_; ++rank) along(way, 0, rank, 1);
  }

  void chain(Way way) const {
    for (int rank = 1; rank < count_; ++rank) along(way, rank - 1, rank, 1);
  }

  /// Open MPI's, in which a rank's children are one and two levels' widths after it.
  void binary(Way way) const {
    for (int rank = 1; rank < count_; ++rank) {
      const int width = power_of_two_in(rank + 1) / 2;
      along(way, width - 1 + (rank + 1) % width, rank, 1);
    }
  }

  /// Each subtree is a range of ranks that its last one heads, so operands stay in order.
  void in_order_binary_up(int first, int end) const {
    const int middle = first + (end - first) / 2;
    for (const auto& [from, to] : {std::pair(first, middle), std::pair(middle, end - 1)}) {
      if (from == to) continue;
      send(to - 1, end - 1, 1);
      in_order_binary_up(from, to);
    }
  }

  /// A message has the size `whole`, and `block` more for each rank of its subtree.
  void k_nomial(Way way, int radix, double whole, double block = 0) const {
    for (int rank = 1; rank < count_; ++rank) {
      int subtree = 1;
      while (rank / subtree % radix == 0) subtree *= radix;
      along(way, rank - rank % (subtree * radix), rank,
            whole + block * std::min(subtree, count_ - rank));
    }
  }

  void breadth_first_down() const {
    for (int rank = 1; rank < count_; ++rank) send(rank - power_of_two_in(rank), rank, 1);
  }

  /// Exchanges at distances 1, 2, 4 and so on, between the ranks that have such a partner.
  void doubling() const {
    for (int distance = 1; distance < count_; distance *= 2) {
      for (int rank = 0; rank < count_; ++rank) {
        if ((rank ^ distance) < count_) send(rank, rank ^ distance, 1);
      }
    }
  }

  /// The same, but a rank that has no partner gets a copy from its own side. The size follows from
  /// the number of ranks on the other side.
  void doubling_to_all(auto size_from_side) const {
    for (int distance = 1; distance < count_; distance *= 2) {
      for (int rank = 0; rank < count_; ++rank) {
        const int partner = rank ^ distance;
        const int side = std::min(distance, count_ - partner / distance * distance);
        if (side > 0)
          send(partner < count_ ? partner : rank & (rank - 1), rank, size_from_side(side));
      }
    }
  }

  void doubling_allgather(double block) const {
    doubling_to_all([&](int side) { return block * side; });
  }

  /// The ranks beyond a power of two report to the first ones, and wait for them.
  void doubling_barrier() const {
    const int power = power_of_two_in(count_);
    Ranks(power, 0, visit_).doubling();
    for (int rank = power; rank < count_; ++rank) {
      for (const Way way : {up, down}) along(way, rank - power, rank, 1);
    }
  }

  void shift(int distance, double size, double messages = 1) const {
    for (int rank = 0; rank < count_; ++rank)
      send(rank, (rank + distance) % count_, size, messages);
  }

  void ring(double block) const { shift(1, block * (count_ - 1), count_ - 1); }

  void dissemination() const {
    for (int distance = 1; distance < count_; distance *= 2) shift(distance, 1);
  }

  void bruck_allgather() const {
    for (int distance = 1; distance < count_; distance *= 2)
      shift(count_ - distance, std::min(distance, count_ - distance));
  }

  /// A step forwards the blocks whose way to go has that step's bit.
  void bruck_alltoall() const {
    for (int distance = 1; distance < count_; distance *= 2) {
      const int periods = count_ / (2 * distance);
      shift(distance, periods * distance + std::max(0, count_ % (2 * distance) - distance));
    }
  }

  /// Pairs trade one block, and then two at a time with the neighbours on either side in turn.
  void neighbour_exchange() const {
    const int steps = count_ / 2;
    const int outside = steps / 2;
    const int inside = steps - outside;
    for (int rank = 0; rank < count_; ++rank) {
      send(rank, rank ^ 1, 2 * inside - 1, inside);
      const int other = (rank + (rank % 2 == 0 ? count_ - 1 : 1)) % count_;
      if (outside > 0) send(rank, other, 2 * outside, outside);
    }
  }

  /// A few distances stand for all, or this would be P x P.
  void all_pairs() const {
    const int distances = std::min(count_ - 1, 32);
    const double each = (count_ - 1.0) / distances;
    for (int i = 0; i < distances; ++i) shift(1 + static_cast<int>((i + 0.49) * each), each, each);
  }

 private:
  int rank_of(int number) const {
    if (!is_swapped_) return (number + root_) % count_;
    return number == 0 ? root_ : number == root_ ? 0 : number;
  }

  void along(Way way, int parent, int child, double size) const {
    send(way == down ? parent : child, way == down ? child : parent, size);
  }

  int count_;
  int root_;
  bool is_swapped_ = false;
  const MessageVisitor& visit_;
};

/// The patterns that need a power of two. The first ranks pair up until that many corners are
/// left, and in each pair one rank acts for both.
class Hypercube {
 public:
  enum Acting { even, odd };

  Hypercube(const Ranks& ranks, Acting acting)
      : ranks_(ranks),
        corners_(power_of_two_in(ranks.count())),
        pairs_(ranks.count() - corners_),
        acting_(acting) {}

  const Hypercube& fold(double size) const {
    for (int pair = 0; pair < pairs_; ++pair) ranks_.send(idle_in(pair), rank_at(pair), size);
    return *this;
  }

  const Hypercube& unfold(double size) const {
    for (int pair = 0; pair < pairs_; ++pair) ranks_.send(rank_at(pair), idle_in(pair), size);
    return *this;
  }

  /// Each of a pair reduces one half.
  const Hypercube& fold_by_halves() const { return fold(0.5).unfold(0.5).fold(0.5); }

  /// With the corners at distances 1, 2, 4 and so on.
  const Hypercube& exchange(auto size_for) const {
    for (int corner = 0; corner < corners_; ++corner) {
      for (int distance = 1; distance < corners_; distance *= 2) {
        const int partner = corner ^ distance;
        ranks_.send(rank_at(corner), rank_at(partner), size_for(partner, distance));
      }
    }
    return *this;
  }

  /// The nearest partner gets the most. Doubling afterwards sends the same again.
  const Hypercube& halve(double size) const {
    return exchange([&](int, int distance) { return size / 2 / distance; });
  }

  /// The furthest partner gets the most: the blocks of all ranks on its side.
  const Hypercube& halve_from_afar() const {
    return exchange([&](int partner, int distance) {
      return distance + std::clamp(pairs_ - partner / distance * distance, 0, distance);
    });
  }

  /// Collects what halve() has spread. A root that has been idle takes over from corner 0.
  void gather(int root) const {
    const bool was_idle = root < 2 * pairs_ && root == idle_in(root / 2);
    const int goal = was_idle ? 0 : root < 2 * pairs_ ? root / 2 : root - pairs_;
    if (was_idle) ranks_.send(rank_at(0), root, 1.0 / corners_);
    for (int corner = 0; corner < corners_; ++corner) {
      if (corner == goal) continue;
      const int distance = power_of_two_in(corner ^ goal);
      const int next = corner ^ distance;
      ranks_.send(rank_at(corner), next == goal ? root : rank_at(next), 0.5 / distance);
    }
  }

  /// After halve(), a corner holds the blocks of the corner that has its bits in reverse.
  void deliver_mirrored() const {
    for (int corner = 0; corner < corners_; ++corner) {
      int mirror = 0;
      for (int bit = 1; bit < corners_; bit *= 2) mirror = 2 * mirror + corner / bit % 2;
      ranks_.send(rank_at(corner), rank_at(mirror), 1);
      if (mirror < pairs_) ranks_.send(rank_at(corner), idle_in(mirror), 1);
    }
  }

 private:
  int rank_at(int corner) const { return corner < pairs_ ? 2 * corner + acting_ : corner + pairs_; }
  int idle_in(int pair) const { return rank_at(pair) ^ 1; }

  const Ranks& ranks_;
  int corners_;
  int pairs_;
  Acting acting_;
};

}  // namespace

void for_each_message(Algorithm algorithm, int ranks, int root, const MessageVisitor& visit) {
  if (ranks < 2) return;
  const Ranks group(ranks, 0, visit);
  const Ranks tree(ranks, root, visit);
  const Hypercube evens(group, Hypercube::even);
  const Hypercube odds(group, Hypercube::odd);
  const double share = 1.0 / ranks;
  const auto whole = [](int /*partner*/, int /*distance*/) { return 1; };
  switch (algorithm) {
    using enum Algorithm;
    case linear_down: tree.linear(down); break;
    case linear_up: tree.linear(up); break;
    case linear_up_and_down:
      tree.linear(up);
      tree.linear(down);
      break;
    case chain_down: tree.chain(down); break;
    case chain_up: tree.chain(up); break;
    case binary_down: tree.binary(down); break;
    case binary_up: tree.binary(up); break;
    case in_order_binary_up:
      group.in_order_binary_up(0, ranks);
      group.send(ranks - 1, root, 1);
      break;
    case binomial_down: tree.k_nomial(down, 2, 1); break;
    case binomial_up: tree.k_nomial(up, 2, 1); break;
    case binomial_up_via_first:
      group.k_nomial(up, 2, 1);
      group.send(0, root, 1);
      break;
    case binomial_up_and_down:
      tree.k_nomial(up, 2, 1);
      tree.k_nomial(down, 2, 1);
      break;
    case binomial_up_breadth_first_down:
      tree.k_nomial(up, 2, 1);
      tree.breadth_first_down();
      break;
    case breadth_first_down: tree.breadth_first_down(); break;
    case four_nomial_down: tree.k_nomial(down, 4, 1); break;
    case swapped_binomial_up: tree.swapped().k_nomial(up, 2, 1); break;
    case swapped_breadth_first_down: tree.swapped().breadth_first_down(); break;
    case first_to_root: group.send(0, root, 1); break;
    case binomial_scatter: tree.k_nomial(down, 2, 0, 1); break;
    case binomial_gather: tree.k_nomial(up, 2, 0, 1); break;
    case scatter_doubling_allgather:
      tree.k_nomial(down, 2, 0, share);
      tree.doubling_allgather(share);
      break;
    case scatter_ring_allgather:
      tree.k_nomial(down, 2, 0, share);
      tree.ring(share);
      break;
    case dissemination: group.dissemination(); break;
    case doubling_barrier: group.doubling_barrier(); break;
    case doubling_allreduce: odds.fold(1).exchange(whole).unfold(1); break;
    case doubling_scan: group.doubling(); break;
    case halving_doubling: odds.fold(1).halve(1).halve(1).unfold(1); break;
    case halving_gather: evens.fold(1).halve(1).gather(root); break;
    case split_halving_doubling: evens.fold_by_halves().halve(1).halve(1).unfold(1); break;
    case split_halving_gather: evens.fold_by_halves().halve(1).gather(root); break;
    case ring_allreduce: group.shift(1, 2 * share * (ranks - 1), 2.0 * (ranks - 1)); break;
    case recursive_halving: odds.fold(ranks).halve_from_afar().unfold(1); break;
    case butterfly: odds.fold(ranks).halve(ranks).deliver_mirrored(); break;
    case ordered_reduce_scatter: odds.halve(ranks); break;
    case doubling_reduce_scatter:
      group.doubling_to_all([&](int side) { return ranks - side; });
      break;
    case binomial_up_linear_scatter:
      group.k_nomial(up, 2, ranks);
      group.linear(down);
      break;
    case doubling_allgather:
      ranks == power_of_two_in(ranks) ? group.doubling_allgather(1) : group.bruck_allgather();
      break;
    case bruck_allgather: group.bruck_allgather(); break;
    case neighbour_exchange: ranks % 2 == 0 ? group.neighbour_exchange() : group.ring(1); break;
    case ring: group.ring(1); break;
    case bruck_alltoall: group.bruck_alltoall(); break;
    case all_pairs: group.all_pairs(); break;
  }
}

}  // namespace toporank
