// MPI_Wait and its kin, for requests that began while a vote of the guard was open; and MPI_Start,
// for the recorder.
#include <algorithm>
#include <thread>
#include <vector>

#include "pmpi/guard.hpp"
#include "pmpi/interpose.hpp"
#include "pmpi/recorder.hpp"

namespace toporank {
namespace {

/// One look at a list of requests. While it lives, those that must wait for a vote are taken out of
/// the list, so that MPI can complete the others.
class Screen {
 public:
  Screen(int count, MPI_Request* requests) : requests_(requests) {
    for (int i = 0; requests && i < count && error_ == MPI_SUCCESS; ++i) {
      const auto ticket = guard::held(requests[i]);
      bool open = false;
      if (ticket) error_ = guard::poll(*ticket, open);
      if (!open) continue;
      watched_.push_back({i, requests[i], ticket->needs_vote});
      if (ticket->needs_vote) requests[i] = MPI_REQUEST_NULL;
    }
  }
  ~Screen() {
    for (const Watched& entry : watched_) {
      if (entry.hidden) requests_[entry.index] = entry.request;
      if (requests_[entry.index] == MPI_REQUEST_NULL) guard::release(entry.request);
    }
  }
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  int error() const { return error_; }
  bool is_clear() const { return watched_.empty(); }
  bool hides_any() const {
    return std::any_of(watched_.begin(), watched_.end(),
                       [](const Watched& entry) { return entry.hidden; });
  }

