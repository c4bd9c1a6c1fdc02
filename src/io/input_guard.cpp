#include "io/input_guard.hpp"

#include <sys/stat.h>

#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

thread_local InputGuard* guard_of_this_thread = nullptr;

}  // namespace

InputGuard::InputGuard() { guard_of_this_thread = this; }
InputGuard::~InputGuard() { guard_of_this_thread = nullptr; }

void InputGuard::note(int descriptor) {
  struct stat file {};
  if (guard_of_this_thread && fstat(descriptor, &file) == 0)
    guard_of_this_thread->inputs_.emplace(file.st_dev, file.st_ino);
}

void InputGuard::spare(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) == 0) inputs_.emplace(file.st_dev, file.st_ino);
}

void InputGuard::check(const std::vector<OutputFile>& files) const {
  auto taken = inputs_;
  std::set<std::filesystem::path> new_files;
  for (const OutputFile& output : files) {
    struct stat file {};
    std::error_code ignored;
    const auto place = std::filesystem::absolute(destination_of(output.path), ignored);
    const bool is_free =
        stat(output.path.c_str(), &file) == 0
            ? !S_ISREG(file.st_mode) || taken.emplace(file.st_dev, file.st_ino).second
            : new_files.insert(std::filesystem::weakly_canonical(place, ignored)).second;
    if (!is_free) {
      fail(Fault::usage, "{} is already an input or an output; choose another name",
           printable(output.path));
    }
  }
}

}  // namespace toporank
