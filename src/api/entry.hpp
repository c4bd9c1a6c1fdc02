#pragma once

#include <functional>

#include "runtime/constructor_args.hpp"
#include "runtime/report.hpp"

/// What the C functions share.
namespace toporank {

/// Runs the body of a C function: an exception becomes an error class and toporank_last_error().
int as_status(const std::function<void()>& body) noexcept;

/// Throws unless `comm` is an intracommunicator.
void require_intracommunicator(MPI_Comm comm);

/// Collective. Reorders, constructs, and attaches the report.
int create_communicator(const char* name, MPI_Comm comm, ConstructorArgs& args, MPI_Info info,
                        bool reorder, MPI_Comm* result);

void attach_report(MPI_Comm comm, const Report& report);

/// Throws if `comm` has none.
const Report& report_of(MPI_Comm comm);

}  // namespace toporank
