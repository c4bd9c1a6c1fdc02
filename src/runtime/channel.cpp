#include "runtime/channel.hpp"

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdio>
#include <thread>

namespace toporank {
namespace {

constexpr std::int64_t largest_piece_bytes = 1 << 30;

int error_class_of(Fault fault) {
  return fault == Fault::usage || fault == Fault::input ? MPI_ERR_ARG : MPI_ERR_OTHER;
}

/// Of a fixed size, since it must be sent when memory has run out.
struct FailureMessage {
  int error_class = MPI_SUCCESS;
  std::array<char, 1024> text{};
};

}  // namespace

void check(int mpi_result) {
  if (mpi_result == MPI_SUCCESS) return;
  int error_class = MPI_ERR_OTHER;
  int length = 0;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  PMPI_Error_class(mpi_result, &error_class);
  PMPI_Error_string(error_class, text.data(), &length);
  throw MpiFailure(error_class, fmt::format("MPI reported: {}", text.data()));
}

void require(bool condition, const char* message) {
  if (!condition) throw MpiFailure(MPI_ERR_ARG, message);
}

MpiFailure current_failure() {
  // Made in advance: copying it takes no memory.
  static const MpiFailure no_memory(MPI_ERR_NO_MEM, "out of memory");
  try {
    throw;
  } catch (const MpiFailure& failure) {
    return failure;
  } catch (const Error& error) {
    return {error_class_of(error.fault()), error.what()};
  } catch (const std::bad_alloc&) {
    return no_memory;
  } catch (const std::exception& error) {
    return {MPI_ERR_INTERN, error.what()};
  } catch (...) {
    return {MPI_ERR_UNKNOWN, "an unknown exception"};
  }
}

bool wait_politely(MPI_Request& request, std::chrono::nanoseconds patience) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0;;) {
    check(PMPI_Test(&request, &done, MPI_STATUS_IGNORE));
    if (done) return true;
    // A nap is a small share of the time waited so far, and so adds little to it.
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > patience) return false;
    if (waited < 1ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 16, 1ms));
    }
  }
}

OwnedComm private_split(MPI_Comm comm, int colour, int key) {
  OwnedComm result;
  check(PMPI_Comm_split(comm, colour, key, result.out()));
  check(PMPI_Comm_set_errhandler(result.get(), MPI_ERRORS_RETURN));
  return result;
}

void copy_error_handler(MPI_Comm from, MPI_Comm to) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  PMPI_Comm_get_errhandler(from, &handler);
  PMPI_Comm_set_errhandler(to, handler);
  PMPI_Errhandler_free(&handler);
}

Channel::Channel(MPI_Comm comm) : comm_(comm) {
  check(PMPI_Comm_rank(comm, &rank_));
  check(PMPI_Comm_size(comm, &size_));
}

void Channel::together(Phase phase, const std::function<void()>& work) const {
  FailureMessage message;
  try {
    if (before_local_work) before_local_work(phase);
    work();
  } catch (...) {
    const MpiFailure failure = current_failure();
    message.error_class = failure.error_class();
    std::snprintf(message.text.data(), message.text.size(), "%s", failure.what());
  }
  int first = message.error_class == MPI_SUCCESS ? size_ : rank_;
  complete(PMPI_Iallreduce, MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm_);
  if (first == size_) return;
  complete(PMPI_Ibcast, &message, static_cast<int>(sizeof message), MPI_BYTE, first, comm_);
  throw MpiFailure(message.error_class, fmt::format("on rank {}, {}", first, message.text.data()));
}

void Channel::reduce(std::span<std::int64_t> values, MPI_Op op) const {
  complete(PMPI_Iallreduce, MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
           MPI_INT64_T, op, comm_);
}

bool Channel::any(bool mine) const {
  std::int64_t flag = mine;
  reduce({&flag, 1}, MPI_MAX);
  return flag != 0;
}

