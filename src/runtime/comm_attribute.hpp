#pragma once

#include <memory>

#include "runtime/channel.hpp"

namespace toporank {

/// Keeps a value with a communicator, and frees it with that. A duplicate does not get it.
template <class Value>
class CommAttribute {
 public:
  /// Null if there is none.
  static Value* of(MPI_Comm comm) {
    Value* value = nullptr;
    int found = 0;
    check(PMPI_Comm_get_attr(comm, key(), &value, &found));
    return found ? value : nullptr;
  }

  /// Takes the place of an earlier one.
  static Value& attach(MPI_Comm comm, std::unique_ptr<Value> value) {
    check(PMPI_Comm_set_attr(comm, key(), value.get()));
    return *value.release();
  }

  static void detach(MPI_Comm comm) {
    if (of(comm)) check(PMPI_Comm_delete_attr(comm, key()));
  }

 private:
  static int drop(MPI_Comm /*comm*/, int /*key*/, void* value, void* /*extra*/) {
    delete static_cast<Value*>(value);
    return MPI_SUCCESS;
  }

  static int key() {
    static const int created = [] {
      int value = MPI_KEYVAL_INVALID;
      check(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop, &value, nullptr));
      return value;
    }();
    return created;
  }
};

}  // namespace toporank
