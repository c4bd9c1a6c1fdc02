#include "search/scotch.hpp"

#include <array>
#include <clocale>
#include <mutex>
#include <numeric>

#include "model/error.hpp"
#include "model/random.hpp"
#include "search/exact_bisection.hpp"
#include "search/presets.hpp"
#include "search/scotch_library.hpp"

namespace toporank {
namespace {

/// A 32-bit Scotch overflows in silence somewhere above 2e8, counting each edge from both ends.
constexpr double safe_total_weight = 5e7;

constexpr double tolerance = presets::bisection::scotch_tolerance;

constexpr auto check = ScotchLibrary::check;

template <class T, auto initialise, auto finalise>
class Owned {
 public:
  Owned() { check((scotch_.*initialise)(&value_)); }
  ~Owned() { (scotch_.*finalise)(&value_); }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  T* get() { return &value_; }

 private:
  const ScotchLibrary& scotch_ = ScotchLibrary::get();
  T value_{};
};
using ScotchGraph =
    Owned<SCOTCH_Graph, &ScotchLibrary::SCOTCH_graphInit, &ScotchLibrary::SCOTCH_graphExit>;
using ScotchArch =
    Owned<SCOTCH_Arch, &ScotchLibrary::SCOTCH_archInit, &ScotchLibrary::SCOTCH_archExit>;
using ScotchStrategy =
    Owned<SCOTCH_Strat, &ScotchLibrary::SCOTCH_stratInit, &ScotchLibrary::SCOTCH_stratExit>;

/// Guards Scotch's global generator and the tables of its strategy parser.
std::mutex scotch_globals;

#if SCOTCH_VERSION < 7
/// Seeding leaves the last word of the generator as its previous user left it. So the state from
/// before any use is saved, and put back each time.
void reseed(const ScotchLibrary& scotch, SCOTCH_Num seed) {
  static std::array<char, 1 << 14> unused_state{};
  const auto transfer = [&](int (*function)(FILE*), const char* mode) {
    FILE* stream = scotch.fmemopen(unused_state.data(), unused_state.size(), mode);
    if (!stream) throw std::bad_alloc();
    const int status = function(stream);
    scotch.fclose(stream);
    check(status);
  };
  if (unused_state.front() == '\0') {
    scotch.SCOTCH_randomSeed(1);
    transfer(scotch.SCOTCH_randomSave, "w");
  }
  transfer(scotch.SCOTCH_randomLoad, "r");
  scotch.SCOTCH_randomSeed(seed);
}
#endif

/// Maps graphs on the calling thread alone, with random numbers that depend only on the seed.
class SeededMapper {
 public:
  explicit SeededMapper(SCOTCH_Num seed) {
    const std::string moves = fmt::format("f{{bal={:.3f},move=60}}", tolerance);
#if SCOTCH_VERSION >= 7
    const std::lock_guard lock(scotch_globals);
    check(scotch_.SCOTCH_contextOptionSetNum(context_.get(), SCOTCH_OPTIONNUMDETERMINISTIC, 1));
    check(scotch_.SCOTCH_contextOptionSetNum(context_.get(), SCOTCH_OPTIONNUMRANDOMFIXEDSEED, 1));
    check(scotch_.SCOTCH_contextRandomClone(context_.get()));
    scotch_.SCOTCH_contextRandomSeed(context_.get(), seed);
    check(scotch_.SCOTCH_contextThreadSpawn(context_.get(), 1, nullptr));
    const std::string method = fmt::format("m{{vert=60,low=h{{pass=4}}{0},asc={0}}}", moves);
#else
    reseed(scotch_, seed);
    // Scotch 6 coarsens on as many threads as it was compiled for, so it is not asked to coarsen.
    const std::string method = fmt::format("(h{{pass=4}}{0}|h{{pass=4}}{0})", moves);
#endif
    const std::string strategy =
        fmt::format("r{{job=t,map=t,poli=S,bal={:.3f},sep={}}}", tolerance, method);
    check(scotch_.SCOTCH_stratGraphMap(strategy_.get(), strategy.c_str()));
  }

  void map(SCOTCH_Graph* graph, const SCOTCH_Arch* target, SCOTCH_Num* parts) {
#if SCOTCH_VERSION >= 7
    ScotchGraph bound;
    check(scotch_.SCOTCH_contextBindGraph(context_.get(), graph, bound.get()));
    graph = bound.get();
#endif
    check(scotch_.SCOTCH_graphMap(graph, target, strategy_.get(), parts));
  }

