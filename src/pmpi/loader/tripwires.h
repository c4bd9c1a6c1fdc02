/* Lets the back end see whether the program has read its rank from the launcher's variables before
 * MPI_Init, by whatever means. Each value is moved to a page of its own, which the kernel maps only
 * at the first read; world/rank_variables.cpp asks whether it has. */
#pragma once

/* Forgets earlier reads. Returns how many such variables are set. */
int set_tripwires(void);

/* Python copies every value as it starts. If this process is one, reads of that copy count instead.
 */
void watch_pythons_copy(void);
