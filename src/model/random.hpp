#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace toporank {

/// The SplitMix64 finaliser: turns related numbers into unrelated ones.
constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b = 0) {
  std::uint64_t z = a + (b + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

/// Adds text to a digest. Unlike std::hash it is the same in every build, so it can name files.
constexpr std::uint64_t digest(std::string_view text, std::uint64_t seed = 0) {
  std::uint64_t fnv = mix(seed);
  for (const char c : text) fnv = (fnv ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return mix(fnv, text.size());
}

/// The standard distributions differ between C++ libraries, and placements must not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(mix(seed)) {}

  std::uint64_t next() { return mix(seed_, drawn_++); }

  /// Uniform in [0, bound).
  int below(int bound) {
    return static_cast<int>(((next() >> 32) * static_cast<std::uint64_t>(bound)) >> 32);
  }

  std::vector<int> permutation(int count) {
    std::vector<int> order(count);
    for (int i = 0; i < count; ++i) {
      order[i] = i;
      std::swap(order[i], order[below(i + 1)]);
    }
    return order;
  }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

}  // namespace toporank
