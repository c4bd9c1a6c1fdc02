/* What a preload asks of its back end, which is built for the MPI that the process uses. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* The function to call for `name`, given MPI's own. It is `next` if the call needs no wrapper. */
void* toporank_wrap(const char* name, void* next);

#ifdef __cplusplus
}
#endif
