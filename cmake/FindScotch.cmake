# Finds Scotch 6 or 7, static if there is a usable archive. The header is sought only beside the
# library, and a pair is taken only if the two agree on their version and integer width.
#
# Reads  Scotch_ROOT, or Scotch_LIBRARY to name the very file.
# Sets   Scotch_FOUND_LIBRARY, Scotch_INCLUDE_DIR, Scotch_VERSION and Scotch_IS_STATIC; then
#        Scotch_LINK_LIBRARIES if it is static, and Scotch_ERROR_LIBRARY if not.
set(Scotch_LIBRARY "" CACHE FILEPATH "libscotch.a or libscotch.so; empty to search")
find_package(Threads REQUIRED)

# PREFIX/lib[/ARCH][/VARIANT]/libscotch.* goes with PREFIX/include[/VARIANT or /scotch]/scotch.h.
function(scotch_header_folder variable folder)
  set(${variable} "" PARENT_SCOPE)
  file(REAL_PATH ${folder} folder)
  cmake_path(GET folder FILENAME variant)
  if(NOT variant MATCHES "^scotch")
    set(variant scotch)
  endif()
  string(REGEX REPLACE "/lib(32|64)?(/[^/]+-linux-[^/]+)?(/scotch[^/]*)?$" "" prefix ${folder})
  foreach(include ${prefix}/include/${variant} ${prefix}/include)
    if(EXISTS ${include}/scotch.h)
      set(${variable} ${include} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Sets the results in the caller's scope, or Scotch_PROBLEM to why `library` will not do.
function(scotch_try library)
  cmake_path(GET library PARENT_PATH folder)
  scotch_header_folder(include ${folder})
  if(NOT include)
    set(Scotch_PROBLEM "its prefix has no scotch.h" PARENT_SCOPE)
    return()
  endif()
  file(STRINGS ${include}/scotch.h version REGEX "^#define SCOTCH_(VERSION|RELEASE|PATCHLEVEL) ")
  string(REGEX MATCHALL "[0-9]+" version "${version}")
  list(JOIN version . version)
  if(version VERSION_LESS 6)
    set(Scotch_PROBLEM "it is older than version 6" PARENT_SCOPE)
    return()
  endif()

  set(probe SOURCES ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/scotch_probe.c NO_CACHE
    CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${include})
  set(error_library ${folder}/libscotcherr.so)
  if(library MATCHES "\\.a$")
    set(static TRUE)
    set(links ${library} Threads::Threads m)
    # It must fit in a shared object, and leave the program's rand() alone: --wrap makes any use of
    # that an undefined symbol.
    try_compile(fits ${probe} COMPILE_DEFINITIONS -fPIC LINK_LIBRARIES ${links} LINK_OPTIONS -shared
      -Wl,--no-undefined,--exclude-libs,ALL,--wrap=rand,--wrap=srand,--wrap=random,--wrap=srandom)
    if(NOT fits)
      set(Scotch_PROBLEM "it is not position-independent, or needs more libraries or rand()" PARENT_SCOPE)
      return()
    endif()
  elseif(EXISTS ${error_library})
    set(static FALSE)
    set(links ${library} ${error_library} Threads::Threads m)
  else()
    set(Scotch_PROBLEM "there is no libscotcherr.so beside it" PARENT_SCOPE)
    return()
  endif()

  # A cross build is checked when it first uses Scotch.
  if(NOT CMAKE_CROSSCOMPILING)
    # An RPATH, unlike a RUNPATH, wins over LD_LIBRARY_PATH; it must also precede those in LDFLAGS.
    set(CMAKE_EXE_LINKER_FLAGS "-Wl,-rpath,\"${folder}\" ${CMAKE_EXE_LINKER_FLAGS}")
    try_run(status built ${probe} LINK_LIBRARIES ${links} LINK_OPTIONS -Wl,--disable-new-dtags)
    if(NOT built OR NOT status EQUAL 0)
      set(Scotch_PROBLEM "it does not match ${include}/scotch.h" PARENT_SCOPE)
      return()
    endif()
  endif()
  set(Scotch_FOUND_LIBRARY ${library} PARENT_SCOPE)
  set(Scotch_INCLUDE_DIR ${include} PARENT_SCOPE)
  set(Scotch_VERSION ${version} PARENT_SCOPE)
  set(Scotch_IS_STATIC ${static} PARENT_SCOPE)
  set(Scotch_LINK_LIBRARIES ${links} PARENT_SCOPE)
  set(Scotch_ERROR_LIBRARY ${error_library} PARENT_SCOPE)
endfunction()

if(Scotch_LIBRARY)
  set(scotch_candidates ${Scotch_LIBRARY})
else()
  # Folder by folder, so that the system's archive does not win over the user's shared library.
  find_library(scotch_first NAMES libscotch.a libscotch.so NAMES_PER_DIR PATH_SUFFIXES scotch NO_CACHE)
  set(scotch_candidates)
  if(scotch_first)
    cmake_path(GET scotch_first PARENT_PATH scotch_folder)
    set(scotch_candidates ${scotch_folder}/libscotch.a ${scotch_folder}/libscotch.so)
  endif()
endif()

set(scotch_reason "Scotch 6 or 7 is needed (Debian: libscotch-dev, conda-forge: libscotch).")
unset(Scotch_FOUND_LIBRARY)
foreach(candidate IN LISTS scotch_candidates)
  if(EXISTS ${candidate} AND NOT Scotch_FOUND_LIBRARY)
    scotch_try(${candidate})
    string(APPEND scotch_reason " ${candidate} will not do: ${Scotch_PROBLEM}.")
  endif()
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Scotch REQUIRED_VARS Scotch_FOUND_LIBRARY
  VERSION_VAR Scotch_VERSION REASON_FAILURE_MESSAGE "${scotch_reason}")
