#include "cli/observed_run.hpp"

#include <algorithm>
#include <fstream>

#include "cli/deferred_signals.hpp"
#include "io/job_protocol.h"
#include "model/random.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// A file that the user has not named is compared line by line up to this size.
constexpr size_t max_unnamed_text = 16 << 20;

RunOutput read_output(const fs::path& path, bool is_named) {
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
  output.content =
      std::make_shared<std::string>(output.is_opaque ? std::to_string(hash) : std::move(content));
  return output;
}

RunFlags flags_for(RunFlags run, RunKind kind, const Journal& /*journal*/) {
  run.variables[option_named("mode").variable()] = kind == RunKind::scrambled ? "scramble" : "off";
  run.variables[option_named("verbose").variable()] = "2";
  run.variables[option_named("profile").variable()] = "none";
  run.variables.try_emplace(option_named("constructors").variable(), "all");
  if (kind == RunKind::control) run.variables[TOPORANK_CONTROL_VARIABLE] = "1";
  return run;
}

}  // namespace

ObservedRun ObservedRun::of(const VerifyFlags& flags, RunKind kind, double timeout,
                            const Journal* outcome) {
  const auto heed_signals = [] {
    if (DeferredSignals::is_pending()) fail(Fault::usage, "verify was interrupted");
  };
  heed_signals();
  const Journal journal;
  ObservedRun run{run_child(flags_for(flags.run, kind, journal), timeout), {}, {}, {}};
  heed_signals();
  if (outcome) outcome->add_present_state_of(journal);

  constexpr std::string_view prefix = "toporank: ";
  std::string errors;
  for (const std::string_view line : words(run.child.err, "\n")) {
    const size_t own = line.find(prefix);
    if (own != std::string_view::npos) run.own_lines.emplace_back(line.substr(own + prefix.size()));
    if (own == std::string_view::npos) errors.append(line).push_back('\n');
  }
  run.outputs["standard output"].content = std::make_shared<std::string>(std::move(run.child.out));
  run.outputs["standard error"].content = std::make_shared<std::string>(std::move(errors));

  auto files = journal.written_files();
  for (const std::string& name : flags.files) {
    std::error_code ignored;
    const auto file =
        std::find(files.begin(), files.end(), fs::weakly_canonical(fs::absolute(name), ignored));
    if (file != files.end()) {
      run.outputs[printable(name)] = read_output(*file, true);
      files.erase(file);
    } else if (!run.outputs.contains(printable(name))) {
      run.unwritten_file = name;
    }
  }
  for (const fs::path& path : files)
    run.outputs[printable(path.lexically_proximate(fs::current_path()).string())] =
        read_output(path, false);
  return run;
}

}  // namespace toporank
