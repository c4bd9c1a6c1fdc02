#pragma once

#include <link.h>

#include <cstdint>
#include <string>

namespace toporank {

/// The code in this process at one time.
class LoadedCode {
 public:
  /// Must be called before MPI_Init, which loads MPI's plug-ins.
  static LoadedCode observe();

  /// Changes whenever an object is added, removed or built again.
  std::uint64_t digest() const { return digest_; }

  /// A function that the program links, and that would see launch order; or nothing. It goes by
  /// the dynamic linker's tables, and reads no file.
  std::string obstacle() const;

 private:
  size_t count_ = 0;
  std::uint64_t digest_ = 0;
};

const link_map* mpi_library();

}  // namespace toporank
