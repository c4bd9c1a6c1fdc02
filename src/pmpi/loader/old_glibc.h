/* A container may inherit the preload and have an older glibc. These functions got new versions in
 * 2.34, when they moved into libc, so the preload asks for the first ones, which every glibc has.
 */
#pragma once

#include <dlfcn.h>

#if defined(__GLIBC__) && defined(__x86_64__)
__asm__(
    ".symver dlopen,dlopen@GLIBC_2.2.5\n"
    ".symver dlclose,dlclose@GLIBC_2.2.5\n"
    ".symver dlerror,dlerror@GLIBC_2.2.5\n"
    ".symver dlsym,dlsym@GLIBC_2.2.5\n"
    ".symver dladdr1,dladdr1@GLIBC_2.3.3\n");
#endif