void Channel::gather_raw(Phase phase, const void* mine, size_t count, int item_size,
                         std::vector<int>& counts,
                         const std::function<void*(size_t)>& allocate) const {
  std::vector<int> offsets;
  together(phase, [&] {
    require(count <= INT_MAX, "there is too much to gather");
    counts.resize(is_root() ? size_ : 0);
    offsets.reserve(counts.size());
  });
  const int own = static_cast<int>(count);
  complete(PMPI_Igather, &own, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, comm_);
  void* all = nullptr;
  together(phase, [&] {
    size_t total = 0;
    for (const int items : counts) {
      offsets.push_back(static_cast<int>(total));
      total += items;
      require(total <= INT_MAX, "there is too much to gather");
    }
    all = allocate(total);
  });
  MPI_Datatype item = MPI_DATATYPE_NULL;
  check(PMPI_Type_contiguous(item_size, MPI_BYTE, &item));
  check(PMPI_Type_commit(&item));
  complete(PMPI_Igatherv, mine, own, item, all, counts.data(), offsets.data(), item, 0, comm_);
  PMPI_Type_free(&item);
}

std::vector<Bytes> Channel::gather_messages(Phase phase, const Bytes& mine) const {
  std::vector<int> sizes;
  const std::vector<char> all = gather<char>(phase, mine, &sizes);
  std::vector<Bytes> messages;
  together(phase, [&] {
    auto next = all.begin();
    for (const int size : sizes) {
      messages.emplace_back(next, next + size);
      next += size;
    }
  });
  return messages;
}

void Channel::broadcast_bytes(Phase phase, Bytes& bytes) const {
  std::int64_t size = std::ssize(bytes);
  complete(PMPI_Ibcast, &size, 1, MPI_INT64_T, 0, comm_);
  together(phase, [&] {
    require(size <= INT_MAX, "there is too much to broadcast");
    bytes.resize(size);
  });
  complete(PMPI_Ibcast, bytes.data(), static_cast<int>(size), MPI_BYTE, 0, comm_);
}

Bytes Channel::exchange(Phase phase, const Bytes& message, int to, int from) const {
  const std::int64_t size = exchange_number(std::ssize(message), to, from);
  Bytes received;
  together(phase, [&] { received.resize(size); });
  transfer(message.data(), std::ssize(message), to, received.data(), size, from, MPI_BYTE);
  return received;
}

std::int64_t Channel::exchange_number(std::int64_t number, int to, int from) const {
  std::int64_t received = 0;
  transfer(&number, 1, to, &received, 1, from, MPI_INT64_T);
  return received;
}

void Channel::transfer(const void* out, std::int64_t out_count, int to, void* in,
                       std::int64_t in_count, int from, MPI_Datatype type) const {
  MPI_Count bytes = 0;
  MPI_Count lower_bound = 0;
  MPI_Count extent = 0;
  check(PMPI_Type_size_x(type, &bytes));
  check(PMPI_Type_get_extent_x(type, &lower_bound, &extent));
  const std::int64_t piece =
      std::max<std::int64_t>(1, largest_piece_bytes / std::max<MPI_Count>(1, bytes));
  for (std::int64_t done = 0; done < std::max(out_count, in_count); done += piece) {
    MPI_Request sending = MPI_REQUEST_NULL;
    MPI_Request receiving = MPI_REQUEST_NULL;
    if (done < in_count) {
      check(PMPI_Irecv(static_cast<char*>(in) + done * extent,
                       static_cast<int>(std::min(piece, in_count - done)), type, from, 0, comm_,
                       &receiving));
    }
    if (done < out_count) {
      check(PMPI_Isend(static_cast<const char*>(out) + done * extent,
                       static_cast<int>(std::min(piece, out_count - done)), type, to, 0, comm_,
                       &sending));
    }
    wait_politely(receiving);
    wait_politely(sending);
  }
}

}  // namespace toporank
