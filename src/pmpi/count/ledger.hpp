#pragma once

#include <mpi.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "count/handle_table.hpp"
#include "model/run_record.hpp"

/// The counters, which the threads of a process share. Only this folder uses them.
namespace toporank::traffic_counter {

/// Some messages or calls, and their bytes.
struct CallCounter {
  std::atomic<Weight> count{0};
  std::atomic<Weight> bytes{0};
};

/// The traffic between this process and one other.
struct Link {
  CallCounter sent;
  CallCounter fanned;  ///< From spread_fans(), which may run on another thread than a send.
  CallCounter fetched;
  std::atomic<Weight> declared{0};  ///< Weights from topology constructors.
};

/// What the collectives that share a CallCounter have in common, in one word. It differs from the
/// default one.
class CallClass {
 public:
  CallClass() = default;

  /// MPI changes its algorithm at sizes that are powers of two, so those part the classes.
  static unsigned size_class(Weight bytes) {
    return 63 ^ __builtin_clzll(static_cast<std::uint64_t>(bytes) * 2 + 1);
  }

  CallClass(Collective kind, unsigned traits, unsigned size_class, int root)
      : word_(std::uint64_t{static_cast<unsigned>(root)} << 32 | size_class << 16 | traits << 8 |
              static_cast<unsigned>(kind)) {}

  Collective kind() const { return static_cast<Collective>(word_ & 0xff); }
  unsigned traits() const { return word_ >> 8 & 0xff; }
  int root() const { return static_cast<int>(word_ >> 32); }
  CallClass with(CallTrait trait) const {
    CallClass other = *this;
    other.word_ |= std::uint64_t{trait} << 8;
    return other;
  }
  CallClass with_root(int root) const {
    CallClass other;
    other.word_ = std::uint64_t{static_cast<unsigned>(root)} << 32 | (word_ & UINT32_MAX);
    return other;
  }

  // NOLINTNEXTLINE(modernize-use-nullptr): the zero that it sees is the compiler's own.
  auto operator<=>(const CallClass&) const = default;

 private:
  std::uint64_t word_ = UINT64_MAX;
};

using GroupCounters = std::map<CallClass, CallCounter>;

struct Increment {
  CallCounter* counter;
  Weight count;
  Weight bytes;
};

/// An all-to-all with blocks of one size is counted once, and only later on each of its links.
struct Fan {
  CallCounter to_each;
  std::vector<Link*> links;
  Weight spread_count = 0;
  Weight spread_bytes = 0;
};

/// Counters that the ledger keeps at least as long as these are held.
using Holdings = std::set<std::shared_ptr<void>>;

/// What each start of a persistent request counts.
struct EachStart {
  std::vector<Increment> increments;
  Holdings holdings;  ///< It may outlive its communicator.
};

struct Ledger {
  enum class State : char { off, paused, counting };
  static inline std::atomic<State> state{State::off};
  static inline std::atomic<bool> is_spoilt{false};
  /// Below MPI_THREAD_MULTIPLE the program keeps its calls apart already.
  static inline bool is_threaded = true;

  static constinit inline HandleTable<MPI_Datatype, MPI_Count> type_sizes;
  static constinit inline HandleTable<MPI_Op, int> op_traits;  ///< Each plus one.
  static constinit inline Link nowhere;

  /// Never destroyed, since a program may call MPI_Finalize while it exits.
  static Ledger& instance();

  static void add(Increment increment) {
    constexpr auto relaxed = std::memory_order_relaxed;
    auto& [count, bytes] = *increment.counter;
    if (is_threaded) {
      count.fetch_add(increment.count, relaxed);
      bytes.fetch_add(increment.bytes, relaxed);
    } else {
      count.store(count.load(relaxed) + increment.count, relaxed);
      bytes.store(bytes.load(relaxed) + increment.bytes, relaxed);
    }
  }

  /// The counters of the communicators that have these ranks of the world. The caller has the lock.
  std::shared_ptr<GroupCounters> group_of(const std::vector<int>& members);

  /// Brings the links up to date, and drops the fans of freed communicators. The caller has the
  /// lock.
  void spread_fans();

  /// For the containers, which the thread that takes snapshots reads too.
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex); }

  std::unique_lock<std::mutex> lock_requests() {
    return is_threaded ? lock() : std::unique_lock<std::mutex>();
  }

  std::mutex mutex;
  int rank = 0;
  CollectiveStyle style{};
  MPI_Group world = MPI_GROUP_NULL;
  std::vector<HostOfRank> hosts;
  std::atomic<bool> asked_for_nodes{false};
  std::map<int, Link> links;  ///< By rank in the world. None is ever moved or removed.
  /// By their members. Only a group's first rank counts its collectives.
  std::map<std::vector<int>, std::shared_ptr<GroupCounters>> groups;
  size_t groups_when_swept = 0;
  std::vector<std::shared_ptr<Fan>> fans;
  std::unordered_map<MPI_Request, EachStart> persistent;
};

}  // namespace toporank::traffic_counter
