/* Preloaded by `toporank verify`. Before a launch first changes a file, this keeps the file as it
 * was, so that verify can find what a run wrote and undo it. job_protocol.h has the format. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "io/job_protocol.h"

enum Change { replaces_name, writes, appends, has_created };

static int open_unwatched(const char* path, int flags) {
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

/* Gives a file one name, however the program reaches it. */
static int resolve(int folder, const char* path, enum Change change, char* resolved) {
  char full[PATH_MAX];
  if (folder == AT_FDCWD || path[0] == '/') {
    snprintf(full, sizeof full, "%s%s", path[0] == '/' ? "" : "./", path);
  } else {
    snprintf(full, sizeof full, "/proc/self/fd/%d/%s", folder, path);
  }
  if (strncmp(full, "/dev/", 5) == 0 || strncmp(path, "/proc/", 6) == 0) return 0;
  if (change != replaces_name && realpath(full, resolved)) return 1;
  char* name = strrchr(full, '/');
  *name++ = '\0';
  if (!realpath(full[0] ? full : "/", resolved)) return 0;
  const size_t length = strlen(resolved);
  return snprintf(resolved + length, PATH_MAX - length, "/%s", name) < (int)(PATH_MAX - length);
}

static int write_entry(int entry, const char* path, const struct stat* file, enum Change change) {
  const struct JournalEntry header = {file->st_mode, change == appends, file->st_size};
  const ssize_t length = (ssize_t)strlen(path) + 1;
  if (write(entry, &header, sizeof header) != sizeof header || write(entry, path, length) != length)
    return 0;
  if (file->st_size == 0) return 1;
  const int source = open_unwatched(path, O_RDONLY);
  ssize_t copied = 1;
  while (copied > 0) copied = sendfile(entry, source, NULL, 1 << 30);
  close(source);
  return copied == 0;
}

/* Ranks may race for one file. Each changes it only once an entry is in place, so the entry that
 * gets there first was copied before any change. */
static void keep_in(const char* journal, const char* path, enum Change change) {
  struct stat file = {0};
  const int is_absent = change == has_created || lstat(path, &file) != 0;
  if (!is_absent && !S_ISREG(file.st_mode)) return;
  uint64_t hash = 14695981039346656037U;
  for (const char* c = path; *c; ++c) hash = (hash ^ (unsigned char)*c) * 1099511628211U;
  char name[PATH_MAX];
  snprintf(name, sizeof name, "%s/%016jx", journal, (uintmax_t)hash);
  if (access(name, F_OK) == 0) return;

  char host[HOST_NAME_MAX + 1] = "";
  char draft[PATH_MAX];
  gethostname(host, sizeof host - 1);
  snprintf(draft, sizeof draft, "%s/.%s.%ld", journal, host, syscall(SYS_gettid));
  const int entry = open_unwatched(draft, O_WRONLY | O_CREAT | O_TRUNC);
  const int is_written = entry >= 0 && write_entry(entry, path, &file, change) && close(entry) == 0;
  if (!(is_written && link(draft, name) == 0) && access(name, F_OK) != 0 && !is_absent) {
    dprintf(STDERR_FILENO, "toporank: verify cannot keep a copy of %s in %s\n", path, journal);
    _exit(EXIT_FAILURE);
  }
  syscall(SYS_unlinkat, AT_FDCWD, draft, 0);
}

static void keep(int folder, const char* path, enum Change change) {
  const int saved = errno;
  const char* journal = getenv(TOPORANK_JOURNAL_VARIABLE);
  char resolved[PATH_MAX];
  if (journal && path && resolve(folder, path, change, resolved) &&
      strncmp(resolved, "/dev/", 5) != 0 && strncmp(resolved, "/sys/", 5) != 0)
    keep_in(journal, resolved, change);
  errno = saved;
}

static void keep_opened(int folder, const char* path, int flags) {
  if ((flags & O_ACCMODE) != O_RDONLY || (flags & (O_CREAT | O_TRUNC)))
    keep(folder, path, (flags & (O_APPEND | O_TRUNC)) == O_APPEND ? appends : writes);
}

static void keep_stream(const char* path, const char* mode) {
  if (strpbrk(mode, "wa+")) keep(AT_FDCWD, path, mode[0] == 'a' ? appends : writes);
}

