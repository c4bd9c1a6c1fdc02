/* Tells the flags of Hydra's and Open MPI's launchers from the arguments of the programs. */
#pragma once

/* The index of the launcher's next flag after the one at `at`, or else argc. Begin at 0. An unknown
 * flag's value is taken for a program, so flags may be missed but no argument is mistaken for one.
 */
int next_flag(int argc, char** argv, int at);

/* Whether it is one of `names`, which has a blank before and after each, and no leading dashes. */
int is_among(const char* flag, const char* names);
