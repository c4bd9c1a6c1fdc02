/* Changes to the environment before main(). They do not go through setenv(), which bash and others
 * replace with functions that do not work so early. */
#pragma once

/* Null if the variable is not set. */
const char* variable(const char* name);

/* Open MPI passes on every variable that starts so, whatever else it is told. */
#define OPEN_MPI_CARRIER "OMPI_"

/* The same for one of our options, which Open MPI may have carried. Null if it is empty too. */
const char* option(const char* name);
int mode_is(const char* mode);

/* Whether the preload is only to forward calls. */
int is_switched_off(void);

/* Null outside the ranks of a job. */
const char* launchers_rank(void);

/* Takes a NAME=VALUE that lives for ever. Does nothing with null. */
void put_variable(char* entry);

/* As asprintf(), but null on failure. */
__attribute__((format(printf, 1, 2))) char* formatted(const char* format, ...);

int starts_with(const char* text, const char* prefix);
int is(const char* text, const char* other);

/* Appends to a list that lacks the item, or begins one. Does nothing with null. */
void extend_variable(const char* name, char separator, const char* item);

/* Does nothing with null. */
void replace(char** argument, char* text);
