#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace toporank {

/// An executable or a shared library in this process.
struct LoadedObject {
  std::string path;
  std::vector<std::string_view> names;  ///< Of the symbols that it defines or uses, among others.
  bool follows_preload = false;         ///< In the order in which symbols are looked up.
};

/// The code in this process at one time.
class LoadedCode {
 public:
  /// Must be called before MPI_Init, which loads MPI's plug-ins. It reads no file.
  static LoadedCode observe();

  /// Changes whenever an object is added, removed or built again.
  std::uint64_t digest() const { return digest_; }

  /// All that is not toporank, MPI, or a library that MPI needs.
  std::vector<LoadedObject> of_program() const;

 private:
  size_t count_ = 0;
  std::uint64_t digest_ = 0;
};

/// The MPI library of this process.
LoadedObject mpi_library();

/// Whether the object itself defines the function.
bool defines(const LoadedObject& object, const std::string& function);

/// Whether libtoporank_reorder.so is linked or preloaded.
bool has_reorder_library();

}  // namespace toporank
