/* The exported functions of a preload. Each finds its target in its first call, and from then on is
 * one jump. Both MPI_X and PMPI_X are defined, since Fortran bindings call only the second. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uintptr_t Word;

/* Where calls of `symbol` go. `call` is its name in the back end. `profiling_name` is set if a
 * profiler may define `symbol` and call that name in turn. */
void* target_of(const char* symbol, const char* call, const char* profiling_name);

#define ENTRY_POINT(symbol, call, profiling_name, parameters, arguments)  \
  static Word first_##symbol parameters;                                  \
  static Word(*target_##symbol) parameters = first_##symbol;              \
  static Word first_##symbol parameters {                                 \
    Word(*target) parameters = target_of(#symbol, call, profiling_name);  \
    __atomic_store_n(&target_##symbol, target, __ATOMIC_RELEASE);         \
    return target arguments;                                              \
  }                                                                       \
  __attribute__((visibility("default"))) Word symbol parameters {         \
    return __atomic_load_n(&target_##symbol, __ATOMIC_ACQUIRE) arguments; \
  }
