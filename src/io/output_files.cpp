#include "io/output_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <list>
#include <random>
#include <tuple>
#include <utility>

#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {
namespace fs = std::filesystem;

fs::path destination_of(fs::path path) {
  constexpr int max_links = 40;
  std::error_code ignored;
  for (int links = 0; links < max_links && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return path;
}

StagedFile::StagedFile(const fs::path& path, mode_t mode) : path_(path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    stream_ = std::fopen(path.c_str(), "wb");
  } else if (!exists || access(path.c_str(), W_OK) == 0) {
    path_ = destination_of(path);
    has_other_names_ = exists && old.st_nlink > 1;
    staged_ = path_.parent_path() / fmt::format(".toporank-{:08x}", std::random_device()());
    const int descriptor =
        open(staged_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? owner_only : mode);
    if (descriptor >= 0 && exists) {
      std::ignore = fchown(descriptor, old.st_uid, old.st_gid);
      fchmod(descriptor, (old.st_mode & 0777) | (mode & S_IXUSR));
    }
    if (descriptor >= 0) stream_ = fdopen(descriptor, "wb");
  }
  check(stream_ != nullptr);
}

StagedFile::~StagedFile() {
  if (stream_) std::fclose(stream_);
  if (!staged_.empty()) unlink(staged_.c_str());
}

void StagedFile::check(bool succeeded) const {
  if (succeeded) return;
  const char* cause = std::strerror(errno);
  fail(Fault::output, "cannot write {}: {}", printable(path_.string()), cause);
}

void StagedFile::write(std::string_view text) {
  check(std::fwrite(text.data(), 1, text.size(), stream_) == text.size());
}

void StagedFile::overwrite_start(std::string_view text) {
  check(std::fseek(stream_, 0, SEEK_SET) == 0);
  write(text);
}

void StagedFile::close() {
  if (stream_) check(std::fclose(std::exchange(stream_, nullptr)) == 0);
}

void StagedFile::commit() {
  close();
  if (has_other_names_) {
    std::error_code error;
    check(fs::copy_file(staged_, path_, fs::copy_options::overwrite_existing, error));
    return;
  }
  if (!staged_.empty()) check(std::rename(staged_.c_str(), path_.c_str()) == 0);
  staged_.clear();
}

IgnoredSignal::IgnoredSignal(int signal) : signal_(signal) {
  struct sigaction ignore {};
  ignore.sa_handler = SIG_IGN;
  sigaction(signal, &ignore, &before_);
}

void write_files(const std::vector<OutputFile>& files) {
  std::list<StagedFile> staged;
  for (const OutputFile& file : files) {
    staged.emplace_back(file.path, file.executable ? executable_mode : usual_mode).write(file.text);
    staged.back().close();
  }
  for (StagedFile& file : staged) file.commit();
}

}  // namespace toporank
