#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace toporank {

/// Reserves room in a vector or string, in huge pages if it is large. Taking small pages one at a
/// time costs more than filling them.
void reserve_large(auto& array, size_t count) {
  array.reserve(count);
  constexpr size_t huge_page = 2 << 20;
  const size_t bytes = count * sizeof(array[0]);
  if (bytes < 2 * huge_page) return;
  char* begin = reinterpret_cast<char*>(array.data());
  const size_t ahead = -reinterpret_cast<std::uintptr_t>(begin) % huge_page;
  madvise(begin + ahead, (bytes - ahead) / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace toporank
