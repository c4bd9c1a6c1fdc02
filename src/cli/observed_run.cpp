#include "cli/observed_run.hpp"

#include <algorithm>
#include <fstream>

#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

/// A file that the user has not named is compared line by line up to this size.
constexpr size_t max_unnamed_text = 16 << 20;

/// Such as "[0] ", "0: " and "[1,0]<stderr>:", which launchers put before a rank's lines.
bool is_launchers_label(std::string_view text) {
  return text.find("<stderr>") != std::string_view::npos ||
         (text.find_first_of(":]") != std::string_view::npos &&
          text.find_first_not_of("0123456789[]: ") == std::string_view::npos);
}

/// toporank's lines are no result, and a script may send them to any stream or file.
std::shared_ptr<const std::string> without_own_lines(std::string text,
                                                     std::vector<std::string>& own_lines) {
  constexpr std::string_view prefix = "toporank: ";
  std::string rest;
  size_t taken = 0;
  for (size_t own = text.find(prefix); own != std::string::npos; own = text.find(prefix, taken)) {
    const size_t begin = text.rfind('\n', own) + 1;
    const size_t end = std::min(text.find('\n', own), text.size());
    const bool has_label = is_launchers_label(std::string_view(text).substr(begin, own - begin));
    rest.append(text, taken, (has_label ? begin : own) - taken);
    own_lines.emplace_back(text, own + prefix.size(), end - own - prefix.size());
    taken = std::min(end + 1, text.size());
  }
  return std::make_shared<std::string>(taken == 0 ? std::move(text)
                                                  : std::move(rest.append(text, taken)));
}

}  // namespace

void ObservedRun::add_stream(const std::string& name, std::string text) {
  outputs[name] = {without_own_lines(std::move(text), own_lines)};
}

void ObservedRun::add_file(const std::string& name, const std::filesystem::path& path,
                           bool is_named) {
  RunOutput output{nullptr, true, is_named};
  std::string content;
  std::ifstream file(path, std::ios::binary);
  std::uint64_t hash = 0;
  std::vector<char> buffer(1 << 16);
  while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    const std::string_view chunk(buffer.data(), file.gcount());
    hash = mix(hash, digest(chunk));
    output.is_opaque |= chunk.find('\0') != std::string_view::npos ||
                        (!is_named && content.size() > max_unnamed_text);
    if (!output.is_opaque) content += chunk;
  }
  output.content = output.is_opaque ? std::make_shared<std::string>(std::to_string(hash))
                                    : without_own_lines(std::move(content), own_lines);
  outputs[printable(name)] = std::move(output);
}

void ObservedRun::share_outputs_with(const ObservedRun& other) {
  for (const auto& [name, theirs] : other.outputs) {
    const auto own = outputs.find(name);
    if (own != outputs.end() && *own->second.content == *theirs.content)
      own->second.content = theirs.content;
  }
}

bool ObservedRun::has_placed_job() const { return std::ranges::any_of(jobs, &JobNote::is_placed); }

std::string ObservedRun::failure() const {
  if (child.timed_out) return fmt::format("hangs: it was ended after {:.0f} s", child.seconds);
  if (child.status != 0) return fmt::format("fails with status {}", child.status);
  return "does not write " + printable(unwritten_file);
}

}  // namespace toporank
