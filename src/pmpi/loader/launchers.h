/* What the preload does inside each launcher, to get itself and its options to every rank. */
#pragma once

void tell_open_mpi_4(int argc, char** argv);
void tell_open_mpi_5(int argc, char** argv);

/* May start `executable`, which is this process's, again with more arguments. */
void tell_hydra(int argc, char** argv, const char* executable);

void tell_srun(int argc, char** argv);

/* Has Open MPI carry the options, and in a rank gives them their names back. */
void pack_options(void);
void unpack_options(void);
