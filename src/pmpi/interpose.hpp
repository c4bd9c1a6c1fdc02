#pragma once

#include <mpi.h>
#if HAVE_MPIX_COLLECTIVES
#include <mpi-ext.h>
#endif

#include <atomic>
#include <tuple>

// The drop-in defines both MPI_X and PMPI_X, since several Fortran bindings call only the second.
// The work is done at PMPI_X, underneath any other profiler: our MPI_X hands the program's call to
// the next profiler unchanged, which then calls our PMPI_X.
namespace toporank {

/// How many guards and recorders are at work. At zero, a wrapped call goes straight to MPI.
inline std::atomic<int> watchers{0};

struct ThreadState {
  bool inside = false;             ///< Calls are ours or MPI's own, and not the program's.
  const char* profiled = nullptr;  ///< The program's call, while another profiler has it.
};
[[gnu::tls_model("initial-exec")]] inline thread_local ThreadState this_thread;

/// Sets a variable for a scope.
template <class T>
class Scoped {
 public:
  Scoped(T& variable, T value) : variable_(variable), before_(variable) { variable = value; }
  ~Scoped() { variable_ = before_; }
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;

 private:
  T& variable_;
  T before_;
};

struct Inside : Scoped<bool> {
  Inside() : Scoped(this_thread.inside, true) {}
};

inline bool is_watched() {
  return watchers.load(std::memory_order_relaxed) != 0 && !this_thread.inside;
}

/// The MPI library's function of this name.
void* library_symbol(const char* pmpi_name);

/// The MPI_ function of a profiler between us and the library, or null.
void* profiler_symbol(const char* pmpi_name);

/// Stops the process, naming both, if it has loaded another MPI library than ours.
void require_own_mpi();

template <class Function>
struct Signature;
template <class... Args>
struct Signature<int(Args...)> {
  using Arguments = std::tuple<Args...>;
};
template <class Function, size_t index>
using Argument = std::tuple_element_t<index, typename Signature<Function>::Arguments>;

/// What a handler gets: the library's function and the program's arguments.
template <class Function>
struct Call {
  const char* name;
  Function* real;
  typename Signature<Function>::Arguments arguments;

  template <size_t index>
  auto& at() {
    return std::get<index>(arguments);
  }
  auto& last() { return at<std::tuple_size_v<decltype(arguments)> - 1>(); }
  int forward() const { return std::apply(real, arguments); }
};

}  // namespace toporank

// The parameters' types come from mpi.h, so a wrapper cannot disagree with its library.
#define TOPORANK_EACH_0(m, f)
#define TOPORANK_EACH_1(m, f) m(f, 0)
#define TOPORANK_EACH_2(m, f) TOPORANK_EACH_1(m, f), m(f, 1)
#define TOPORANK_EACH_3(m, f) TOPORANK_EACH_2(m, f), m(f, 2)
#define TOPORANK_EACH_4(m, f) TOPORANK_EACH_3(m, f), m(f, 3)
#define TOPORANK_EACH_5(m, f) TOPORANK_EACH_4(m, f), m(f, 4)
#define TOPORANK_EACH_6(m, f) TOPORANK_EACH_5(m, f), m(f, 5)
#define TOPORANK_EACH_7(m, f) TOPORANK_EACH_6(m, f), m(f, 6)
#define TOPORANK_EACH_8(m, f) TOPORANK_EACH_7(m, f), m(f, 7)
#define TOPORANK_EACH_9(m, f) TOPORANK_EACH_8(m, f), m(f, 8)
#define TOPORANK_EACH_10(m, f) TOPORANK_EACH_9(m, f), m(f, 9)
#define TOPORANK_EACH_11(m, f) TOPORANK_EACH_10(m, f), m(f, 10)
#define TOPORANK_EACH_12(m, f) TOPORANK_EACH_11(m, f), m(f, 11)
#define TOPORANK_EACH_13(m, f) TOPORANK_EACH_12(m, f), m(f, 12)
#define TOPORANK_PARAMETER(f, i) toporank::Argument<decltype(f), i> a##i
#define TOPORANK_ARGUMENT(f, i) a##i
#define TOPORANK_PARAMETERS(f, n) TOPORANK_EACH_##n(TOPORANK_PARAMETER, f)
#define TOPORANK_ARGUMENTS(f, n) TOPORANK_EACH_##n(TOPORANK_ARGUMENT, f)

/// Defines NAME and PNAME, of `n` parameters. If `wanted`, the handler (...) gets a Call.
#define TOPORANK_INTERPOSE(NAME, n, wanted, ...)                                           \
  static int own_##NAME(TOPORANK_PARAMETERS(P##NAME, n)) {                                 \
    static auto* const real =                                                              \
        reinterpret_cast<decltype(&P##NAME)>(toporank::library_symbol("P" #NAME));         \
    if (!(wanted)) return real(TOPORANK_ARGUMENTS(P##NAME, n));                            \
    toporank::Call<decltype(P##NAME)> call{#NAME, real, {TOPORANK_ARGUMENTS(P##NAME, n)}}; \
    return __VA_ARGS__(call);                                                              \
  }                                                                                        \
  extern "C" [[gnu::visibility("default")]] int P##NAME(TOPORANK_PARAMETERS(P##NAME, n)) { \
    return own_##NAME(TOPORANK_ARGUMENTS(P##NAME, n));                                     \
  }                                                                                        \
  extern "C" [[gnu::visibility("default")]] int NAME(TOPORANK_PARAMETERS(P##NAME, n)) {    \
    static auto* const profiler =                                                          \
        reinterpret_cast<decltype(&P##NAME)>(toporank::profiler_symbol("P" #NAME));        \
    if (!profiler) return own_##NAME(TOPORANK_ARGUMENTS(P##NAME, n));                      \
    const toporank::Scoped<const char*> profiled(toporank::this_thread.profiled, #NAME);   \
    return profiler(TOPORANK_ARGUMENTS(P##NAME, n));                                       \
  }

/// For calls that matter only while a guard or the recorder is at work.
#define TOPORANK_WATCH(NAME, n, ...) \
  TOPORANK_INTERPOSE(NAME, n, toporank::is_watched(), __VA_ARGS__)

/// For calls that always matter, unless they are our own.
#define TOPORANK_REPLACE(NAME, n, ...) \
  TOPORANK_INTERPOSE(NAME, n, !toporank::this_thread.inside, __VA_ARGS__)
