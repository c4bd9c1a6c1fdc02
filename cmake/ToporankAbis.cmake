# Finds the MPIs that get a back end. Sets toporank_abis, whose first is that of MPI::MPI_C and is
# also toporank_main_abi, and makes a target toporank_mpi_<abi> with the headers of each.
set(TOPORANK_MPI_COMPILERS "mpicc;mpicc.mpich;mpicc.openmpi;mpicc_abi" CACHE STRING
  "Further MPIs to build back ends for, by their compiler wrappers; the first of each ABI counts")

# The name that the preloads will look for: the family, and the number in the library's SONAME.
function(toporank_abi_of result)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/mpi_probe)
  file(WRITE ${probe}.c [[
#include <mpi.h>
#ifdef OPEN_MPI
const char* family = "family:openmpi";
#endif
int main(void) { return MPI_Init(0, 0); }
]])
  execute_process(COMMAND ${CMAKE_C_COMPILER} ${probe}.c -o ${probe} -Wl,--as-needed
    -Wl,--allow-shlib-undefined ${ARGN} RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${probe} OUTPUT_VARIABLE headers ERROR_QUIET)
  set(${result} "" PARENT_SCOPE)
  if(failed OR NOT headers MATCHES "NEEDED +(lib[^ \n]*mpi[^ \n]*)\\.so\\.?([0-9]*)")
    return()
  endif()
  math(EXPR version "0${CMAKE_MATCH_2}")
  file(STRINGS ${probe} is_open_mpi REGEX "family:openmpi")
  if(CMAKE_MATCH_1 STREQUAL libmpi_abi)
    set(${result} abi-${version} PARENT_SCOPE)
  elseif(is_open_mpi)
    set(${result} openmpi-${version} PARENT_SCOPE)
  else()
    set(${result} mpich-${version} PARENT_SCOPE)
  endif()
endfunction()

# toporank_add_abi(SOURCE FLAGS...), with all the flags that compile and link a program.
function(toporank_add_abi source)
  toporank_abi_of(abi ${ARGN})
  if(NOT abi OR abi IN_LIST toporank_abis)
    return()
  endif()
  message(STATUS "toporank: a back end for ${abi}, from ${source}")
  add_library(toporank_mpi_${abi} INTERFACE)
  target_compile_definitions(toporank_mpi_${abi} INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_include_directories(toporank_mpi_${abi} INTERFACE ${PROJECT_SOURCE_DIR}/include)
  foreach(flag IN LISTS ARGN)
    if(flag MATCHES "^-I(.+)")
      # Not as system headers, which would come after another MPI's in the compiler's own prefix.
      target_include_directories(toporank_mpi_${abi} INTERFACE ${CMAKE_MATCH_1})
    elseif(flag MATCHES "^-D(MPI.+)")
      target_compile_definitions(toporank_mpi_${abi} INTERFACE ${CMAKE_MATCH_1})
    endif()
  endforeach()
  set(toporank_abis ${toporank_abis} ${abi} PARENT_SCOPE)
endfunction()

# Sources that are built for each ABI are listed once in compile_commands.json.
function(toporank_lint_once target abi)
  if(NOT abi STREQUAL toporank_main_abi)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

set(toporank_abis "")
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
list(TRANSFORM MPI_C_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definitions)
toporank_add_abi("${MPI_C_COMPILER}" ${includes} ${definitions} ${MPI_C_LIBRARIES})
if(NOT toporank_abis)
  message(FATAL_ERROR "toporank needs MPI as a shared library, and ${MPI_C_COMPILER} links none.")
endif()
set(toporank_main_abi ${toporank_abis})

foreach(wrapper IN LISTS TOPORANK_MPI_COMPILERS)
  execute_process(COMMAND ${wrapper} -show OUTPUT_VARIABLE command RESULT_VARIABLE failed ERROR_QUIET)
  if(failed AND IS_ABSOLUTE ${wrapper})
    message(FATAL_ERROR "TOPORANK_MPI_COMPILERS: '${wrapper} -show' fails.")
  elseif(NOT failed)
    separate_arguments(flags UNIX_COMMAND "${command}")
    list(FILTER flags INCLUDE REGEX "^-[IDLl].")
    toporank_add_abi(${wrapper} ${flags})
  endif()
endforeach()
