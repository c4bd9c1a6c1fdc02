#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "core/error.hpp"

/// Turns values into bytes for another process of the same build, and back. A class takes part by
/// listing its members once: `static void fields(auto& self, auto& visit) { visit(self.a, ...); }`.
namespace toporank {

using Bytes = std::vector<std::byte>;

namespace detail {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

template <class Stream, class T>
void transfer(Stream& stream, T& value) {
  if constexpr (Plain<std::remove_const_t<T>>) {
    stream.raw(&value, sizeof value);
  } else if constexpr (requires { typename T::value_type; }) {
    size_t count = value.size();
    stream.raw(&count, sizeof count);
    if constexpr (!std::is_const_v<T>) value.resize(count);
    if constexpr (Plain<typename T::value_type>) {
      if (count > 0) stream.raw(value.data(), count * sizeof value[0]);
    } else {
      for (auto& item : value) transfer(stream, item);
    }
  } else {
    auto visit = [&stream](auto&... members) { (transfer(stream, members), ...); };
    T::fields(value, visit);
  }
}

struct Packer {
  Bytes& bytes;
  void raw(const void* data, size_t size) {
    bytes.resize(bytes.size() + size);
    std::memcpy(bytes.data() + bytes.size() - size, data, size);
  }
};

struct Unpacker {
  const Bytes& bytes;
  size_t at = 0;
  void raw(void* data, size_t size) {
    if (size > bytes.size() - at) fail(Fault::internal, "an internal message was cut short");
    std::memcpy(data, bytes.data() + at, size);
    at += size;
  }
};

}  // namespace detail

template <class... Values>
Bytes pack(const Values&... values) {
  Bytes bytes;
  detail::Packer packer{bytes};
  (detail::transfer(packer, values), ...);
  return bytes;
}

template <class Value>
Value unpack(const Bytes& bytes) {
  Value value{};
  detail::Unpacker unpacker{bytes};
  detail::transfer(unpacker, value);
  return value;
}

}  // namespace toporank
