#pragma once

#include <mpi.h>

#include <array>
#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "model/error.hpp"
#include "runtime/bytes.hpp"
#include "runtime/phase.hpp"

namespace toporank {

/// A failure with its MPI error class. Thrown by Channel::together(), it is the same on all ranks.
class MpiFailure : public std::runtime_error {
 public:
  MpiFailure(int error_class, const std::string& message)
      : std::runtime_error(message), error_class_(error_class) {}
  MpiFailure(int error_class, const std::runtime_error& other)
      : std::runtime_error(other), error_class_(error_class) {}
  int error_class() const { return error_class_; }

 private:
  int error_class_;
};

/// Throws if an MPI call failed.
void check(int mpi_result);

/// Throws MPI_ERR_ARG with this message unless `condition` holds.
void require(bool condition, const char* message);

/// The exception being handled, as an MpiFailure.
MpiFailure current_failure();

/// Completes a request without spinning for long: the root may need this core. Returns false
/// if it is still not complete after `patience`.
bool wait_politely(MPI_Request& request,
                   std::chrono::nanoseconds patience = std::chrono::nanoseconds::max());

/// Starts a nonblocking call and waits for it.
template <class Start, class... Args>
void complete(Start start, Args... args) {
  MPI_Request request = MPI_REQUEST_NULL;
  check(start(args..., &request));
  wait_politely(request);
}

/// Frees its communicator, unless that has been released.
class OwnedComm {
 public:
  OwnedComm() = default;
  OwnedComm(OwnedComm&& other) noexcept : comm_(other.release()) {}
  OwnedComm& operator=(OwnedComm&& other) noexcept {
    std::swap(comm_, other.comm_);
    return *this;
  }
  ~OwnedComm() {
    if (comm_ != MPI_COMM_NULL) PMPI_Comm_free(&comm_);
  }

  MPI_Comm get() const { return comm_; }
  MPI_Comm* out() { return &comm_; }
  MPI_Comm release() { return std::exchange(comm_, MPI_COMM_NULL); }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

/// A private communicator that MPI returns errors on. It is split off, since MPI_Comm_dup would run
/// the program's attribute callbacks.
OwnedComm private_split(MPI_Comm comm, int colour = 0, int key = 0);

void copy_error_handler(MPI_Comm from, MPI_Comm to);

/// While it lives, MPI returns the errors on a communicator of the program's.
class ErrorsReturn {
 public:
  explicit ErrorsReturn(MPI_Comm comm);
  ~ErrorsReturn();
  ErrorsReturn(const ErrorsReturn&) = delete;
  ErrorsReturn& operator=(const ErrorsReturn&) = delete;

 private:
  MPI_Comm comm_;
  MPI_Errhandler handler_ = MPI_ERRHANDLER_NULL;
};

/// A rank's local work between two agreements. A failure is kept until Channel::settle(), so that
/// several steps can share one collective.
class LocalWork {
 public:
  /// Does nothing once earlier work has failed.
  void run(Phase phase, const std::function<void()>& work) noexcept;
  bool has_failed() const { return failure_.error_class != MPI_SUCCESS; }

 private:
  friend class Channel;

  /// Of a fixed size, since it must be kept and sent when memory has run out.
  struct {
    int error_class = MPI_SUCCESS;
    std::array<char, 1024> text{};
  } failure_;
};

class Channel;

/// MPI's blocking collectives are its fastest, but they spin, which slows a rank that has long work
/// to do on the same core.
enum class Wait { politely, in_mpi };

/// Room for gathering from all ranks, which the root can set aside in advance.
struct GatherSpace {
  std::vector<std::array<int, 2>> announced;  ///< The size of each message, and its items.
  std::vector<int> sizes;
  std::vector<int> offsets;

  static GatherSpace for_root_of(const Channel& channel);

  /// It may have a few NULs more than was sent.
  std::string_view message_in(std::string_view all, size_t rank) const;
};

/// The collective steps on a communicator, whose rank 0 is the root. The rule that keeps ranks from
/// hanging: whatever can fail on one rank, allocation included, is run by a LocalWork.
class Channel {
 public:
  explicit Channel(MPI_Comm comm);

  MPI_Comm comm() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  /// If work has failed on any rank, all ranks throw the lowest such rank's failure. The same
  /// collective replaces up to `max_maxima` values with their maxima.
  void settle(LocalWork& work, std::span<std::int64_t> maxima = {},
              Wait wait = Wait::politely) const;
  static constexpr size_t max_maxima = 127;

  /// Runs local work, and settles it.
  void together(Phase phase, const std::function<void()>& work) const;

  /// Replaces each value with its maximum or sum over the ranks.
  void reduce(std::span<std::int64_t> values, MPI_Op op, Wait wait = Wait::politely) const;

  /// Each rank's message, on the root.
  std::vector<Bytes> gather_messages(Phase phase, const Bytes& mine) const;

  /// The same in three collectives, which settle `work`. The messages follow one another in the
  /// result.
  Bytes gather(Phase phase, LocalWork& work, const Bytes& mine, GatherSpace& space) const {
    std::int64_t items = 0;
    return *gather_up_to(0, items, phase, work, mine, space);
  }

  /// `items` becomes its sum over the ranks. If that is above `most`, no message is sent.
  std::optional<Bytes> gather_up_to(std::int64_t most, std::int64_t& items, Phase phase,
                                    LocalWork& work, const Bytes& mine, GatherSpace& space) const;

  /// Gives every rank the root's value.
  template <class Value>
  void broadcast(Phase phase, Value& value) const {
    LocalWork work;
    broadcast(phase, work, value);
    settle(work);
  }

  /// The same in three collectives. It settles `work`, and leaves more in it to be settled.
  template <class Value>
  void broadcast(Phase phase, LocalWork& work, Value& value) const {
    Bytes bytes;
    work.run(phase, [&] { bytes = is_root() ? pack(value) : Bytes{}; });
    broadcast_bytes(phase, work, bytes);
    work.run(phase, [&] { value = unpack<Value>(bytes); });
  }

  /// Sends to one rank and receives from another, with no collective. If `work` has failed on
  /// either side, the message is empty.
  Bytes exchange(Phase phase, LocalWork& work, const Bytes& message, int to, int from) const;
  std::int64_t exchange_number(std::int64_t number, int to, int from) const;

  /// Moves any number of items, in pieces that an int can count. Both sides know the counts.
  void transfer(const void* out, std::int64_t out_count, int to, void* in, std::int64_t in_count,
                int from, MPI_Datatype type) const;

 private:
  void broadcast_bytes(Phase phase, LocalWork& work, Bytes& bytes) const;

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace toporank
