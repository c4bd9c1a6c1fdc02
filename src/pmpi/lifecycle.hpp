#pragma once

#include <mpi.h>

#include <optional>

#include "core/seat.hpp"

namespace toporank {

/// Where the ranks of `comm` run, without communicating. Known only under constructors=all, where
/// MPI_Init finds it out: MPI_Cart_map is a local call, and must agree with MPI_Cart_create.
std::optional<RankLayout> known_layout(MPI_Comm comm);

}  // namespace toporank
