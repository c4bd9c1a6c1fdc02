#include "pmpi/watchful_calls.hpp"

#include <thread>
#include <vector>

namespace toporank::guard {
namespace {

#if HAVE_LARGE_COUNT
using Count = MPI_Count;
constexpr auto start_send = PMPI_Isend_c;
constexpr auto start_synchronous_send = PMPI_Issend_c;
constexpr auto start_receive = PMPI_Irecv_c;
constexpr auto packed_size = PMPI_Pack_size_c;
constexpr auto pack_into = PMPI_Pack_c;
#else
using Count = int;
constexpr auto start_send = PMPI_Isend;
constexpr auto start_synchronous_send = PMPI_Issend;
constexpr auto start_receive = PMPI_Irecv;
constexpr auto packed_size = PMPI_Pack_size;
constexpr auto pack_into = PMPI_Pack;
#endif

int pack_copy(Message& message, MPI_Comm comm, std::vector<char>& copy) {
  const auto count = static_cast<Count>(message.count);
  Count size = 0;
  Count used = 0;
  if (const int error = packed_size(count, message.type, comm, &size)) return error;
  copy.resize(size + 1);
  const int error = pack_into(message.buffer, count, message.type, copy.data(), size, &used, comm);
  message = {copy.data(), used, MPI_PACKED, message.peer, message.tag};
  return error;
}

}  // namespace

int repeat_until(const Ticket& ticket, const std::function<int(int* flag)>& test) {
  bool open = true;
  for (int done = 0;; std::this_thread::yield()) {
    if (const int error = open ? poll(ticket, open) : MPI_SUCCESS) return error;
    const int status = test(&done);
    if (status != MPI_SUCCESS || done) return status;
  }
}

int exchange(const Ticket& ticket, std::optional<Message> out, SendMode mode,
             std::optional<Message> in, MPI_Status* status) {
  MPI_Comm comm = ticket.handle.comm;
  MPI_Request sending = MPI_REQUEST_NULL;
  MPI_Request receiving = MPI_REQUEST_NULL;
  auto copy = std::make_unique<std::vector<char>>();
  int error = out && in && out->buffer == in->buffer ? pack_copy(*out, comm, *copy) : MPI_SUCCESS;
  if (in && error == MPI_SUCCESS) {
    error = start_receive(const_cast<void*>(in->buffer), static_cast<Count>(in->count), in->type,
                          in->peer, in->tag, comm, &receiving);
  }
  if (out && error == MPI_SUCCESS) {
    error = (mode == SendMode::synchronous ? start_synchronous_send : start_send)(
        out->buffer, static_cast<Count>(out->count), out->type, out->peer, out->tag, comm,
        &sending);
  }
  if (error == MPI_SUCCESS)
    error = repeat_until(ticket,
                         [&](int* done) { return PMPI_Test(&sending, done, MPI_STATUS_IGNORE); });
  if (error == MPI_SUCCESS && in)
    error = repeat_until(ticket, [&](int* done) { return PMPI_Test(&receiving, done, status); });

  if (receiving != MPI_REQUEST_NULL) {
    PMPI_Cancel(&receiving);
    PMPI_Wait(&receiving, MPI_STATUS_IGNORE);
  }
  if (sending != MPI_REQUEST_NULL) {
    PMPI_Request_free(&sending);
    std::ignore = copy.release();  // A send cannot be taken back, and may still read it.
  }
  return error;
}

}  // namespace toporank::guard
