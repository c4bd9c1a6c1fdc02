#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/common.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>
#include <string>

/// Turns values into bytes for another process of the same build, and back. A class takes part
/// through cereal's `serialize`, which needs no header of cereal's.
namespace toporank {

using Bytes = std::string;

template <class Value>
Bytes pack(const Value& value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

template <class Value>
Value unpack(const Bytes& bytes) {
  Value value{};
  std::istringstream stream(bytes);
  cereal::BinaryInputArchive{stream}(value);
  return value;
}

}  // namespace toporank
