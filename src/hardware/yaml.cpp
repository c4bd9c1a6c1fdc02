#include "hardware/yaml.hpp"

#include <yaml.h>

#include <map>
#include <new>

#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

using Kind = YamlNode::Kind;

std::string text_of(const yaml_char_t* text) {
  return text ? reinterpret_cast<const char*>(text) : "";
}

/// libyaml's events, one at a time. Its own loader has no limit on depth, and is quadratic in it.
class Events {
 public:
  explicit Events(const TextFile& file) : file_(file) {
    if (!yaml_parser_initialize(&parser_)) throw std::bad_alloc();
    const std::string& text = file.text();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
  }
  ~Events() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;

  const yaml_event_t& next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_)) return event_;
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    file_.fail_at(parser_.error == YAML_READER_ERROR
                      ? file_.line_at(parser_.problem_offset)
                      : static_cast<std::int64_t>(parser_.problem_mark.line) + 1,
                  fmt::format("not valid YAML: {}", parser_.problem));
  }

  std::int64_t line() const { return static_cast<std::int64_t>(event_.start_mark.line) + 1; }

 private:
  const TextFile& file_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

class TreeBuilder {
 public:
  TreeBuilder(const TextFile& file, std::deque<YamlNode>& nodes)
      : file_(file), events_(file), nodes_(nodes) {}

  /// Null where a collection or the file ends.
  const YamlNode* next_node(int depth) {
    const yaml_event_t& event = events_.next();
    switch (event.type) {
      case YAML_STREAM_START_EVENT:
      case YAML_DOCUMENT_START_EVENT: return next_node(depth);
      case YAML_ALIAS_EVENT: return alias(text_of(event.data.alias.anchor));
      case YAML_SCALAR_EVENT: return scalar(event);
      case YAML_SEQUENCE_START_EVENT:
        return collection(Kind::sequence, text_of(event.data.sequence_start.anchor), depth);
      case YAML_MAPPING_START_EVENT:
        return collection(Kind::map, text_of(event.data.mapping_start.anchor), depth);
      default: return nullptr;
    }
  }

 private:
  struct Anchor {
    const YamlNode* node;
    std::int64_t bytes;
  };

  const YamlNode* alias(const std::string& name) {
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      file_.fail_at(events_.line(),
                    fmt::format("not valid YAML: no anchor {} ends before here", excerpt(name)));
    }
    spend(found->second.bytes);
    return found->second.node;
  }

  const YamlNode* scalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const bool null = scalar.plain_implicit && (text.empty() || text == "~" || text == "null" ||
                                                text == "Null" || text == "NULL");
    const std::int64_t before = bytes_;
    const YamlNode& node = null ? add(Kind::null, "") : add(Kind::scalar, text);
    return finish(node, text_of(scalar.anchor), before);
  }

  const YamlNode* collection(Kind kind, const std::string& anchor, int depth) {
    if (depth == limits::yaml_depth) {
      file_.fail_at(events_.line(),
                    fmt::format("nested deeper than the limit of {}", limits::yaml_depth),
                    Fault::limit);
    }
    const std::int64_t before = bytes_;
    YamlNode& node = add(kind, "");
    while (const YamlNode* child = next_node(depth + 1)) node.children.push_back(child);
    return finish(node, anchor, before);
  }

  YamlNode& add(Kind kind, std::string_view text) {
    constexpr int bytes_per_node = 64;
    spend(bytes_per_node + std::ssize(text));
    return nodes_.emplace_back(YamlNode{kind, events_.line(), std::string(text), {}});
  }

  /// An anchor is known only once its node is whole, so no node can contain itself.
  const YamlNode* finish(const YamlNode& node, const std::string& anchor, std::int64_t before) {
    if (!anchor.empty()) anchors_[anchor] = {&node, bytes_ - before};
    return &node;
  }

  void spend(std::int64_t bytes) {
    if ((bytes_ += bytes) <= limits::yaml_bytes) return;
    file_.fail_at(
        events_.line(),
        fmt::format("with its aliases written out, this is larger than the limit of {} MiB",
                    limits::yaml_bytes >> 20),
        Fault::limit);
  }

  const TextFile& file_;
  Events events_;
  std::deque<YamlNode>& nodes_;
  std::map<std::string, Anchor> anchors_;
  std::int64_t bytes_ = 0;
};

/// libyaml compares each %TAG directive with all before it, and does so before its first event.
void check_directive_count(const TextFile& file) {
  constexpr int max_directives = 64;
  const std::string& text = file.text();
  int count = 0;
  for (size_t at = 0; (at = text.find("%TAG", at)) != std::string::npos; ++at) {
    if (++count <= max_directives) continue;
    file.fail_at(file.line_at(at),
                 fmt::format("more %TAG directives than the limit of {}", max_directives),
                 Fault::limit);
  }
}

}  // namespace

const YamlNode* YamlNode::find(std::string_view key) const {
  for (size_t i = 0; kind == Kind::map && i + 1 < children.size(); i += 2) {
    if (children[i]->text == key) return children[i + 1];
  }
  return nullptr;
}

YamlDocument::YamlDocument(const TextFile& file) {
  check_directive_count(file);
  if (!TreeBuilder(file, nodes_).next_node(0)) nodes_.emplace_back();
}

}  // namespace toporank
