#include "pmpi/world/hazards.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <set>

#include "io/job_protocol.h"
#include "model/error.hpp"
#include "model/random.hpp"
#include "model/text.hpp"
#include "pmpi/calls/table.hpp"
#include "pmpi/world/python.hpp"
#include "pmpi/world/reduce_fault.hpp"

namespace toporank {
namespace {

namespace fs = std::filesystem;

/// The code is read from its file, since a sanitizer would object to a search of its memory.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    struct stat status {};
    if (file >= 0 && fstat(file, &status) == 0) {
      size_ = status.st_size;
      data_ = size_ == 0 ? nullptr : mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
    }
    const int cause = errno;
    if (file >= 0) close(file);
    if (data_ == MAP_FAILED) fail(Fault::input, "{}: {}", printable(path), std::strerror(cause));
  }
  ~MappedFile() { munmap(data_, size_); }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view text() const { return {static_cast<const char*>(data_), size_}; }

 private:
  void* data_ = MAP_FAILED;
  size_t size_ = 0;
};

size_t find(std::string_view text, std::string_view part, size_t from = 0) {
  if (from >= text.size()) return std::string_view::npos;
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found ? static_cast<const char*>(found) - text.data() : std::string_view::npos;
}

/// Fortran's strings have no end. And a compiler may store a short string in pieces of 8 or 16
/// bytes, so the first piece counts, unless it plainly begins another name.
bool mentions(std::string_view code, std::string_view variable) {
  const std::string_view piece = variable.substr(0, variable.size() > 16 ? 16 : 8);
  for (size_t at = find(code, piece); at != std::string_view::npos;
       at = find(code, piece, at + 1)) {
    const std::string_view word = code.substr(at, 64);
    const size_t length =
        word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz");
    if (word.starts_with(variable) || length < piece.size() + 3) return true;
  }
  return false;
}

/// The first of these variables that is set and that the code mentions, or null.
const char* first_mentioned(std::string_view code, std::initializer_list<const char*> variables) {
  const auto* found = std::find_if(variables.begin(), variables.end(), [&](const char* name) {
    return std::getenv(name) && mentions(code, name);
  });
  return found == variables.end() ? nullptr : *found;
}

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) {
    return find(text, part) != std::string_view::npos;
  });
}

/// A function that it has looked up before MPI_Init is out of our reach.
bool may_open_mpi_itself(std::string_view source) {
  return has_any(source, {"CDLL", "LoadLibrary", "dlopen"}) && has_any(source, {".MPI_", ".PMPI_"});
}

/// /proc has the variables as they were launched.
bool may_go_round_tripwires(std::string_view code) { return has_any(code, {"environ"}); }

bool is_executable(const LoadedObject& object) { return object.path == "/proc/self/exe"; }

