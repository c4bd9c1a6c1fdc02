#pragma once

#include <functional>

#include "pmpi/guard.hpp"

/// Blocking point-to-point calls for a rank that knows its role while the vote is open. Its partner
/// may have been refused and will then never answer, so these watch the vote while they wait.
namespace toporank::guard {

struct Message {
  const void* buffer;
  MPI_Count count;
  MPI_Datatype type;
  int peer;
  int tag;
};

enum class SendMode { standard, synchronous };

/// Either message may be absent. If both have one buffer, this is MPI_Sendrecv_replace.
int exchange(const Ticket& ticket, std::optional<Message> out, SendMode mode,
             std::optional<Message> in, MPI_Status* status);

/// Repeats `test` until it sets its flag.
int repeat_until(const Ticket& ticket, const std::function<int(int* flag)>& test);

}  // namespace toporank::guard
