#pragma once

namespace toporank {

/// Code can go round a preload: by dlsym() on MPI's own library, as Python's ctypes does, or by
/// being opened with RTLD_DEEPBIND. It would see the world in launch order. This has MPI's own
/// symbols, and the references that are already bound to them, lead to our wrappers. Throws if it
/// cannot.
void lead_library_symbols_to_wrappers();

/// A profiler underneath us that defines PMPI_Init too, as Darshan does, looks up MPI's own and
/// asks for its rank before it returns. This has MPI's own call `started` first.
void hook_mpis_own_init(void (*started)(int status));

}  // namespace toporank
