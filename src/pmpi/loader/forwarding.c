/* Gets the preload and its options to every rank. The launcher has the preload too, so this works
 * however it is started: by `toporank run`, from a job script, or under a bare LD_PRELOAD. */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "pmpi/loader/environment.h"
#include "pmpi/loader/objects.h"
#include "pmpi/protocol.h"

/* Open MPI passes on all that starts with OMPI_, whatever else it is told. */
#define CARRIED "OMPI_TOPORANK_"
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

/* A preload on the launcher's command line would take the place of ours. */
static void join_given_preloads(int argc, char** argv) {
  const char* own = own_object()->l_name;
  for (int i = 2; i < argc; ++i) {
    if (strstr(argv[i], "libtoporank_")) continue;
    if (starts_with(argv[i], "LD_PRELOAD=") && argv[i - 1][0] == '-') {
      replace(&argv[i], formatted("LD_PRELOAD=%s:%s", own, strchr(argv[i], '=') + 1));
    } else if (strcmp(argv[i - 1], "LD_PRELOAD") == 0 && strstr(argv[i - 2], "env")) {
      replace(&argv[i], formatted("%s:%s", own, argv[i]));
    }
  }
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
  for (int i = 2; i < argc; ++i) {
    if (strcmp(argv[i - 1], "orte_launch_agent") == 0 || strstr(argv[i - 1], "-launch-agent"))
      replace(&argv[i], formatted("env LD_PRELOAD=%s %s", preload, argv[i]));
  }
}

/* A list on the command line takes the place of the one in the environment. */
static void tell_open_mpi_5(int argc, char** argv) {
  static const char* const names[] = {"LD_PRELOAD", "ASAN_OPTIONS"};
  for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
    const char* value = variable(names[i]);
    const char* item = value && !strchr(value, ';') ? formatted("%s=%s", names[i], value) : NULL;
    extend_variable("OMPI_MCA_mca_base_env_list", ';', item);
    for (int a = 2; item && a < argc; ++a) {
      if (strcmp(argv[a - 1], "mca_base_env_list") == 0)
        replace(&argv[a], formatted("%s;%s", argv[a], item));
    }
  }
}

/* The value of srun's --export, with our variables added if it leaves them out. */
static char* exporting_ours(const char* prefix, const char* list) {
  if (strcasecmp(list, "ALL") == 0 || strncasecmp(list, "ALL,", strlen("ALL,")) == 0) return NULL;
  const int is_none = strcasecmp(list, "NONE") == 0;
  char* text =
      formatted("%sLD_PRELOAD,ASAN_OPTIONS%s%s", prefix, is_none ? "" : ",", is_none ? "" : list);
  for (char** entry = environ; text && *entry; ++entry) {
    if (starts_with(*entry, "TOPORANK_"))
      text = formatted("%s,%.*s", text, (int)strcspn(*entry, "="), *entry);
  }
  return text;
}

/* `sbatch --export=NONE` passes that on to srun through the variables. */
static void tell_srun(int argc, char** argv) {
  if (variable("SLURM_EXPORT_ENV"))
    put_variable(exporting_ours("SLURM_EXPORT_ENV=", variable("SLURM_EXPORT_ENV")));
  if (variable("SRUN_EXPORT_ENV"))
    put_variable(exporting_ours("SRUN_EXPORT_ENV=", variable("SRUN_EXPORT_ENV")));
  for (int i = 1; i < argc; ++i) {
    if (starts_with(argv[i], "--export="))
      replace(&argv[i], exporting_ours("--export=", strchr(argv[i], '=') + 1));
  }
}

/* glibc gives a constructor the arguments of main(). */
__attribute__((constructor)) static void forward_to_ranks(int argc, char** argv) {
  if (!environ) return;
  const char* preload = variable("LD_PRELOAD");
  if (!preload || !strstr(preload, "libtoporank_")) return;
  unpack_options();
  extend_variable("ASAN_OPTIONS", ':', TOPORANK_ASAN_OPTION);

  char path[PATH_MAX] = "";
  if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) return;
  const char* program = basename(path);
  const int is_open_mpi_4 = strcmp(program, "orterun") == 0;
  const int is_open_mpi_5 = strcmp(program, "prte") == 0 || strcmp(program, "prterun") == 0;
  if (is_open_mpi_4) tell_open_mpi_4(argc, argv);
  if (is_open_mpi_5) tell_open_mpi_5(argc, argv);
  if (is_open_mpi_4 || is_open_mpi_5) pack_options();
  if (is_open_mpi_4 || is_open_mpi_5 || starts_with(program, "mpiexec.hydra"))
    join_given_preloads(argc, argv);
  if (strcmp(program, "srun") == 0) tell_srun(argc, argv);
}
