/* Tells the flags of Hydra's and Open MPI's launchers from the arguments of the programs. */
#pragma once

/* The index of the launcher's next flag after the one at `at`, or else argc. Begin at 0. An unknown
 * flag's value is taken for a program, so flags may be missed but no argument is mistaken for one.
 */
int next_flag(int argc, char** argv, int at);

/* Whether it is one of `names`, which has a blank before and after each, and no leading dashes. */
int is_among(const char* flag, const char* names);

/* Open MPI's list of the variables to pass on, as a variable and as the flag at `at`. */
#define ENV_LIST "OMPI_MCA_mca_base_env_list"
int is_env_list(int argc, char** argv, int at);

/* The value of `name` in a list such as A=1;B=2, or null. */
const char* value_in(const char* list, const char* name);

/* An LD_PRELOAD or ASAN_OPTIONS that the launcher is given would take the place of ours. Both are
 * lists, so ours is put in front. */
void join_given_values(int argc, char** argv);
