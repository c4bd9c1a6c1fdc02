/* Preloaded by `toporank verify`. Before a launch first changes a file, a folder or a link, this
 * keeps it as it was, so that verify can find what a run wrote and undo it. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <sys/vfs.h>

#include "io/job_protocol.h"
#include "io/journal_entry.h"

enum Change { replaces_name, writes, has_created };

static int join(char* joined, const char* folder, const char* name) {
  return snprintf(joined, PATH_MAX, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name) <
         PATH_MAX;
}

/* Gives a file one name, however the program reaches it. */
static int resolve(int folder, const char* path, enum Change change, char* resolved) {
  if (!path || strncmp(path, "/dev/", 5) == 0 || strncmp(path, "/proc/", 6) == 0) return 0;
  char base[PATH_MAX] = ".";
  char full[PATH_MAX];
  if (folder != AT_FDCWD) snprintf(base, sizeof base, "/proc/self/fd/%d", folder);
  if (!join(full, path[0] == '/' ? "" : base, path)) return 0;
  if (change == writes && realpath(full, resolved)) return 1;
  char* name = strrchr(full, '/');
  while (name > full + 1 && name[1] == '\0') {
    *name = '\0';
    name = strrchr(full, '/');
  }
  *name++ = '\0';
  return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
         realpath(full[0] ? full : "/", base) && join(resolved, base, name);
}

/* On another host's own disk, a path is not the file that verify would find under it. */
static int is_out_of_reach(const char* journal, const char* path) {
  char host[HOST_NAME_MAX + 1] = "";
  char name[PATH_MAX];
  gethostname(host, sizeof host - 1);
  snprintf(name, sizeof name, "%s/" TOPORANK_JOURNAL_HOST_PREFIX "%s", journal, host);
  if (access(name, F_OK) == 0) return 0;
  snprintf(name, sizeof name, "%s", path);
  struct stat shared;
  struct stat own;
  struct statfs system;
  char* folder = dirname(name);
  while (stat(folder, &own) != 0 && strlen(folder) > 1) folder = dirname(folder);
  if (stat(journal, &shared) != 0 || shared.st_dev == own.st_dev || statfs(folder, &system) != 0)
    return 0;
  const unsigned type = system.f_type;
  return type == TMPFS_MAGIC || type == RAMFS_MAGIC || type == EXT4_SUPER_MAGIC ||
         type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC || type == OVERLAYFS_SUPER_MAGIC;
}

static void keep_resolved(const char* path, enum Change change) {
  const char* journal = getenv(TOPORANK_JOURNAL_VARIABLE);
  if (!journal || strncmp(path, "/dev/", 5) == 0 || strncmp(path, "/sys/", 5) == 0 ||
      strncmp(path, "/proc/", 6) == 0 || strstr(path, "/" TOPORANK_JOURNAL_PREFIX) ||
      is_out_of_reach(journal, path))
    return;
  const struct JournalHeader header = journal_header_of(change == has_created ? "" : path);
  if (add_journal_entry(journal, path, &header) || !S_ISREG(header.mode)) return;
  dprintf(STDERR_FILENO, "toporank: verify cannot keep a copy of %s in %s\n", path, journal);
  _exit(EXIT_FAILURE);
}

static void keep(int folder, const char* path, enum Change change) {
  const int saved = errno;
  char resolved[PATH_MAX];
  if (resolve(folder, path, change, resolved)) keep_resolved(resolved, change);
  errno = saved;
}

static void keep_opened(int folder, const char* path, int flags) {
  if ((flags & O_ACCMODE) != O_RDONLY || (flags & (O_CREAT | O_TRUNC))) keep(folder, path, writes);
}

static void keep_stream(const char* path, const char* mode) {
  if (strpbrk(mode, "wa+")) keep(AT_FDCWD, path, writes);
}

/* A folder takes all that is in it to the new name. */
static void keep_moved(const char* from, const char* to) {
  keep_resolved(from, replaces_name);
  keep_resolved(to, replaces_name);
  DIR* folder = S_ISDIR(journal_header_of(from).mode) ? opendir(from) : NULL;
  if (!folder) return;
  for (const struct dirent* item = NULL; (item = readdir(folder));) {
    char source[PATH_MAX];
    char target[PATH_MAX];
    if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0 &&
        join(source, from, item->d_name) && join(target, to, item->d_name))
      keep_moved(source, target);
  }
  closedir(folder);
}

static void keep_renamed(int from_folder, const char* from, int to_folder, const char* to) {
  char source[PATH_MAX];
  char target[PATH_MAX];
  if (resolve(from_folder, from, replaces_name, source) &&
      resolve(to_folder, to, replaces_name, target))
    keep_moved(source, target);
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

WRAPPER(int, rmdir, const char* path) { return wrap_unlinkat(AT_FDCWD, path, AT_REMOVEDIR); }

WRAPPER(int, mkdirat, int folder, const char* path, mode_t mode) {
  keep(folder, path, replaces_name);
  return NEXT(mkdirat)(folder, path, mode);
}

WRAPPER(int, mkdir, const char* path, mode_t mode) { return wrap_mkdirat(AT_FDCWD, path, mode); }

WRAPPER(char*, mkdtemp, char* path) {
  char* folder = NEXT(mkdtemp)(path);
  keep(AT_FDCWD, folder, has_created);
  return folder;
}

WRAPPER(int, symlinkat, const char* target, int folder, const char* path) {
  keep(folder, path, replaces_name);
  return NEXT(symlinkat)(target, folder, path);
}

WRAPPER(int, symlink, const char* target, const char* path) {
  return wrap_symlinkat(target, AT_FDCWD, path);
}

WRAPPER(int, linkat, int from_folder, const char* from, int folder, const char* path, int flags) {
  keep(folder, path, replaces_name);
  return NEXT(linkat)(from_folder, from, folder, path, flags);
}

WRAPPER(int, link, const char* from, const char* path) {
  return wrap_linkat(AT_FDCWD, from, AT_FDCWD, path, 0);
}
