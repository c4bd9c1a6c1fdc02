// A square matrix as numpy.save() writes it.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>

#include "formats/edge_collector.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

struct Storage {
  std::string_view bytes;
  int side;
  bool is_by_columns;
  bool is_swapped;
  bool is_upside_down;
};

using Decoder = void (*)(const Storage& storage, EdgeCollector& edges);

template <class Stored>
void decode(const Storage& storage, EdgeCollector& edges) {
  const auto [bytes, side, is_by_columns, is_swapped, is_upside_down] = storage;
  std::array<char, sizeof(Stored)> item{};
  std::int64_t nonzero = 0;
  for (size_t at = 0; at < bytes.size(); at += item.size())
    nonzero += std::memcmp(&bytes[at], item.data(), item.size()) != 0;
  edges.expect(nonzero);

  const char* next = bytes.data();
  for (int outer = 0; outer < side; ++outer) {
    for (int inner = 0; inner < side; ++inner, next += item.size()) {
      std::memcpy(item.data(), next, item.size());
      if (is_swapped) std::reverse(item.begin(), item.end());
      const auto value = std::bit_cast<Stored>(item);
      const int row = is_by_columns ? inner : outer;
      const int from = is_upside_down ? side - 1 - row : row;
      const int to = is_by_columns ? outer : inner;
      const auto real = static_cast<double>(value);
      if (!std::is_integral_v<Stored> || real >= limits::total_weight) {
        edges.add(from, to, real, std::nullopt);
      } else if (!edges.add_if_plain(from, to, static_cast<Weight>(value))) {
        edges.add(from, to, real, static_cast<Weight>(value));
      }
    }
  }
}

const std::map<std::string_view, Decoder> decoders{
    {"b1", decode<std::uint8_t>},  {"u1", decode<std::uint8_t>},  {"u2", decode<std::uint16_t>},
    {"u4", decode<std::uint32_t>}, {"u8", decode<std::uint64_t>}, {"i1", decode<std::int8_t>},
    {"i2", decode<std::int16_t>},  {"i4", decode<std::int32_t>},  {"i8", decode<std::int64_t>},
    {"f4", decode<float>},         {"f8", decode<double>}};

/// The header is a Python dictionary. Returns what stands between `open` and `close` after a key.
std::string_view value_in(std::string_view header, const std::string& key, char open, char close) {
  const size_t at = header.find("'" + key + "'");
  const size_t begin = at == std::string_view::npos ? at : header.find(open, at + key.size() + 2);
  if (begin == std::string_view::npos) fail(Fault::input, "its header has no {}", key);
  return trim(header.substr(begin + 1, header.find(close, begin + 1) - begin - 1));
}

std::string_view take_header(std::string_view& bytes) {
  constexpr size_t start = npy_magic.size() + 2;
  if (!bytes.starts_with(npy_magic) || bytes.size() < start + 4)
    fail(Fault::input, "this is not a file from numpy.save()");
  const size_t length_bytes = bytes[npy_magic.size()] == 1 ? 2 : 4;
  size_t length = 0;
  for (size_t i = length_bytes; i-- > 0;)
    length = length << 8 | static_cast<unsigned char>(bytes[start + i]);
  const std::string_view header = bytes.substr(start + length_bytes, length);
  bytes.remove_prefix(start + length_bytes + header.size());
  return header;
}

GraphFile read_matrix(std::string_view bytes, TableKind kind) {
  const std::string_view header = take_header(bytes);
  const std::string_view type = value_in(header, "descr", '\'', '\'');
  const auto decoder = decoders.find(type.substr(std::min<size_t>(1, type.size())));
  if (decoder == decoders.end())
    fail(Fault::input, "its type is {}; save integers, float32 or float64", excerpt(type));
  const std::string_view shape = value_in(header, "shape", '(', ')');
  const auto sides = words(shape, ", ");
  const auto side = sides.size() == 2 && sides[0] == sides[1]
                        ? parse_number<std::int64_t>(sides[0]).value_or(0)
                        : 0;
  if (side < 1) fail(Fault::input, "its shape is {}, which is not a square matrix", excerpt(shape));
  if (side > limits::ranks)
    fail(Fault::limit, "it has more ranks than the limit of {}", limits::ranks);
  const std::int64_t size = type.back() - '0';
  if (std::ssize(bytes) != side * side * size)
    fail(Fault::input, "it has {} bytes of data, where its shape needs {}", bytes.size(),
         side * side * size);

  const bool is_by_columns = value_in(header, "fortran_order", ':', ',') == "True";
  const bool is_swapped = type.front() == (std::endian::native == std::endian::little ? '>' : '<');
  EdgeCollector edges;
  decoder->second(
      {bytes, static_cast<int>(side), is_by_columns, is_swapped, kind == TableKind::dense_reversed},
      edges);
  return kind == TableKind::either ? edges.finish_either_way_up(side, "numpy matrix")
                                   : edges.finish(side, "numpy matrix", Direction::known);
}

}  // namespace

GraphFile read_npy(const std::string& name, std::string_view bytes, TableKind kind) try {
  return read_matrix(bytes, kind);
} catch (const Error& error) {
  fail(error.fault(), "{}: {}", name, error.what());
}

}  // namespace toporank
