include_guard()

# toporank_runtime_path(VARIABLE LIBRARY): the path by which PrivateLibrary loads a shared library.
# That is its SONAME's, which outlives upgrades and needs no development package.
function(toporank_runtime_path variable library)
  file(REAL_PATH ${library} path)
  cmake_path(GET path PARENT_PATH folder)
  find_program(TOPORANK_OBJDUMP NAMES ${CMAKE_OBJDUMP} objdump llvm-objdump REQUIRED)
  mark_as_advanced(TOPORANK_OBJDUMP)
  execute_process(COMMAND ${TOPORANK_OBJDUMP} -p ${path} OUTPUT_VARIABLE headers ERROR_QUIET)
  if(headers MATCHES "SONAME +([^\n]+)")
    if(EXISTS ${folder}/${CMAKE_MATCH_1})
      set(path ${folder}/${CMAKE_MATCH_1})
    endif()
  endif()
  set(${variable} ${path} PARENT_SCOPE)
endfunction()