 private:
  const ScotchLibrary& scotch_ = ScotchLibrary::get();
#if SCOTCH_VERSION >= 7
  Owned<SCOTCH_Context, &ScotchLibrary::SCOTCH_contextInit, &ScotchLibrary::SCOTCH_contextExit>
      context_;
#else
  /// There are no contexts, so mappers take turns with the one generator.
  std::lock_guard<std::mutex> turn_{scotch_globals};
#endif
  ScotchStrategy strategy_;
};

class Bisector {
 public:
  Bisector(const PartitionProblem& whole, std::uint64_t seed)
      : whole_(whole), mapper_(static_cast<SCOTCH_Num>(seed >> 34)) {}

  /// Divides `graph`, whose vertices are `names` in the whole, among the parts [first, last).
  void divide(const Graph& graph, const std::vector<Vertex>& names, const std::vector<int>& sizes,
              int first, int last, Partition& parts) {
    const int middle = (first + last) / 2;
    const int left_size = std::accumulate(sizes.begin() + first, sizes.begin() + middle, 0);
    const int right_size = std::accumulate(sizes.begin() + middle, sizes.begin() + last, 0);
    std::vector<int> widths;
    for (const Vertex v : names) widths.push_back(whole_.width(v));
    Partition side = bisect(graph, widths, left_size, right_size);
    const int total = std::reduce(widths.begin(), widths.end());
    make_bisection_exact(graph, left_size + (total - left_size - right_size) / 2, side, widths);
    std::vector<Vertex> scratch(names.size(), -1);
    for (const int half : {0, 1}) {
      const int begin = half == 0 ? first : middle;
      const int end = half == 0 ? middle : last;
      std::vector<Vertex> members;
      std::vector<Vertex> member_names;
      for (Vertex v = 0; v < graph.vertex_count(); ++v) {
        if (side[v] != half) continue;
        members.push_back(v);
        member_names.push_back(names[v]);
        parts[names[v]] = begin;
      }
      if (end - begin == 1) continue;
      divide(graph.induced(members, scratch), member_names, sizes, begin, end, parts);
    }
  }

 private:
  Partition bisect(const Graph& graph, const std::vector<int>& widths, int left_size,
                   int right_size) {
    const int count = graph.vertex_count();
    if (graph.edge_count() == 0 || std::min(left_size, right_size) < 2)
      return Partition(count, left_size < right_size);
    std::vector<SCOTCH_Num> loads(widths.begin(), widths.end());
    const double scale =
        std::min(1.0, safe_total_weight / static_cast<double>(graph.total_weight()));
    std::vector<SCOTCH_Num> first_arc{0};
    std::vector<SCOTCH_Num> heads;
    std::vector<SCOTCH_Num> weights;
    heads.reserve(2 * graph.edge_count());
    weights.reserve(2 * graph.edge_count());
    for (Vertex v = 0; v < count; ++v) {
      graph.for_each_arc(v, [&](Vertex to, Weight weight) {
        heads.push_back(to);
        weights.push_back(std::max(1, static_cast<int>(static_cast<double>(weight) * scale)));
      });
      first_arc.push_back(static_cast<SCOTCH_Num>(heads.size()));
    }
    ScotchGraph source;
    ScotchArch halves;
    const std::array<SCOTCH_Num, 2> half_sizes{left_size, right_size};
    std::vector<SCOTCH_Num> side(count);
    check(scotch_.SCOTCH_graphBuild(source.get(), 0, count, first_arc.data(), nullptr, loads.data(),
                                    nullptr, first_arc.back(), heads.data(), weights.data()));
    check(scotch_.SCOTCH_archCmpltw(halves.get(), 2, half_sizes.data()));
    mapper_.map(source.get(), halves.get(), side.data());
    return {side.begin(), side.end()};
  }

  const PartitionProblem& whole_;
  const ScotchLibrary& scotch_ = ScotchLibrary::get();
  SeededMapper mapper_;
};

/// Scotch reads the numbers in a strategy with the C library, which obeys the program's locale.
class PlainLocale {
 public:
  PlainLocale() : plain_(newlocale(LC_ALL_MASK, "C", nullptr)), before_(uselocale(plain_)) {}
  ~PlainLocale() {
    uselocale(before_);
    freelocale(plain_);
  }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;

 private:
  locale_t plain_;
  locale_t before_;
};

}  // namespace

Partition scotch_parts(const PartitionProblem& problem, std::uint64_t seed) {
  const PlainLocale locale;
  std::vector<Vertex> names(problem.graph->vertex_count());
  std::iota(names.begin(), names.end(), 0);
  Partition parts(names.size());
  // The order of the sizes decides which of them end up side by side, so each seed takes another.
  const std::vector<int> order = Random(seed).permutation(problem.part_count());
  std::vector<int> sizes;
  for (const int part : order) sizes.push_back(problem.sizes[part]);
  Bisector(problem, seed).divide(*problem.graph, names, sizes, 0, problem.part_count(), parts);
  for (int& part : parts) part = order[part];
  return parts;
}

}  // namespace toporank
