/* For FindScotch.cmake: succeeds if the header and the library are of one build. */
#include <stdint.h>
#include <stdio.h>

#include <scotch.h>

void SCOTCH_errorPrint(const char* const format, ...) { (void)format; }
void SCOTCH_errorPrintW(const char* const format, ...) { (void)format; }

/* Draws from an archive the objects that mapping needs. */
int (*volatile map)(SCOTCH_Graph*, const SCOTCH_Arch*, SCOTCH_Strat*,
                    SCOTCH_Num*) = SCOTCH_graphMap;

int main(void) {
  int version = 0;
  int release = 0;
  int patch = 0;
  SCOTCH_version(&version, &release, &patch);
  return SCOTCH_numSizeof() != (int)sizeof(SCOTCH_Num) || version != SCOTCH_VERSION ||
         release != SCOTCH_RELEASE || patch != SCOTCH_PATCHLEVEL;
}
