#include "pmpi/loader/tripwires.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/job_protocol.h"
#include "pmpi/loader/environment.h"

static const char* const watched[] = {TOPORANK_RANK_VARIABLES, TOPORANK_LOCAL_RANK_VARIABLES};

static int is_watched(const char* entry) {
  for (size_t i = 0; i < sizeof watched / sizeof *watched; ++i) {
    if (starts_with(entry, watched[i]) && entry[strlen(watched[i])] == '=') return 1;
  }
  return 0;
}

/* A copy of NAME=VALUE in which the name ends one page and the value begins the next, so that a
 * search for other names reads no value. On failure it is the entry, which counts as read. */
static char* wired(char* entry) {
  const size_t page = getpagesize();
  const size_t name_length = strcspn(entry, "=") + 1;
  const int access = PROT_READ | PROT_WRITE;
  char* first = mmap(NULL, 2 * page, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (first == MAP_FAILED || strlen(entry) >= page) return entry;
  /* A shared page keeps its contents when it is unmapped. */
  char* second = mmap(first + page, page, access, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  if (second == MAP_FAILED) return entry;
  char* copy = memcpy(second - name_length, entry, strlen(entry) + 1);
  madvise(second, page, MADV_DONTNEED);
  /* Under pressure the kernel would unmap the page again, and so forget the read. */
  mlock2(second, page, MLOCK_ONFAULT);
  return copy;
}

/* What a forked child reads does not show in its parent. */
static void trip_all(void) {
  for (char** entry = environ; entry && *entry; ++entry) {
    if (is_watched(*entry)) (void)((volatile char*)strchr(*entry, '='))[1];
  }
}

int set_tripwires(void) {
  int count = 0;
  for (char** entry = environ; entry && *entry; ++entry) {
    if (!is_watched(*entry)) continue;
    *entry = wired(*entry);
    ++count;
  }
  return count;
}

__attribute__((constructor)) static void watch_rank_variables(void) {
  if (set_tripwires() == 0) return;
  pthread_atfork(trip_all, NULL, NULL);
  watch_pythons_copy();
}
