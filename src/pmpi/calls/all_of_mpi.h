/* MPI's declarations, with the extensions that Open MPI keeps in a header of their own. */

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
