#pragma once

// All that the generated wrappers use.
#include "pmpi/calls/all_of_mpi.h"
#include "pmpi/calls/table.hpp"
#include "pmpi/constructors.hpp"
#include "pmpi/control_run.hpp"
#include "pmpi/lifecycle.hpp"
#include "pmpi/record/mpi_time.hpp"
#include "pmpi/record/tally.hpp"
#include "pmpi/sessions.hpp"
#include "pmpi/world/fortran.hpp"
#include "pmpi/world/placed_world.hpp"
