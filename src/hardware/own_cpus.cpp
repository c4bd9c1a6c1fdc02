#include "hardware/own_cpus.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <set>

#include "io/folders.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

template <class Result, class... Args>
Result call(const char* name, Args... args) {
  return reinterpret_cast<Result (*)(Args...)>(dlsym(RTLD_DEFAULT, name))(args...);
}

/// GNU OpenMP binds the first thread as it is loaded, and starts the others only when they are
/// needed. LLVM's runtime does both late, and would take a question as its cue.
void add_future_openmp_threads(std::set<int>& cpus) {
  const bool is_gnu =
      dlsym(RTLD_DEFAULT, "omp_get_place_proc_ids") && !dlsym(RTLD_DEFAULT, "__kmpc_fork_call");
  dlerror();
  enum Policy { unbound = 0, with_the_first = 2, spread = 4 };
  const int policy = is_gnu ? call<int>("omp_get_proc_bind") : unbound;
  if (policy == unbound || policy == with_the_first) return;
  const int places = call<int>("omp_get_num_places");
  const int used = std::min(call<int>("omp_get_max_threads"), places);
  for (int thread = 0; thread < used; ++thread) {
    const int place = policy == spread ? thread * places / used : thread;
    std::vector<int> ids(call<int>("omp_get_place_num_procs", place));
    call<void>("omp_get_place_proc_ids", place, ids.data());
    cpus.insert(ids.begin(), ids.end());
  }
}

std::atomic<const std::vector<int>*> ignored{nullptr};

}  // namespace

std::vector<int> own_threads() {
  std::set<int> ids{getpid()};
  for (const std::filesystem::path& thread : entries_of("/proc/self/task"))
    ids.insert(parse_number<int>(thread.filename().string()).value_or(getpid()));
  return {ids.begin(), ids.end()};
}

void ignore_threads_besides(const std::vector<int>& threads) {
  auto* others = new std::vector<int>(own_threads());
  std::erase_if(*others,
                [&](int id) { return std::binary_search(threads.begin(), threads.end(), id); });
  ignored = others;
}

std::vector<int> own_cpus() {
  using Mask = std::array<cpu_set_t, limits::cpus_per_node / CPU_SETSIZE>;
  Mask any{};
  const std::vector<int>* helpers = ignored;
  for (const int id : own_threads()) {
    if (helpers && std::binary_search(helpers->begin(), helpers->end(), id)) continue;
    Mask mask{};
    if (sched_getaffinity(id, sizeof mask, mask.data()) == 0)
      CPU_OR_S(sizeof any, any.data(), any.data(), mask.data());
  }
  std::set<int> cpus;
  for (int cpu = 0, count = CPU_COUNT_S(sizeof any, any.data()); std::ssize(cpus) < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof any, any.data())) cpus.insert(cpus.end(), cpu);
  }
  add_future_openmp_threads(cpus);
  return {cpus.begin(), cpus.end()};
}

}  // namespace toporank