static void keep_renamed(int from_folder, const char* from, int to_folder, const char* to) {
  keep(from_folder, from, replaces_name);
  keep(to_folder, to, replaces_name);
}

static int made(int descriptor, const char* path) {
  if (descriptor >= 0) keep(AT_FDCWD, path, has_created);
  return descriptor;
}

/* The wrappers have names of their own in C, since the headers declare libc's with attributes. */
#define WRAPPER(type, name, ...)                                                       \
  __attribute__((visibility("default"))) type wrap_##name(__VA_ARGS__) __asm__(#name); \
  type wrap_##name(__VA_ARGS__)
#define NEXT(name) ((__typeof__(wrap_##name)*)dlsym(RTLD_NEXT, #name))

#define READ_MODE                                                             \
  va_list rest;                                                               \
  va_start(rest, flags);                                                      \
  const int has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE; \
  const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;                    \
  va_end(rest);

#define WRAP_OPENING(bits)                                                       \
  WRAPPER(int, open##bits, const char* path, int flags, ...) {                   \
    READ_MODE                                                                    \
    keep_opened(AT_FDCWD, path, flags);                                          \
    return NEXT(open##bits)(path, flags, mode);                                  \
  }                                                                              \
  WRAPPER(int, __open##bits##_2, const char* path, int flags) {                  \
    return wrap_open##bits(path, flags, 0);                                      \
  }                                                                              \
  WRAPPER(int, creat##bits, const char* path, mode_t mode) {                     \
    return wrap_open##bits(path, O_WRONLY | O_CREAT | O_TRUNC, mode);            \
  }                                                                              \
  WRAPPER(int, openat##bits, int folder, const char* path, int flags, ...) {     \
    READ_MODE                                                                    \
    keep_opened(folder, path, flags);                                            \
    return NEXT(openat##bits)(folder, path, flags, mode);                        \
  }                                                                              \
  WRAPPER(FILE*, fopen##bits, const char* path, const char* mode) {              \
    keep_stream(path, mode);                                                     \
    return NEXT(fopen##bits)(path, mode);                                        \
  }                                                                              \
  WRAPPER(FILE*, freopen##bits, const char* path, const char* mode, FILE* old) { \
    keep_stream(path, mode);                                                     \
    return NEXT(freopen##bits)(path, mode, old);                                 \
  }                                                                              \
  WRAPPER(int, truncate##bits, const char* path, off_t size) {                   \
    keep(AT_FDCWD, path, writes);                                                \
    return NEXT(truncate##bits)(path, size);                                     \
  }                                                                              \
  WRAPPER(int, mkostemps##bits, char* path, int suffix, int flags) {             \
    return made(NEXT(mkostemps##bits)(path, suffix, flags), path);               \
  }                                                                              \
  WRAPPER(int, mkostemp##bits, char* path, int flags) {                          \
    return wrap_mkostemps##bits(path, 0, flags);                                 \
  }                                                                              \
  WRAPPER(int, mkstemps##bits, char* path, int suffix) {                         \
    return wrap_mkostemps##bits(path, suffix, 0);                                \
  }                                                                              \
  WRAPPER(int, mkstemp##bits, char* path) { return wrap_mkostemps##bits(path, 0, 0); }

WRAP_OPENING()
WRAP_OPENING(64)

WRAPPER(int, renameat2, int from_folder, const char* from, int to_folder, const char* to,
        unsigned flags) {
  keep_renamed(from_folder, from, to_folder, to);
  return NEXT(renameat2)(from_folder, from, to_folder, to, flags);
}

WRAPPER(int, renameat, int from_folder, const char* from, int to_folder, const char* to) {
  keep_renamed(from_folder, from, to_folder, to);
  return NEXT(renameat)(from_folder, from, to_folder, to);
}

WRAPPER(int, rename, const char* from, const char* to) {
  return wrap_renameat(AT_FDCWD, from, AT_FDCWD, to);
}

WRAPPER(int, unlinkat, int folder, const char* path, int flags) {
  keep(folder, path, replaces_name);
  return NEXT(unlinkat)(folder, path, flags);
}

WRAPPER(int, unlink, const char* path) { return wrap_unlinkat(AT_FDCWD, path, 0); }

WRAPPER(int, remove, const char* path) {
  keep(AT_FDCWD, path, replaces_name);
  return NEXT(remove)(path);
}
