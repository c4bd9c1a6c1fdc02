#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loader/environment.h"
#include "loader/launcher_flags.h"
#include "loader/launchers.h"

#define CARRIED OPEN_MPI_CARRIER "TOPORANK_"
enum { carrier_length = sizeof OPEN_MPI_CARRIER - 1 };

void pack_options(void) {
  for (size_t i = 0; environ[i]; ++i) {
    if (starts_with(environ[i], "TOPORANK_"))
      put_variable(formatted(OPEN_MPI_CARRIER "%s", environ[i]));
  }
}

/* Each is replaced where it stands, unless the launcher has brought the option by itself. */
void unpack_options(void) {
  for (size_t i = 0; environ[i]; ++i) {
    if (!starts_with(environ[i], CARRIED)) continue;
    char name[64] = "";
    char* entry = environ[i] + carrier_length;
    strncat(name, entry, strcspn(entry, "=") % sizeof name);
    if (!variable(name)) environ[i] = entry;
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

/* The command that starts the daemons, which any of Open MPI's parameter files may set. Its own
 * library reads them, in a child, so that the launcher still starts afresh. */
static const char* launch_agent(int argc, char** argv) {
  static char agent[4096];
  int ends[2];
  if (pipe(ends) != 0) return "orted";
  const pid_t child = fork();
  if (child == 0) {
    int (*start)(int*, char***) = dlsym(RTLD_DEFAULT, "opal_init_util");
    int (*read_parameters)(void) = dlsym(RTLD_DEFAULT, "orte_register_params");
    char** value = dlsym(RTLD_DEFAULT, "orte_launch_agent");
    close(STDERR_FILENO); /* The launcher itself will tell of a bad file. */
    if (start && read_parameters && value && start(&argc, &argv) == 0 && read_parameters() == 0)
      dprintf(ends[1], "%s", *value);
    _exit(0);
  }
  close(ends[1]);
  const int has_answered = read(ends[0], agent, sizeof agent - 1) > 0;
  close(ends[0]);
  if (child > 0) waitpid(child, NULL, 0);
  return has_answered ? agent : "orted";
}

/* Open MPI 4 refuses -x beside mca_base_env_list, and either may be in a file. Its ranks inherit
 * their daemon's environment, so the preload goes into the command that starts the daemons. */
void tell_open_mpi_4(int argc, char** argv) {
  join_given_values(argc, argv);
  const char* preload = preload_for_shell();
  const char* agent = launch_agent(argc, argv);
  if (!preload || strstr(agent, preload)) return;
  put_variable(formatted("OMPI_MCA_orte_launch_agent=env LD_PRELOAD=%s %s", preload, agent));
  for (int i = 0; (i = next_flag(argc, argv, i)) + 2 < argc;) {
    const int is_parameter = is(argv[i + 1], "orte_launch_agent");
    char** given = &argv[i + 1 + is_parameter];
    if (is_parameter || is_among(argv[i], " launch-agent "))
      replace(given, formatted("env LD_PRELOAD=%s %s", preload, *given));
  }
}

/* A list on the command line takes the place of the one in the environment. */
void tell_open_mpi_5(int argc, char** argv) {
  join_given_values(argc, argv);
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
