/* The preloads are linked against this, and it is never loaded. A container may inherit them and
 * have a glibc from before 2.34, in which these functions are in libdl and have other versions.
 * Linked so, a preload asks for libdl.so.2 and for no version, which suits every glibc. */
#pragma GCC visibility push(default)
void dladdr1(void) {}
void dlclose(void) {}
void dlerror(void) {}
void dlopen(void) {}
void dlsym(void) {}
