#include "loader/launcher_flags.h"

#include <stdio.h>
#include <string.h>

#include "io/job_protocol.h"
#include "loader/environment.h"
#include "loader/objects.h"

int is_among(const char* flag, const char* names) {
  char word[32];
  snprintf(word, sizeof word, " %s ", flag + strspn(flag, "-"));
  return strstr(names, word) != NULL;
}

static int value_count(const char* flag, const char* next) {
  static const char* const with_one =
      " H am bind-to bootstrap bootstrap-exec configfile cpu-list cpu-set demux display envlist"
      " errfile-pattern f genvlist host hostfile hosts iface launch-agent launcher launcher-exec"
      " localhost machine machinefile map-by membind outfile-pattern output output-filename path"
      " prefix rank-by rankfile rf rmk tune wd wdir x ";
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

const char* value_in(const char* list, const char* name) {
  for (const char* item = list; item; item = strchr(item, ';')) {
    item += *item == ';';
    if (starts_with(item, name) && item[strlen(name)] == '=') return item + strlen(name) + 1;
  }
  return NULL;
}

/* `text` with ours put before the value that begins at `value`; null if there is no need. */
static char* joined(const char* text, const char* value, const char* ours) {
  if (!value || strstr(value, basename(ours))) return NULL;
  return formatted("%.*s%s:%s", (int)(value - text), text, ours, value);
}

int is_env_list(int argc, char** argv, int at) {
  return at + 2 < argc && is_among(argv[at], " gmca mca omca ") &&
         is(argv[at + 1], "mca_base_env_list");
}

static void join_values_of(int argc, char** argv, const char* name, const char* ours) {
  for (int i = 0; (i = next_flag(argc, argv, i)) + 2 < argc;) {
    char** given = &argv[i + 1];
    if (is_env_list(argc, argv, i)) {
      replace(&given[1], joined(given[1], value_in(given[1], name), ours));
    } else if (is_among(argv[i], " env genv ") && is(*given, name)) {
      replace(&given[1], joined(given[1], given[1], ours));
    } else if (is_among(argv[i], " env genv x ")) {
      replace(given, joined(*given, value_in(*given, name), ours));
    }
  }
  const char* list = variable(ENV_LIST);
  if (list) put_variable(joined(list - strlen(ENV_LIST "="), value_in(list, name), ours));
}

void join_given_values(int argc, char** argv) {
  join_values_of(argc, argv, "LD_PRELOAD", own_object()->l_name);
  join_values_of(argc, argv, "ASAN_OPTIONS", TOPORANK_ASAN_OPTION);
}
