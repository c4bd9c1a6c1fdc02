#include "loader/environment.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/job_protocol.h"

int starts_with(const char* text, const char* prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The entry of this name, or else the null at the end. */
static char** entry_of(const char* name, size_t length) {
  char** entry = environ;
  while (*entry && (strncmp(*entry, name, length) != 0 || (*entry)[length] != '=')) ++entry;
  return entry;
}

const char* variable(const char* name) {
  const char* entry = environ ? *entry_of(name, strlen(name)) : NULL;
  return entry ? entry + strlen(name) + 1 : NULL;
}

const char* option(const char* name) {
  char carried[64];
  snprintf(carried, sizeof carried, OPEN_MPI_CARRIER "%s", name);
  const char* value = variable(name) ? variable(name) : variable(carried);
  return value && *value ? value : NULL;
}

int mode_is(const char* mode) {
  const char* value = option("TOPORANK_MODE");
  if (!value) return 0;
  value += strspn(value, " \t");
  return strcspn(value, " \t\r\n") == strlen(mode) && strncasecmp(value, mode, strlen(mode)) == 0;
}

int is_switched_off(void) { return mode_is("off") && !option(TOPORANK_CONTROL_VARIABLE); }

const char* launchers_rank(void) {
  static const char* const names[] = {TOPORANK_RANK_VARIABLES};
  for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
    if (variable(names[i])) return variable(names[i]);
  }
  return NULL;
}

void put_variable(char* entry) {
  static char** own_list;
  if (!entry) return;
  char** place = entry_of(entry, strcspn(entry, "="));
  if (*place) {
    *place = entry;
    return;
  }
  const size_t count = place - environ;
  char** longer = calloc(count + 2, sizeof *longer);
  if (!longer) return;
  memcpy(longer, environ, count * sizeof *longer);
  longer[count] = entry;
  environ = longer;
  free(own_list);
  own_list = longer;
}

char* formatted(const char* format, ...) {
  char* text = NULL;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&text, format, arguments) < 0) text = NULL;
  va_end(arguments);
  return text;
}

int is(const char* text, const char* other) { return strcmp(text, other) == 0; }

void extend_variable(const char* name, char separator, const char* item) {
  const char* list = variable(name);
  if (!item || (list && strstr(list, item))) return;
  put_variable(list && *list ? formatted("%s=%s%c%s", name, list, separator, item)
                             : formatted("%s=%s", name, item));
}

void replace(char** argument, char* text) {
  if (text) *argument = text;
}
