/* hpcc seeds its random rings with time(). Preloaded, this gives the two launches of a round the
 * same rings, and each round others. */
#include <stdlib.h>
#include <time.h>

time_t time(time_t* result) {
  const char* round = getenv("ROUND");
  const time_t seconds = round ? 1000 * (1 + strtol(round, NULL, 10)) : 0;
  if (result) *result = seconds;
  return seconds;
}
