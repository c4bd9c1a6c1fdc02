#include "io/output_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <list>
#include <random>
#include <utility>

#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {
namespace fs = std::filesystem;

StagedFile::StagedFile(const fs::path& path, bool executable) : path_(path) {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
    stream_ = std::fopen(path.c_str(), "wb");
  } else {
    if (fs::is_symlink(path, ignored) && fs::exists(path, ignored)) path_ = fs::canonical(path);
    staged_ = path_.parent_path() / fmt::format(".toporank-{:08x}", std::random_device()());
    const int descriptor =
        open(staged_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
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
  if (!staged_.empty()) check(std::rename(staged_.c_str(), path_.c_str()) == 0);
  staged_.clear();
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    fail(Fault::output, "cannot make the folder {}: {}", printable(path.string()), error.message());
}

SurviveSizeLimit::SurviveSizeLimit() {
  struct sigaction ignore {};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGXFSZ, &ignore, &before_);
}

SurviveSizeLimit::~SurviveSizeLimit() { sigaction(SIGXFSZ, &before_, nullptr); }

void write_files(const std::vector<OutputFile>& files) {
  std::list<StagedFile> staged;
  for (const OutputFile& file : files) {
    staged.emplace_back(file.path, file.executable).write(file.text);
    staged.back().close();
  }
  for (StagedFile& file : staged) file.commit();
}

}  // namespace toporank