std::string name_of(const LoadedObject& object) {
  return is_executable(object) ? "the program" : fs::path(object.path).filename().string();
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool has_own_ranks(std::string_view symbol) {
  return starts_with_any(symbol, {"shmem_my_pe", "shmem_init", "start_pes", "nvshmem", "rocshmem_",
                                  "gasnet", "gex_", "upcxx_", "upcr_", "gaspi_", "_gfortran_caf_",
                                  "for_rtl_ICAF_", "PMI_Init", "PMI2_Init", "PMIx_Init"});
}

/// These reach MPI without the C names, or with callbacks of another type.
bool has_unrelayed_callbacks(std::string_view symbol) {
  return starts_with_any(symbol, {"_ZN3MPI4Comm13Create_keyval", "_ZN3MPI4Comm16do_create_keyval",
                                  "_ZN3MPI4Comm17Create_errhandler", "MPIX_Comm_create_keyval_x",
                                  "MPIX_Comm_create_errhandler_x"});
}

/// The name of a call in lower case, without the marks of profiling and of Fortran.
std::string plain_name(std::string_view symbol) {
  if (!starts_with_any(symbol, {"MPI", "PMPI", "mpi", "pmpi"})) return "";
  std::string name = lower(symbol.substr(symbol.find_first_of("Mm")));
  name.resize(std::min(name.find("_f08"), name.find_last_not_of('_') + 1));
  return name;
}

/// What the MPI library has, is newer than this back end, and may take a communicator.
std::set<std::string> unknown_calls() {
  std::set<std::string> unknown;
  for (const std::string_view symbol : mpi_library().names) {
    const std::string name = plain_name(symbol);
    const bool takes_no_comm =
        starts_with_any(name, {"mpi_t_", "mpi_abi_", "mpi_type_", "mpi_info_", "mpi_status_",
                               "mpi_request_", "mpi_session_", "mpi_buffer_", "mpi_file_",
                               "mpi_remove_error_", "mpi_pready", "mpi_parrived", "mpi_get_hw_",
                               "mpi_comm_create_from_group", "mpi_intercomm_create_from_groups"}) ||
        name.ends_with("_toint") || name.ends_with("_fromint") || name.ends_with("_c2f") ||
        name.ends_with("_f2c");
    if (starts_with_any(symbol, {"PMPI_", "PMPIX_"}) && !takes_no_comm) unknown.insert(name);
  }
  for (const char* known : known_calls()) unknown.erase(lower(known));
  return unknown;
}

/// A profiler that finds MPI's function by dlsym() gets it from underneath our wrapper.
bool is_bypass(const LoadedObject& object, std::string_view symbol) {
  if (!object.follows_preload || !symbol.starts_with("MPI") || !find_wrapped_call(symbol))
    return false;
  const std::string profiling_name = "P" + std::string(symbol);
  return std::find(object.names.begin(), object.names.end(), profiling_name) ==
             object.names.end() &&
         defines(object, std::string(symbol));
}

/// The processes of another job would not go round MPICH's faulty reduction as ours do.
bool may_merge_with_another_job(const std::vector<LoadedObject>& objects) {
  for (const LoadedObject& object : objects) {
    bool merges = false;
    bool joins = false;
    for (const std::string_view symbol : object.names) {
      const std::string name = plain_name(symbol);
      merges |= name == "mpi_intercomm_merge";
      joins |= starts_with_any(name, {"mpi_comm_spawn", "mpi_comm_connect", "mpi_comm_accept"});
    }
    // mpi4py has every call, so for it the scripts tell.
    if (merges && joins && object.path.find("/mpi4py/") == std::string::npos) return true;
  }
  const std::vector<std::string> sources = python::source_files();
  return std::any_of(sources.begin(), sources.end(), [](const std::string& source) {
    return find(MappedFile(source).text(), ".Merge(") != std::string::npos;
  });
}

std::string refusal_for_symbols(const std::vector<LoadedObject>& objects) {
  if (mpi_has_reduce_fault() && may_merge_with_another_job(objects))
    return "the program may merge with another job, which is safe to place only from MPICH 4.1.2 "
           "on";
  const std::set<std::string> unknown = unknown_calls();
  for (const LoadedObject& object : objects) {
    for (const std::string_view symbol : object.names) {
      const char* trouble =
          has_own_ranks(symbol)             ? "which belongs to a runtime with ranks of its own"
          : has_unrelayed_callbacks(symbol) ? "whose callbacks would notice the new order"
          : unknown.contains(plain_name(symbol))
              ? "which is newer than the MPI toporank was built with"
          : is_bypass(object, symbol) ? "and does not pass it on through its PMPI_ name"
                                      : nullptr;
      if (trouble) return fmt::format("{} has {}, {}", name_of(object), symbol, trouble);
    }
  }
  return "";
}

}  // namespace

Hazards find_hazards(const LoadedCode& code, std::string_view arguments, const Allowances& allow) {
  const std::vector<LoadedObject> objects = code.of_program();
  Hazards hazards{refusal_for_symbols(objects)};
  const auto search_for_variables = [&](std::string_view text, const std::string& where) {
    hazards.reads_local_rank |= first_mentioned(text, {TOPORANK_LOCAL_RANK_VARIABLES}) != nullptr;
    const char* variable = first_mentioned(text, {TOPORANK_RANK_VARIABLES});
    if (!variable || allow.rank_variable || !hazards.refusal.empty()) return;
    hazards.refusal = fmt::format(
        "{} may read its rank from {} before MPI_Init; if it does not, set "
        "TOPORANK_ALLOW=rank_variable",
        where, variable);
  };
  const auto search_script = [&](std::string_view text, const std::string& where) {
    if (hazards.refusal.empty() && may_open_mpi_itself(text))
      hazards.refusal = where + " opens MPI's library itself, and so would see the launch order";
    // A script has too many ways round the tripwires, such as psutil and posix.environ.
    search_for_variables(text, where);
  };
  search_script(arguments, "the program");
  for (const LoadedObject& object : objects) {
    const MappedFile file(object.path);
    // A library's constructors run before the preload has set its tripwires.
    if (!is_executable(object) || may_go_round_tripwires(file.text()))
      search_for_variables(file.text(), name_of(object));
  }
  for (const std::string& source : python::source_files())
    search_script(MappedFile(source).text(), source);
  return hazards;
}

std::uint64_t python_sources_digest() {
  std::uint64_t sum = 0;
  for (const std::string& source : python::source_files())
    sum += digest(source, fs::last_write_time(source).time_since_epoch().count());
  return sum;
}

}  // namespace toporank
