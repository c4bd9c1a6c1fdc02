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

/// Made in advance, and copied without taking memory. It outlives a program's exit handlers.
const MpiFailure& no_memory = *new MpiFailure(MPI_ERR_NO_MEM, "out of memory");  // NOLINT

/// Takes no memory. The text lives as long as the exception that is being handled.
std::pair<int, const char*> current_class_and_text() {
  try {
    throw;
  } catch (const MpiFailure& failure) {
    return {failure.error_class(), failure.what()};
  } catch (const Error& error) {
    return {error_class_of(error.fault()), error.what()};
  } catch (const std::bad_alloc&) {
    return {MPI_ERR_NO_MEM, no_memory.what()};
  } catch (const std::exception& error) {
    return {MPI_ERR_INTERN, error.what()};
  } catch (...) {
    return {MPI_ERR_UNKNOWN, "an unknown exception"};
  }
}

/// Keeps its class even if there is no memory for its text.
template <class MakeText>
MpiFailure failure_of(int error_class, MakeText make_text) try {
  return {error_class, make_text()};
} catch (const std::bad_alloc&) {
  return {error_class, no_memory};
}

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
  const auto failure = current_class_and_text();
  return failure_of(failure.first, [&] { return std::string(failure.second); });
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

ErrorsReturn::ErrorsReturn(MPI_Comm comm) : comm_(comm) {
  PMPI_Comm_get_errhandler(comm, &handler_);
  PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
}

ErrorsReturn::~ErrorsReturn() {
  PMPI_Comm_set_errhandler(comm_, handler_);
  PMPI_Errhandler_free(&handler_);
}

Channel::Channel(MPI_Comm comm) : comm_(comm) {
  check(PMPI_Comm_rank(comm, &rank_));
  check(PMPI_Comm_size(comm, &size_));
}

void LocalWork::run(Phase phase, const std::function<void()>& work) noexcept try {
  if (has_failed()) return;
  if (before_local_work) before_local_work(phase);
  work();
} catch (...) {
  const auto [error_class, text] = current_class_and_text();
  failure_.error_class = error_class;
  std::snprintf(failure_.text.data(), failure_.text.size(), "%s", text);
}

void Channel::settle(LocalWork& work, std::span<std::int64_t> maxima, Wait wait) const {
  std::array<std::int64_t, max_maxima + 1> values{work.has_failed() ? -rank_ : -size_};
  std::copy(maxima.begin(), maxima.end(), values.begin() + 1);
  reduce({values.data(), maxima.size() + 1}, MPI_MAX, wait);
  std::copy_n(values.begin() + 1, maxima.size(), maxima.begin());
  const auto first = static_cast<int>(-values.front());
  if (first == size_) return;
  auto& failure = work.failure_;
  complete(PMPI_Ibcast, &failure, static_cast<int>(sizeof failure), MPI_BYTE, first, comm_);
  throw failure_of(failure.error_class,
                   [&] { return fmt::format("on rank {}, {}", first, failure.text.data()); });
}

void Channel::together(Phase phase, const std::function<void()>& work) const {
  LocalWork local;
  local.run(phase, work);
  settle(local);
}

void Channel::reduce(std::span<std::int64_t> values, MPI_Op op, Wait wait) const {
  const auto count = static_cast<int>(values.size());
  if (wait == Wait::in_mpi) {
    check(PMPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_INT64_T, op, comm_));
  } else {
    complete(PMPI_Iallreduce, MPI_IN_PLACE, values.data(), count, MPI_INT64_T, op, comm_);
  }
}

std::optional<Bytes> Channel::gather_up_to(std::int64_t most, std::int64_t& items, Phase phase,
                                           LocalWork& work, const Bytes& mine,
                                           GatherSpace& space) const {
  // Messages are counted in words, so that their total may pass 2 GiB.
  constexpr size_t word = sizeof(std::int64_t);
  Bytes padded;
  work.run(phase, [&] {
    require(mine.size() / word < INT_MAX, "there is too much to gather");
    padded = mine + Bytes(-mine.size() % word, '\0');
  });
  const std::array own{static_cast<int>(padded.size() / word),
                       static_cast<int>(std::exchange(items, 0))};
  complete(PMPI_Igather, own.data(), 2, MPI_INT, space.announced.data(), 2, MPI_INT, 0, comm_);
  Bytes all;
  work.run(phase, [&] {
    std::int64_t total = 0;
    for (size_t rank = 0; rank < space.announced.size(); ++rank) {
      space.offsets[rank] = static_cast<int>(total);
      total += space.sizes[rank] = space.announced[rank][0];
      items += space.announced[rank][1];
    }
    if (items > most) return;
    require(total <= INT_MAX, "there is too much to gather");
    all.resize(total * word);
  });
  settle(work, {&items, 1});
  if (items > most) return std::nullopt;
  complete(PMPI_Igatherv, padded.data(), own[0], MPI_INT64_T, all.data(), space.sizes.data(),
           space.offsets.data(), MPI_INT64_T, 0, comm_);
  return all;
}

std::vector<Bytes> Channel::gather_messages(Phase phase, const Bytes& mine) const {
  GatherSpace space;
  together(phase, [&] { space = GatherSpace::for_root_of(*this); });
  LocalWork work;
  const Bytes all = gather(phase, work, mine, space);
  std::vector<Bytes> messages;
  together(phase, [&] {
    for (size_t rank = 0; rank < space.sizes.size(); ++rank)
      messages.emplace_back(space.message_in(all, rank));
  });
  return messages;
}

GatherSpace GatherSpace::for_root_of(const Channel& channel) {
  const std::vector<int> each(channel.is_root() ? channel.size() : 0);
  return {std::vector<std::array<int, 2>>(each.size()), each, each};
}

std::string_view GatherSpace::message_in(std::string_view all, size_t rank) const {
  return all.substr(offsets[rank] * sizeof(std::int64_t), sizes[rank] * sizeof(std::int64_t));
}

void Channel::broadcast_bytes(Phase phase, LocalWork& work, Bytes& bytes) const {
  std::int64_t size = std::ssize(bytes);
  complete(PMPI_Ibcast, &size, 1, MPI_INT64_T, 0, comm_);
  work.run(phase, [&] {
    require(size <= INT_MAX, "there is too much to broadcast");
    bytes.resize(size);
  });
  settle(work);
  complete(PMPI_Ibcast, bytes.data(), static_cast<int>(size), MPI_BYTE, 0, comm_);
}

Bytes Channel::exchange(Phase phase, LocalWork& work, const Bytes& message, int to,
                        int from) const {
  const std::int64_t size = exchange_number(std::ssize(message), to, from);
  Bytes received;
  work.run(phase, [&] { received.resize(size); });
  const std::int64_t room = exchange_number(std::ssize(received), from, to);
  transfer(message.data(), room, to, received.data(), std::ssize(received), from, MPI_BYTE);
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
