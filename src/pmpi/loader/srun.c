#include <string.h>
#include <unistd.h>

#include "loader/environment.h"
#include "loader/launchers.h"

/* `list`, with the names of our variables added and `prefix` in front. */
static char* with_our_names(const char* prefix, const char* list) {
  char* text = formatted("%sLD_PRELOAD,ASAN_OPTIONS%s%s", prefix, *list ? "," : "", list);
  for (char** entry = environ; text && *entry; ++entry) {
    if (starts_with(*entry, "TOPORANK_"))
      text = formatted("%s,%.*s", text, (int)strcspn(*entry, "="), *entry);
  }
  return text;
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
void tell_srun(int argc, char** argv) {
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
