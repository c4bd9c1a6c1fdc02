/* Gets the preload and its options to every rank. The launcher has the preload too, so this works
 * however it is started: by `toporank run`, from a job script, or under a bare LD_PRELOAD. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/job_protocol.h"
#include "pmpi/loader/environment.h"
#include "pmpi/loader/launcher_flags.h"
#include "pmpi/loader/objects.h"

/* Open MPI passes on all that starts with OMPI_, whatever else it is told. */
#define CARRIED "OMPI_TOPORANK_"
#define ENV_LIST "OMPI_MCA_mca_base_env_list"
enum { carrier_length = sizeof "OMPI_" - 1 };

static void pack_options(void) {
  for (size_t i = 0; environ[i]; ++i) {
    if (starts_with(environ[i], "TOPORANK_")) put_variable(formatted("OMPI_%s", environ[i]));
  }
}

/* Each is replaced where it stands, unless the launcher has brought the option by itself. */
static void unpack_options(void) {
  for (size_t i = 0; environ[i]; ++i) {
    if (!starts_with(environ[i], CARRIED)) continue;
    char name[64] = "";
    char* option = environ[i] + carrier_length;
    strncat(name, option, strcspn(option, "=") % sizeof name);
    if (!variable(name)) environ[i] = option;
  }
}

/* Appends to a list, or begins one. */
static void extend_variable(const char* name, char separator, const char* item) {
  const char* list = variable(name);
  if (!item || (list && strstr(list, item))) return;
  put_variable(list && *list ? formatted("%s=%s%c%s", name, list, separator, item)
                             : formatted("%s=%s", name, item));
}

static void replace(char** argument, char* text) {
  if (text) *argument = text;
}

static int is(const char* text, const char* other) { return strcmp(text, other) == 0; }

/* Other hosts and other directories may not find this preload by the name that it was given. */
static void make_preload_absolute(void) {
  const char* list = variable("LD_PRELOAD");
  const char* name = basename(own_object()->l_name);
  const char* start = strstr(list, name);
  if (!start) return;
  const char* rest = start + strcspn(start, ": ");
  while (start > list && !strchr(": ", start[-1])) --start;
  char path[PATH_MAX];
  if (*start != '/' && realpath(own_object()->l_name, path))
    put_variable(formatted("LD_PRELOAD=%.*s%s%s", (int)(start - list), list, path, rest));
}

