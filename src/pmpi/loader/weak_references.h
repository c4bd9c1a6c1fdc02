#pragma once

/* A program that serves several releases of an MPI, as mpi4py does, tells by a weak reference
 * whether a call exists. A preload defines the calls of all releases, so this takes back those that
 * the process's MPI lacks. */
void clear_weak_references_to_missing_calls(void);
