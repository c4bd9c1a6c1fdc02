/* The journal of `toporank verify`, which is a folder. It is C, for the preload that fills it. Each
 * entry is a header, a path with its NUL, and the file's contents or the link's target. */
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TOPORANK_JOURNAL_PREFIX ".toporank-verify-"
/* With the name of the host on which verify runs, it names a file in the journal. */
#define TOPORANK_JOURNAL_HOST_PREFIX ".on-"

struct JournalHeader {
  mode_t mode; /* Zero if there is nothing at the path. */
  off_t size;
  struct timespec modified;
};

/* Sockets, pipes and devices count as nothing, so they are never removed or made. */
static inline struct JournalHeader journal_header_of(const char* path) {
  struct stat file;
  if (lstat(path, &file) != 0 ||
      !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode) || S_ISLNK(file.st_mode)))
    memset(&file, 0, sizeof file);
  const struct JournalHeader header = {file.st_mode, file.st_size, file.st_mtim};
  return header;
}

/* The preload wraps libc's calls, so those that it wraps are made directly here. */
static inline int write_journal_entry(int entry, const char* path,
                                      const struct JournalHeader* header) {
  const ssize_t length = (ssize_t)strlen(path) + 1;
  if (write(entry, header, sizeof *header) != sizeof *header ||
      write(entry, path, length) != length)
    return 0;
  if (S_ISLNK(header->mode)) {
    char target[PATH_MAX];
    const ssize_t size = readlink(path, target, sizeof target);
    return size > 0 && write(entry, target, size) == size;
  }
  if (!S_ISREG(header->mode) || header->size == 0) return 1;
  const int source = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  off_t offset = 0;
  ssize_t copied = 1;
  while (copied > 0) copied = sendfile(entry, source, &offset, 1 << 30);
  close(source);
  return copied == 0;
}

/* Returns whether the journal has an entry for the path now. Ranks may race for one. Each changes
 * the path only once an entry is in place, so the first to get there was made before any change. */
static inline int add_journal_entry(const char* journal, const char* path,
                                    const struct JournalHeader* header) {
  uint64_t hash = 14695981039346656037U;
  for (const char* c = path; *c; ++c) hash = (hash ^ (unsigned char)*c) * 1099511628211U;
  char name[PATH_MAX];
  snprintf(name, sizeof name, "%s/%016jx", journal, (uintmax_t)hash);
  if (access(name, F_OK) == 0) return 1;

  char host[HOST_NAME_MAX + 1] = "";
  char draft[PATH_MAX];
  gethostname(host, sizeof host - 1);
  snprintf(draft, sizeof draft, "%s/.%s.%ld", journal, host, syscall(SYS_gettid));
  const int entry =
      (int)syscall(SYS_openat, AT_FDCWD, draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const int is_written = entry >= 0 && write_journal_entry(entry, path, header);
  const int is_added = close(entry) == 0 && is_written &&
                       syscall(SYS_linkat, AT_FDCWD, draft, AT_FDCWD, name, 0) == 0;
  syscall(SYS_unlinkat, AT_FDCWD, draft, 0);
  return is_added || access(name, F_OK) == 0;
}
