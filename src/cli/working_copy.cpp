#include "cli/working_copy.hpp"

#include <unistd.h>

#include <cstring>

#include "cli/deferred_signals.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// Past these, the copies take longer than the short job that a trial should be.
constexpr std::int64_t max_bytes = 1'000'000'000;
constexpr int max_entries = 20'000;

constexpr const char* way_to_another_place =
    "name a folder that all hosts share with --copies FOLDER";

[[noreturn]] void fail_to_copy(const fs::filesystem_error& error) {
  fail(Fault::output, "cannot copy the working directory for a trial: {}: {}; {}",
       printable(error.path1().native()), error.code().message(), way_to_another_place);
}

fs::path canonical_or_empty(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

/// Stops at the first entry past a limit, so that even a home directory is refused at once.
FolderListing list_within_limits(const fs::path& folder, const fs::path& profile, bool any_size) {
  std::int64_t bytes = 0;
  int entries = 0;
  return list_folder(folder, canonical_or_empty(profile), [&](const struct stat& status) {
    DeferredSignals::throw_if_pending();
    if (any_size) return;
    if (S_ISREG(status.st_mode)) bytes += std::min<std::int64_t>(status.st_size, max_bytes + 1);
    if (++entries <= max_entries && bytes <= max_bytes) return;
    fail(Fault::limit,
         "each trial runs in a copy of the working directory, which holds more than {}; start from "
         "a folder with only the job's input and links to large files that it only reads, or give "
         "--copy-any-size",
         bytes > max_bytes ? byte_amount(max_bytes) : fmt::format("{} files", max_entries));
  });
}

bool share_a_file_system(const fs::path& one, const fs::path& other) {
  struct stat first {};
  struct stat second {};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev;
}

/// Beside the original, a copy is shared by the same hosts, and has the same ../input.
fs::path place_beside(const fs::path& original) {
  fs::path parent = original.parent_path();
  const char* obstacle = parent == original                       ? "is the directory itself"
                         : !share_a_file_system(parent, original) ? "is another file system"
                         : access(parent.c_str(), W_OK) != 0      ? "cannot be written"
                                                                  : nullptr;
  if (obstacle) {
    fail(Fault::output, "trials run in copies beside the working directory, but {} {}; {}",
         printable(parent.native()), obstacle, way_to_another_place);
  }
  return parent;
}

fs::path place_for_copies(const std::string& given, const fs::path& original) {
  if (given.empty()) return place_beside(original);
  fs::path place = canonical_or_empty(given);
  if (!fs::is_directory(place)) fail(Fault::usage, "--copies: {} is no folder", excerpt(given));
  if (is_within(place, original))
    fail(Fault::usage, "--copies: {} is within the working directory, which trials never write",
         excerpt(given));
  if (place != original.parent_path() && !needs_no_quotes(place))
    fail(Fault::usage, "--copies: the path {} would need quotes in a script; choose a plainer one",
         excerpt(place.native()));
  return place;
}

/// Variables such as SLURM_SUBMIT_DIR and PBS_O_WORKDIR lead into the copy. The options keep their
/// meaning.
ChildSetting setting_in(const fs::path& copy, const PathRedirection& redirection) {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry; ++entry) {
    const char* equals = std::strchr(*entry, '=');
    if (!equals || std::string_view(*entry).starts_with("TOPORANK_")) continue;
    if (std::string value = redirection.in_word(equals + 1); value != equals + 1)
      variables[std::string(*entry, equals - *entry)] = std::move(value);
  }
  variables["PWD"] = copy;
  return {copy, {}, std::move(variables)};
}

/// A batch job's log is often in the working directory.
bool is_own_output(const struct stat& file) {
  return std::ranges::any_of(std::array{STDOUT_FILENO, STDERR_FILENO}, [&](int descriptor) {
    struct stat stream {};
    return fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev &&
           stream.st_ino == file.st_ino;
  });
}

std::string first_and_count(const std::vector<std::string>& files) {
  return printable(files.front()) +
         (files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "");
}

}  // namespace

WorkingCopy::WorkingCopy(const CopyFlags& flags, const fs::path& profile) try
    : original_(fs::current_path()),
      profile_(profile),
      original_listing_(list_within_limits(original_, profile_, flags.any_size)),
      copy_(place_for_copies(flags.place, original_) / ".toporank-copy-"),
      store_(copy_.path().parent_path() / ".toporank-store-"),
      redirection_(original_, copy_.path()),
      snapshot_(original_, original_listing_, store_.path(), redirection_),
      setting_(setting_in(copy_.path(), redirection_)) {
  std::vector<std::string> redirected = snapshot_.redirected_files();
  constexpr const char* own_input = "/proc/self/fd/0";
  if (access(own_input, R_OK) == 0 && fs::is_regular_file(own_input)) {
    setting_.input = store() / "input";
    if (copy_redirected(own_input, setting_.input, redirection_))
      redirected.emplace_back("standard input");
  }
  fmt::print(stderr, "toporank: trials run in {}\n", printable(path().native()));
  if (!redirected.empty())
    fmt::print(stderr, "toporank: there, that path replaces the working directory's in {}\n",
               first_and_count(redirected));
} catch (const fs::filesystem_error& error) {
  fail_to_copy(error);
}

std::vector<std::string> WorkingCopy::redirected(std::vector<std::string> command) const {
  for (std::string& word : command) {
    const fs::path file = canonical_or_empty(word);
    const auto text = is_within(file, original_) ? std::nullopt : small_text_in(file);
    if (text && redirection_.in_text(*text) != *text) {
      fail(Fault::usage,
           "{} names the working directory, so a trial could write there; move it into that "
           "directory, or let it use relative paths",
           printable(word));
    }
    word = redirection_.in_word(word);
  }
  return command;
}

ChildSetting WorkingCopy::renew() try {
  copy_.renew();
  snapshot_.copy_to(path());
  fresh_listing_ = list_folder(path(), {});
  return setting_;
} catch (const fs::filesystem_error& error) {
  fail_to_copy(error);
}

std::vector<fs::path> WorkingCopy::files_written() const {
  return written_files(fresh_listing_, list_folder(path(), {}));
}

void WorkingCopy::warn_of_changes_to_original() {
  if (has_warned_) return;
  const FolderListing now = list_folder(original_, canonical_or_empty(profile_));
  std::vector<std::string> changed;
  for (const fs::path& file : written_files(original_listing_, now)) {
    if (!is_own_output(now.at(file))) changed.push_back(file);
  }
  has_warned_ = !changed.empty();
  if (has_warned_) {
    fmt::print(stderr,
               "toporank: {} changed in the working directory; trials go on with the files as they "
               "were. If the job did that, it leaves its copy, and what it writes there is neither "
               "undone nor compared\n",
               first_and_count(changed));
  }
}

}  // namespace toporank