 private:
  struct Watched {
    int index;
    MPI_Request request;
    bool hidden;
  };
  MPI_Request* requests_;
  std::vector<Watched> watched_;
  int error_ = MPI_SUCCESS;
};

/// Polls with `test` as long as a vote is open, and then leaves the waiting to MPI.
template <class AnyCall, class Test>
int wait_for(AnyCall& call, int count, MPI_Request* requests, Test test) {
  for (;; std::this_thread::yield()) {
    const Inside inside;
    const Screen screen(count, requests);
    if (screen.error() != MPI_SUCCESS) return screen.error();
    if (screen.is_clear()) break;
    int done = 0;
    const int status = test(screen, done);
    if (status != MPI_SUCCESS || done) return status;
  }
  return call.forward();
}

template <class Test>
int test_once(int count, MPI_Request* requests, Test test) {
  const Inside inside;
  const Screen screen(count, requests);
  return screen.error() != MPI_SUCCESS ? screen.error() : test(screen);
}

/// For the calls that succeed only if all their requests are complete.
template <class Test>
int test_all(const Screen& screen, int& flag, Test test) {
  flag = 0;
  return screen.hides_any() ? MPI_SUCCESS : test();
}

int test_any(const Screen& screen, int count, MPI_Request* requests, int* index, int& flag,
             MPI_Status* status) {
  const int result = PMPI_Testany(count, requests, index, &flag, status);
  if (*index == MPI_UNDEFINED && screen.hides_any()) flag = 0;
  return result;
}

int test_some(const Screen& screen, int count, MPI_Request* requests, int* completed, int* indices,
              MPI_Status* statuses) {
  const int result = PMPI_Testsome(count, requests, completed, indices, statuses);
  if (*completed == MPI_UNDEFINED && screen.hides_any()) *completed = 0;
  return result;
}

int wait(Call<decltype(PMPI_Wait)>& call) {
  return wait_for(call, 1, call.at<0>(), [&](const Screen& screen, int& done) {
    return test_all(screen, done, [&] { return PMPI_Test(call.at<0>(), &done, call.at<1>()); });
  });
}

int wait_all(Call<decltype(PMPI_Waitall)>& call) {
  return wait_for(call, call.at<0>(), call.at<1>(), [&](const Screen& screen, int& done) {
    return test_all(screen, done,
                    [&] { return PMPI_Testall(call.at<0>(), call.at<1>(), &done, call.at<2>()); });
  });
}

int wait_any(Call<decltype(PMPI_Waitany)>& call) {
  return wait_for(call, call.at<0>(), call.at<1>(), [&](const Screen& screen, int& done) {
    return test_any(screen, call.at<0>(), call.at<1>(), call.at<2>(), done, call.at<3>());
  });
}

int wait_some(Call<decltype(PMPI_Waitsome)>& call) {
  return wait_for(call, call.at<0>(), call.at<1>(), [&](const Screen& screen, int& done) {
    const int result =
        test_some(screen, call.at<0>(), call.at<1>(), call.at<2>(), call.at<3>(), call.at<4>());
    done = *call.at<2>() != 0;
    return result;
  });
}

template <class AnyCall>
int test_whole(AnyCall& call, int count, MPI_Request* requests, int& flag) {
  return test_once(count, requests, [&](const Screen& screen) {
    return test_all(screen, flag, [&] { return call.forward(); });
  });
}

int test_one(Call<decltype(PMPI_Test)>& call) {
  return test_whole(call, 1, call.at<0>(), *call.at<1>());
}
int test_each(Call<decltype(PMPI_Testall)>& call) {
  return test_whole(call, call.at<0>(), call.at<1>(), *call.at<2>());
}
int peek(Call<decltype(PMPI_Request_get_status)>& call) {
  return test_whole(call, 1, &call.at<0>(), *call.at<1>());
}

int test_for_any(Call<decltype(PMPI_Testany)>& call) {
  return test_once(call.at<0>(), call.at<1>(), [&](const Screen& screen) {
    return test_any(screen, call.at<0>(), call.at<1>(), call.at<2>(), *call.at<3>(), call.at<4>());
  });
}

int test_for_some(Call<decltype(PMPI_Testsome)>& call) {
  return test_once(call.at<0>(), call.at<1>(), [&](const Screen& screen) {
    return test_some(screen, call.at<0>(), call.at<1>(), call.at<2>(), call.at<3>(), call.at<4>());
  });
}

int free_request(Call<decltype(PMPI_Request_free)>& call) {
  if (MPI_Request* request = call.at<0>()) {
    guard::release(*request);
    recorder::forget(*request);
  }
  return call.forward();
}

template <class AnyCall>
int start(AnyCall& call, int count, MPI_Request* requests) {
  if (!recorder::is_on() || !requests || count < 0) return call.forward();
  const Inside inside;
  const std::vector<MPI_Request> before(requests, requests + count);
  const int status = call.forward();
  for (int i = 0; status == MPI_SUCCESS && i < count; ++i)
    recorder::started(before[i], requests[i]);
  return status;
}

int start_one(Call<decltype(PMPI_Start)>& call) { return start(call, 1, call.at<0>()); }
int start_all(Call<decltype(PMPI_Startall)>& call) {
  return start(call, call.at<0>(), call.at<1>());
}

}  // namespace
}  // namespace toporank

#define TOPORANK_COMPLETES(NAME, n, handler)                                            \
  TOPORANK_INTERPOSE(NAME, n,                                                           \
                     toporank::guard::holds_requests.load(std::memory_order_relaxed) && \
                         !toporank::this_thread.inside,                                 \
                     toporank::handler)

TOPORANK_COMPLETES(MPI_Wait, 2, wait)
TOPORANK_COMPLETES(MPI_Waitall, 3, wait_all)
TOPORANK_COMPLETES(MPI_Waitany, 4, wait_any)
TOPORANK_COMPLETES(MPI_Waitsome, 5, wait_some)
TOPORANK_COMPLETES(MPI_Test, 3, test_one)
TOPORANK_COMPLETES(MPI_Testall, 4, test_each)
TOPORANK_COMPLETES(MPI_Testany, 5, test_for_any)
TOPORANK_COMPLETES(MPI_Testsome, 5, test_for_some)
TOPORANK_COMPLETES(MPI_Request_get_status, 3, peek)
TOPORANK_REPLACE(MPI_Request_free, 1, toporank::free_request)
TOPORANK_WATCH(MPI_Start, 1, toporank::start_one)
TOPORANK_WATCH(MPI_Startall, 2, toporank::start_all)
