#include "runtime/rank_workers.hpp"

#include <algorithm>

// A message is its size, the receiver's word that it has the memory, and then the bytes. So neither
// side waits for one that has failed. Tasks that a helper fails at are run by the root, with the
// same result.
namespace toporank {
namespace {

constexpr std::int64_t no_message = -1;

struct PackedTask {
  PartitionProblem problem;
  Attempt attempt;

  void serialize(auto& archive) { archive(problem, attempt); }
};

struct Answer {
  std::vector<Partition> results;
  double seconds = 0;

  void serialize(auto& archive) { archive(results, seconds); }
};

void send_number(const Channel& channel, std::int64_t number, int to) {
  channel.transfer(&number, 1, to, nullptr, 0, MPI_PROC_NULL, MPI_INT64_T);
}

std::int64_t receive_number(const Channel& channel, int from) {
  std::int64_t number = 0;
  channel.transfer(nullptr, 0, MPI_PROC_NULL, &number, 1, from, MPI_INT64_T);
  return number;
}

/// Nothing, if `make` throws.
template <class Make>
auto attempt(Make make) -> std::optional<decltype(make())> {
  try {
    return make();
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

Bytes answer_to(const Bytes& request) {
  const double before = thread_cpu_seconds();
  if (before_local_work) before_local_work(Phase::plan);
  Answer answer;
  for (const PackedTask& task : unpack<std::vector<PackedTask>>(request))
    answer.results.push_back(run_attempt(task.problem, task.attempt));
  answer.seconds = thread_cpu_seconds() - before;
  return pack(answer);
}

}  // namespace

RankWorkers::RankWorkers(const Channel& channel)
    : channel_(channel), count_(std::min(channel.size(), presets::sharing::max_ranks)) {}

/// Spread over the communicator, and so over the nodes and their memory.
int RankWorkers::rank_of(size_t worker) const {
  return static_cast<int>(worker) * (channel_.size() / count_);
}

bool RankWorkers::is_helper() const {
  const int stride = channel_.size() / count_;
  return !channel_.is_root() && channel_.rank() % stride == 0 && channel_.rank() / stride < count_;
}

void RankWorkers::run_on_root(const Channel& channel, LocalWork& work,
                              const std::function<void(Workers&)>& job) {
  RankWorkers workers(channel);
  if (workers.is_helper()) workers.serve();
  work.run(Phase::plan, [&] {
    if (channel.is_root()) job(workers);
  });
  if (channel.is_root()) workers.dismiss_helpers();
}

bool RankWorkers::send(const Bytes& message, int to) const {
  send_number(channel_, std::ssize(message), to);
  if (receive_number(channel_, to) == 0) return false;
  channel_.transfer(message.data(), std::ssize(message), to, nullptr, 0, MPI_PROC_NULL, MPI_BYTE);
  return true;
}

std::optional<Bytes> RankWorkers::receive(std::int64_t size, int from) const {
  auto message = attempt([&] { return Bytes(size, '\0'); });
  send_number(channel_, message.has_value(), from);
  if (message) channel_.transfer(nullptr, 0, MPI_PROC_NULL, message->data(), size, from, MPI_BYTE);
  return message;
}

void RankWorkers::serve() const {
  for (std::int64_t size = 0; (size = receive_number(channel_, 0)) != no_message;) {
    const auto request = receive(size, 0);
    if (!request) continue;
    if (const auto answer = attempt([&] { return answer_to(*request); })) {
      send(*answer, 0);
    } else {
      send_number(channel_, no_message, 0);
    }
  }
}

void RankWorkers::dismiss_helpers() const {
  for (int worker = 1; worker < count_; ++worker)
    send_number(channel_, no_message, rank_of(worker));
}

std::vector<double> RankWorkers::run_batches(const std::vector<Task>& tasks,
                                             const std::vector<Batch>& batches,
                                             std::vector<Partition>& results) {
  std::vector<double> seconds(batches.size());
  std::vector<char> asked(batches.size());
  std::vector<char> done(batches.size());
  // From here until all answers are in, nothing may throw.
  for (size_t worker = 1; worker < batches.size(); ++worker) {
    const double before = thread_cpu_seconds();
    const auto request = attempt([&] {
      std::vector<PackedTask> packed;
      for (const int task : batches[worker])
        packed.push_back({*tasks[task].problem, tasks[task].attempt});
      return pack(packed);
    });
    seconds[0] += thread_cpu_seconds() - before;
    asked[worker] = request && send(*request, rank_of(worker)) ? 1 : 0;
  }
  done[0] = attempt([&] { return seconds[0] += run_here(tasks, batches[0], results); }) ? 1 : 0;
  for (size_t worker = 1; worker < batches.size(); ++worker) {
    const std::int64_t size =
        asked[worker] ? receive_number(channel_, rank_of(worker)) : no_message;
    const auto bytes = size == no_message ? std::nullopt : receive(size, rank_of(worker));
    auto answer = bytes ? attempt([&] { return unpack<Answer>(*bytes); }) : std::nullopt;
    if (!answer) continue;
    for (size_t i = 0; i < batches[worker].size(); ++i)
      results[batches[worker][i]] = std::move(answer->results[i]);
    seconds[worker] = answer->seconds;
    done[worker] = 1;
  }
  for (size_t worker = 0; worker < batches.size(); ++worker) {
    if (!done[worker]) seconds[0] += run_here(tasks, batches[worker], results);
  }
  return seconds;
}

}  // namespace toporank
