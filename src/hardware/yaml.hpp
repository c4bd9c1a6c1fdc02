#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "io/text_file.hpp"

namespace toporank {

struct YamlNode {
  enum class Kind { null, scalar, sequence, map };

  /// The value of a map's first such key; null if there is none, or if this is not a map.
  const YamlNode* find(std::string_view key) const;

  Kind kind = Kind::null;
  std::int64_t line = 1;
  std::string text;
  std::vector<const YamlNode*> children;  ///< A map's keys and values alternate.
};

/// The first document of a YAML file. Its depth is limited, and so is its size with every alias
/// written out, so a reader may walk all of it.
class YamlDocument {
 public:
  explicit YamlDocument(const TextFile& file);
  YamlDocument(const YamlDocument&) = delete;
  YamlDocument& operator=(const YamlDocument&) = delete;

  const YamlNode& root() const { return nodes_.front(); }

 private:
  std::deque<YamlNode> nodes_;
};

}  // namespace toporank
