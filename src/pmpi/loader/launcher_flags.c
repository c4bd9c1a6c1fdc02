#include "pmpi/loader/launcher_flags.h"

#include <stdio.h>
#include <string.h>

int is_among(const char* flag, const char* names) {
  char word[32];
  snprintf(word, sizeof word, " %s ", flag + strspn(flag, "-"));
  return strstr(names, word) != NULL;
}

static int value_count(const char* flag, const char* next) {
  static const char* const with_one =
      " H bind-to bootstrap bootstrap-exec cpu-list cpu-set demux display envlist errfile-pattern f"
      " genvlist host hostfile hosts iface launch-agent launcher launcher-exec localhost machine"
      " machinefile map-by membind outfile-pattern output output-filename path prefix rank-by"
      " rankfile rf rmk tune wd wdir x ";
  if (is_among(flag, " env genv ")) return strchr(next, '=') ? 1 : 2;
  if (is_among(flag, " gmca mca omca pmixmca prtemca ")) return 2;
  return is_among(flag, with_one) || next[strspn(next, "0123456789")] == '\0';
}

int next_flag(int argc, char** argv, int at) {
  at += 1 + (at > 0 && at + 1 < argc ? value_count(argv[at], argv[at + 1]) : 0);
  while (at < argc && (argv[at][0] != '-' || strcmp(argv[at], "--") == 0)) {
    while (at < argc && strcmp(argv[at], ":") != 0) ++at;
    ++at;
  }
  return at < argc ? at : argc;
}
