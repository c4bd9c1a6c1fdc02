#include "cli/observed_run.hpp"

#include <fstream>

#include "cli/deferred_signals.hpp"
#include "cli/journal.hpp"
#include "io/job_protocol.h"
#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// A file that the user has not named is compared line by line up to this size.
constexpr size_t max_unnamed_text = 16 << 20;

RunOutput read_output(const fs::path& path, std::int64_t offset, bool is_named) {
  RunOutput output{"", true, is_named};
  std::ifstream file(path, std::ios::binary);
  file.seekg(offset);
  std::uint64_t hash = 0;
  std::vector<char> buffer(1 << 16);
  while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    const std::string_view chunk(buffer.data(), file.gcount());
    hash = mix(hash, digest(chunk));
    output.is_opaque |= chunk.find('\0') != std::string_view::npos ||
                        (!is_named && output.content.size() > max_unnamed_text);
    if (!output.is_opaque) output.content += chunk;
  }
  if (output.is_opaque) output.content = std::to_string(hash);
  return output;
}

RunFlags flags_for(RunFlags run, RunKind kind, const Journal& journal) {
  run.variables[option_named("mode").variable()] = kind == RunKind::scrambled ? "scramble" : "off";
  run.variables[option_named("verbose").variable()] = "2";
  run.variables[option_named("profile").variable()] = "none";
  run.variables.try_emplace(option_named("constructors").variable(), "all");
  run.variables[TOPORANK_JOURNAL_VARIABLE] = journal.folder();
  if (kind == RunKind::control) run.variables[TOPORANK_CONTROL_VARIABLE] = "1";
  return run;
}

}  // namespace

ObservedRun ObservedRun::of(const VerifyFlags& flags, RunKind kind, double timeout) {
  const DeferredSignals until_files_are_restored;
  Journal journal;
  ObservedRun run{run_child(flags_for(flags.run, kind, journal), timeout), {}, {}, {}};
  if (DeferredSignals::is_pending()) return run;
  if (kind == RunKind::plain) journal.accept_changes();

  constexpr std::string_view prefix = "toporank: ";
  std::string errors;
  for (const std::string_view line : words(run.child.err, "\n")) {
    const size_t own = line.find(prefix);
    if (own != std::string_view::npos) run.own_lines.emplace_back(line.substr(own + prefix.size()));
    if (own == std::string_view::npos) errors.append(line).push_back('\n');
  }
  run.outputs["standard output"].content = std::move(run.child.out);
  run.outputs["standard error"].content = std::move(errors);

  auto files = journal.written_files();
  for (const std::string& name : flags.files) {
    std::error_code ignored;
    const auto file = files.find(fs::weakly_canonical(fs::absolute(name), ignored));
    if (file != files.end()) {
      run.outputs[printable(name)] = read_output(file->first, file->second, true);
      files.erase(file);
    } else if (!run.outputs.contains(printable(name))) {
      run.unwritten_file = name;
    }
  }
  for (const auto& [path, offset] : files)
    run.outputs[printable(path.lexically_proximate(fs::current_path()).string())] =
        read_output(path, offset, false);
  return run;
}

}  // namespace toporank
