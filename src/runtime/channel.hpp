#pragma once

#include <mpi.h>

#include <chrono>
#include <functional>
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

/// The collective steps on a communicator, whose rank 0 is the root. The rule that keeps ranks from
/// hanging: whatever can fail on one rank, allocation included, happens inside together().
class Channel {
 public:
  explicit Channel(MPI_Comm comm);

  MPI_Comm comm() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  /// Runs local work. If it throws on any rank, all ranks throw the lowest such rank's failure.
  void together(Phase phase, const std::function<void()>& work) const;

  /// Replaces each value with its maximum or sum over the ranks.
  void reduce(std::span<std::int64_t> values, MPI_Op op) const;
  bool any(bool mine) const;

  /// All ranks' items in rank order, on the root.
  template <class Item>
  std::vector<Item> gather(Phase phase, std::span<const Item> mine,
                           std::vector<int>* counts = nullptr) const {
    std::vector<Item> all;
    std::vector<int> own_counts;
    gather_raw(phase, mine.data(), mine.size(), sizeof(Item), counts ? *counts : own_counts,
               [&](size_t total) {
                 all.resize(total);
                 return all.data();
               });
    return all;
  }

  /// Each rank's message, on the root.
  std::vector<Bytes> gather_messages(Phase phase, const Bytes& mine) const;

  /// Gives every rank the root's value.
  template <class Value>
  void broadcast(Phase phase, Value& value) const {
    Bytes bytes;
    together(phase, [&] { bytes = is_root() ? pack(value) : Bytes{}; });
    broadcast_bytes(phase, bytes);
    together(phase, [&] { value = unpack<Value>(bytes); });
  }

  /// Sends to one rank and receives from another, on all ranks.
  Bytes exchange(Phase phase, const Bytes& message, int to, int from) const;
  std::int64_t exchange_number(std::int64_t number, int to, int from) const;

  /// Moves any number of items, in pieces that an int can count. Both sides know the counts.
  void transfer(const void* out, std::int64_t out_count, int to, void* in, std::int64_t in_count,
                int from, MPI_Datatype type) const;

 private:
  void gather_raw(Phase phase, const void* mine, size_t count, int item_size,
                  std::vector<int>& counts, const std::function<void*(size_t)>& allocate) const;
  void broadcast_bytes(Phase phase, Bytes& bytes) const;

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace toporank
