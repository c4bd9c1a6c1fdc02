# Two preloads that link no MPI, and a back end for each MPI's ABI, which they load.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
file(GLOB generator CONFIGURE_DEPENDS calls/*.py calls/other_calls.h)

# generate(KIND OUTPUT ABIS...)
function(generate kind output)
  list(TRANSFORM ARGN APPEND .i OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${output} DEPENDS ${generator} ${headers} VERBATIM
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/calls/generate.py ${kind} ${output} ${headers})
endfunction()

add_library(toporank_objects OBJECT loader/objects.c loader/references.c)
add_library(toporank_loader OBJECT
  loader/binding.c loader/environment.c loader/forwarding.c loader/hydra.c
  loader/launcher_flags.c loader/open_mpi.c loader/srun.c loader/weak_references.c)
function(compile_as_loader target)
  toporank_view(own ${CMAKE_CURRENT_SOURCE_DIR})
  toporank_view(io ${PROJECT_SOURCE_DIR}/src/io)
  target_include_directories(${target} PRIVATE ${own} ${io})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -O2 -fvisibility=hidden)
  toporank_never_sanitize(${target})
endfunction()
compile_as_loader(toporank_objects)
compile_as_loader(toporank_loader)

foreach(abi IN LISTS toporank_abis)
  set(mpi toporank_mpi_${abi})
  add_custom_command(OUTPUT ${abi}.i DEPFILE ${abi}.d COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_C_COMPILER} -E -P -MD -MF ${abi}.d -MT ${abi}.i -o ${abi}.i
      "-I$<JOIN:$<TARGET_PROPERTY:${mpi},INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
      "-D$<JOIN:$<TARGET_PROPERTY:${mpi},INTERFACE_COMPILE_DEFINITIONS>,;-D>"
      ${CMAKE_CURRENT_SOURCE_DIR}/calls/all_of_mpi.h)
  generate(backend wrappers-${abi}.cpp ${abi})

  toporank_layer(pmpi_${abi}
    SOURCES closing_line.cpp constructors.cpp control_run.cpp lifecycle.cpp sessions.cpp
            calls/table.cpp wrappers-${abi}.cpp
            record/gather_run.cpp record/monitor.cpp record/mpi_time.cpp record/peers.cpp
            record/recording_writer.cpp record/tally.cpp
            record/traffic_counter.cpp world/callbacks.cpp world/fingerprint.cpp world/hazards.cpp
            world/library_symbols.cpp world/loaded_code.cpp world/placed_world.cpp
            world/placer.cpp world/placing.cpp
            world/python.cpp world/rank_variables.cpp world/reduce_fault.cpp world/roll_call.cpp
            world/start_conditions.cpp
            $<TARGET_OBJECTS:toporank_objects>
    USES toporank_runtime_${abi} toporank_profile ${CMAKE_DL_LIBS})
  toporank_lint_once(toporank_pmpi_${abi} ${abi})

  set(backend toporank_backend_${abi})
  add_library(${backend} MODULE $<TARGET_OBJECTS:toporank_pmpi_${abi}>)
  target_link_libraries(${backend} PRIVATE toporank_pmpi_${abi})
  toporank_export_only(${backend} ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${backend} PROPERTIES PREFIX "" OUTPUT_NAME backend-${abi} LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/toporank)
  if(NOT TOPORANK_SANITIZE)
    # The program may bring an older libstdc++, or load a newer one later.
    target_link_options(${backend} PRIVATE -static-libstdc++)
  endif()
  list(APPEND backends ${backend})
endforeach()

foreach(name pmpi reorder)
  generate(${name} ${name}.c ${toporank_abis})
  set(preload toporank_${name})
  add_library(${preload} SHARED ${name}.c
    $<TARGET_OBJECTS:toporank_loader> $<TARGET_OBJECTS:toporank_objects>)
  compile_as_loader(${preload})
  target_link_libraries(${preload} PRIVATE ${CMAKE_DL_LIBS} Threads::Threads INTERFACE MPI::MPI_C)
  target_link_options(${preload} PRIVATE LINKER:--no-undefined)
  toporank_export_only(${preload} ${CMAKE_CURRENT_SOURCE_DIR}/loader/exports.map)
  set_target_properties(${preload} PROPERTIES EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  # A Fortran program calls none of its names directly, and the linker would drop it as unneeded.
  target_link_options(${preload} INTERFACE LINKER:--no-as-needed)
  add_dependencies(${preload} ${backends})
  add_library(toporank::${name} ALIAS ${preload})
endforeach()
target_sources(toporank_pmpi PRIVATE loader/python_tripwires.c loader/tripwires.c)

add_library(toporank_journal MODULE loader/file_journal.c)
compile_as_loader(toporank_journal)
target_link_libraries(toporank_journal PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(toporank_journal PROPERTIES PREFIX "" OUTPUT_NAME journal
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/toporank)
add_dependencies(toporank_pmpi toporank_journal)
