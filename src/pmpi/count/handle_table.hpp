#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>

namespace toporank {

/// Remembers a value for each of MPI's handles, since asking MPI takes several times as long as
/// counting. No entry is pushed out while its handle lives, so threads need no lock. If it is full,
/// it forgets new ones.
template <class Handle, class Value>
class HandleTable {
 public:
  /// Value{} if it is not known, or if another handle has its first place.
  Value find_at_once(Handle handle) const {
    const Entry& entry = entries_[home_of(handle)];
    return entry.handle == handle ? entry.value.load() : Value{};
  }

  /// Value{} if it is not known.
  Value find(Handle handle) const {
    for (size_t i = home_of(handle); i < home_of(handle) + reach; ++i) {
      if (entries_[i].handle == handle) return entries_[i].value;
    }
    return {};
  }

  void insert(Handle handle, Value value) {
    for (size_t i = home_of(handle); i < home_of(handle) + reach; ++i) {
      Handle holder{};
      if (entries_[i].handle.compare_exchange_strong(holder, handle) || holder == handle) {
        entries_[i].value = value;
        return;
      }
    }
  }

  /// Before MPI can give the handle out again.
  void erase(Handle handle) {
    for (size_t i = home_of(handle); i < home_of(handle) + reach; ++i) {
      if (entries_[i].handle != handle) continue;
      entries_[i].value = Value{};
      entries_[i].handle = Handle{};
    }
  }

 private:
  struct Entry {
    std::atomic<Handle> handle{};
    std::atomic<Value> value{};
  };
  static constexpr int home_bits = 10;
  static constexpr size_t reach = 8;

  /// Handles are ints or pointers, and their low bits need not differ.
  static size_t home_of(Handle handle) {
    return static_cast<std::uint32_t>(std::hash<Handle>{}(handle)) * 0x9e3779b1U >>
           (32 - home_bits);
  }

  std::array<Entry, (1 << home_bits) + reach> entries_{};
};

}  // namespace toporank