/* The value of `name` in a list such as A=1;B=2, or null. */
static const char* value_in(const char* list, const char* name) {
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

static int is_env_list(int argc, char** argv, int at) {
  return at + 2 < argc && is_among(argv[at], " gmca mca omca ") &&
         is(argv[at + 1], "mca_base_env_list");
}

/* A value that the launcher is given would take the place of ours. Both are lists. */
static void join_given_values(int argc, char** argv, const char* name, const char* ours) {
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

/* A remote shell reads this, so only plain paths are passed. */
static char* preload_for_shell(void) {
  char* list = formatted("%s", variable("LD_PRELOAD"));
  for (char* c = list; c && *c; ++c) {
    if (*c == ' ') *c = ':';
  }
  return list && !strpbrk(list, "\"'`$&|;<>()*?[]{}!#\\\t\n") ? list : NULL;
}

/* Open MPI 4 refuses -x beside mca_base_env_list, and either may be in a file. Its ranks inherit
 * their daemon's environment, so the preload goes into the command that starts the daemons. */
static void tell_open_mpi_4(int argc, char** argv) {
  const char* preload = preload_for_shell();
  const char* agent = variable("OMPI_MCA_orte_launch_agent");
  if (!preload || (agent && strstr(agent, preload))) return;
  put_variable(formatted("OMPI_MCA_orte_launch_agent=env LD_PRELOAD=%s %s", preload,
                         agent ? agent : "orted"));
  for (int i = 0; (i = next_flag(argc, argv, i)) + 2 < argc;) {
    const int is_parameter = is(argv[i + 1], "orte_launch_agent");
    char** given = &argv[i + 1 + is_parameter];
    if (is_parameter || is_among(argv[i], " launch-agent "))
      replace(given, formatted("env LD_PRELOAD=%s %s", preload, *given));
  }
}

/* A list on the command line takes the place of the one in the environment. */
static void tell_open_mpi_5(int argc, char** argv) {
  static const char* const names[] = {"LD_PRELOAD", "ASAN_OPTIONS"};
  for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
    const char* value = variable(names[i]);
    const char* item = value && !strchr(value, ';') ? formatted("%s=%s", names[i], value) : NULL;
    int is_given = value_in(variable(ENV_LIST), names[i]) != NULL;
    for (int at = 0; item && (at = next_flag(argc, argv, at)) < argc;) {
      if (!is_env_list(argc, argv, at)) continue;
      if (value_in(argv[at + 2], names[i])) {
        is_given = 1;
      } else {
        replace(&argv[at + 2], formatted("%s;%s", argv[at + 2], item));
      }
    }
    if (!is_given) extend_variable(ENV_LIST, ';', item);
  }
}

/* `list`, with the names of our variables added and `prefix` in front. */
static char* with_our_names(const char* prefix, const char* list) {
  char* text = formatted("%sLD_PRELOAD,ASAN_OPTIONS%s%s", prefix, *list ? "," : "", list);
  for (char** entry = environ; text && *entry; ++entry) {
    if (starts_with(*entry, "TOPORANK_"))
      text = formatted("%s,%.*s", text, (int)strcspn(*entry, "="), *entry);
  }
  return text;
}

/* Hydra passes on all variables, unless a flag names some or none. It refuses two such flags. */
static void tell_hydra(int argc, char** argv) {
  for (int i = 0, last = 0; (i = next_flag(argc, argv, i)) + 1 < argc; last = i) {
    const int is_beside_list = is_among(argv[i + 1], " envlist genvlist ") ||
                               (last > 0 && is_among(argv[last], " envlist genvlist "));
    if (is_among(argv[i], " envlist genvlist "))
      replace(&argv[i + 1], with_our_names("", argv[i + 1]));
    if (is_among(argv[i], " envnone genvnone ") && !is_beside_list)
      replace(&argv[i], with_our_names(strchr(argv[i], 'g') ? "-genvlist=" : "-envlist=", ""));
  }
}

/* The value of srun's --export, with our variables added if it leaves them out. */
static char* exporting_ours(const char* prefix, const char* list) {
  if (strcasecmp(list, "ALL") == 0 || strncasecmp(list, "ALL,", strlen("ALL,")) == 0) return NULL;
  const int is_none = strcasecmp(list, "NONE") == 0 || strcasecmp(list, "NIL") == 0;
  return with_our_names(prefix, is_none ? "" : list);
}

/* The program may have an --export of its own, so this errs towards yes. */
static int may_be_the_program(const char* word, const char* before) {
  const int is_short_option = strlen(before) == 2 && before[0] == '-';
  const int is_value = is(before, "--export") || word[strspn(word, "0123456789")] == '\0' ||
                       (is_short_option && strchr("ABCDGJLMNTWcdeimnopqrtwx", before[1]));
  return is(word, "--") || (word[0] != '-' && !is_value);
}

/* `sbatch --export=NONE` passes that on to srun through the variables. */
static void tell_srun(int argc, char** argv) {
  if (variable("SLURM_EXPORT_ENV"))
    put_variable(exporting_ours("SLURM_EXPORT_ENV=", variable("SLURM_EXPORT_ENV")));
  if (variable("SRUN_EXPORT_ENV"))
    put_variable(exporting_ours("SRUN_EXPORT_ENV=", variable("SRUN_EXPORT_ENV")));
  for (int i = 1; i < argc && !may_be_the_program(argv[i], argv[i - 1]); ++i) {
    if (starts_with(argv[i], "--export="))
      replace(&argv[i], exporting_ours("--export=", strchr(argv[i], '=') + 1));
    if (is(argv[i - 1], "--export")) replace(&argv[i], exporting_ours("", argv[i]));
  }
}

/* ASan asks for this, unless the program has its own. It holds even if ASAN_OPTIONS is replaced. */
__attribute__((visibility("default"))) const char* __asan_default_options(void) {
  return TOPORANK_ASAN_OPTION;
}

/* glibc gives a constructor the arguments of main(). */
__attribute__((constructor)) static void forward_to_ranks(int argc, char** argv) {
  if (!environ) return;
  const char* preload = variable("LD_PRELOAD");
  if (!preload || !strstr(preload, "libtoporank_")) return;
  make_preload_absolute();
  unpack_options();
  extend_variable("ASAN_OPTIONS", ':', TOPORANK_ASAN_OPTION);

  char path[PATH_MAX] = "";
  if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) return;
  const char* program = basename(path);
  const int is_open_mpi_4 = is(program, "orterun");
  const int is_open_mpi_5 = is(program, "prte") || is(program, "prterun");
  const int is_hydra = starts_with(program, "mpiexec.hydra");
  if (is_open_mpi_4 || is_open_mpi_5 || is_hydra) {
    join_given_values(argc, argv, "LD_PRELOAD", own_object()->l_name);
    join_given_values(argc, argv, "ASAN_OPTIONS", TOPORANK_ASAN_OPTION);
  }
  if (is_open_mpi_4) tell_open_mpi_4(argc, argv);
  if (is_open_mpi_5) tell_open_mpi_5(argc, argv);
  if (is_open_mpi_4 || is_open_mpi_5) pack_options();
  if (is_hydra) tell_hydra(argc, argv);
  if (is(program, "srun")) tell_srun(argc, argv);
}
