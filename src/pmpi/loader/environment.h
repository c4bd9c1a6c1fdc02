/* Changes to the environment before main(). They do not go through setenv(), which bash and others
 * replace with functions that do not work so early. */
#pragma once

/* Null if the variable is not set. */
const char* variable(const char* name);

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
