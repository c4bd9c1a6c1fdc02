#pragma once

#include <mpi.h>

#include <string_view>

/// A program that has only MPI sessions is
/// counted from its first communicator of all ranks, since only that call is sure to be collective.
namespace toporank {
namespace sessions {

/// Whether the program has opened one.
bool were_opened();

void note_opening();

/// `session` is the bytes of its handle, whose type an older mpi.h lacks.
void note_group(std::string_view session, const char* pset, MPI_Group group);
void note_communicator(MPI_Comm comm);
void note_closing(const void* session);

}  // namespace sessions

int start_session(auto next, auto... arguments) {
  sessions::note_opening();
  return next(arguments...);
}

int group_from_pset(auto next, auto session, const char* pset, MPI_Group* group) {
  const int status = next(session, pset, group);
  if (status != MPI_SUCCESS) return status;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the handle may be a pointer.
  sessions::note_group({reinterpret_cast<const char*>(&session), sizeof session}, pset, *group);
  return status;
}

int create_from_group(auto next, MPI_Group group, const char* tag, MPI_Info info,
                      MPI_Errhandler handler, MPI_Comm* comm) {
  const int status = next(group, tag, info, handler, comm);
  if (status == MPI_SUCCESS && *comm != MPI_COMM_NULL) sessions::note_communicator(*comm);
  return status;
}

int end_session(auto next, auto* session) {
  sessions::note_closing(session);
  return next(session);
}

}  // namespace toporank
