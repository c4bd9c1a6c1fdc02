#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "loader/environment.h"
#include "loader/launcher_flags.h"
#include "loader/launchers.h"

static int is_ours(const char* entry) {
  return starts_with(entry, "LD_PRELOAD=") || starts_with(entry, "ASAN_OPTIONS=") ||
         starts_with(entry, "TOPORANK_");
}

static int has_ours(int argc, char** argv) {
  for (int i = 1; i + 2 < argc && is(argv[i], "-genv"); i += 3) {
    if (is(argv[i + 1], "LD_PRELOAD") && is(argv[i + 2], variable("LD_PRELOAD"))) return 1;
  }
  return 0;
}

/* Hydra passes on all variables, unless a flag, a file or HYDRA_ENV names some or none. What -genv
 * gives always passes. Ours come first, so that the user's own take their place. */
void tell_hydra(int argc, char** argv, const char* executable) {
  if (argc < 2 || has_ours(argc, argv)) return;
  join_given_values(argc, argv);
  size_t variables = 0;
  while (environ[variables]) ++variables;
  char** longer = calloc(argc + 3 * variables + 1, sizeof *longer);
  if (!longer) return;
  char** next = longer;
  *next++ = argv[0];
  for (char** entry = environ; *entry; ++entry) {
    if (!is_ours(*entry)) continue;
    *next++ = "-genv";
    *next++ = formatted("%.*s", (int)strcspn(*entry, "="), *entry);
    *next++ = strchr(*entry, '=') + 1;
  }
  memcpy(next, argv + 1, (argc - 1) * sizeof *argv);
  execve(executable, longer, environ);
}
