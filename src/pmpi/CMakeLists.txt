# Two preloads that link no MPI, and a back end for each MPI's ABI, which they load.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
file(GLOB generator CONFIGURE_DEPENDS calls/*.py calls/other_calls.h)
toporank_view(calls_view ${CMAKE_CURRENT_SOURCE_DIR}/calls)
toporank_view(loader_view ${CMAKE_CURRENT_SOURCE_DIR}/loader)
toporank_view(io_view ${PROJECT_SOURCE_DIR}/src/io)

# generate(KIND OUTPUT ABIS...)
function(generate kind output)
  list(TRANSFORM ARGN APPEND .i OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${output} DEPENDS ${generator} ${headers} VERBATIM
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/calls/generate.py ${kind} ${output} ${headers})
endfunction()

function(compile_as_loader target)
  target_include_directories(${target} PRIVATE ${loader_view} ${io_view})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -O2 -fvisibility=hidden)
  toporank_never_sanitize(${target})
endfunction()
add_library(toporank_objects OBJECT loader/objects.c loader/references.c)
add_library(toporank_loader OBJECT
  loader/binding.c loader/environment.c loader/forwarding.c loader/hydra.c
  loader/launcher_flags.c loader/open_mpi.c loader/srun.c loader/weak_references.c)
compile_as_loader(toporank_objects)
compile_as_loader(toporank_loader)

add_library(toporank_old_libdl MODULE loader/old_libdl.c)
compile_as_loader(toporank_old_libdl)
target_link_options(toporank_old_libdl PRIVATE LINKER:-soname,libdl.so.2)
set_target_properties(toporank_old_libdl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# backend_part(FOLDER ABI LAYERS layers... SOURCES files... USES targets...): as with toporank_layer(),
# a folder can include only what it uses.
function(backend_part folder abi)
  cmake_parse_arguments(arg "" "" "LAYERS;SOURCES;USES" ${ARGN})
  cmake_path(GET folder FILENAME name)
  set(target toporank_${name}_${abi})
  list(TRANSFORM arg_SOURCES PREPEND ${folder}/)
  add_library(${target} OBJECT ${arg_SOURCES})
  foreach(layer IN LISTS arg_LAYERS)
    generate(${layer} ${layer}-${abi}.cpp ${abi})
    target_sources(${target} PRIVATE ${layer}-${abi}.cpp)
  endforeach()
  toporank_view(view ${folder})
  target_include_directories(${target} PUBLIC ${view} ${calls_view} ${loader_view})
  target_link_libraries(${target} PUBLIC toporank_runtime_${abi} ${arg_USES})
  toporank_lint_once(${target} ${abi})
endfunction()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
foreach(abi IN LISTS toporank_abis)
  set(mpi toporank_mpi_${abi})
  add_custom_command(OUTPUT ${abi}.i DEPFILE ${abi}.d COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_C_COMPILER} -E -P -MD -MF ${abi}.d -MT ${abi}.i -o ${abi}.i
      "-I$<JOIN:$<TARGET_PROPERTY:${mpi},INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
      "-D$<JOIN:$<TARGET_PROPERTY:${mpi},INTERFACE_COMPILE_DEFINITIONS>,;-D>"
      ${here}/calls/all_of_mpi.h)

  backend_part(${here}/count ${abi} LAYERS count
    SOURCES census.cpp gather_run.cpp monitor.cpp mpi_time.cpp peers.cpp traffic_counter.cpp
    USES toporank_runs)
  backend_part(${here}/reorder ${abi} LAYERS control reorder SOURCES constructors.cpp control_run.cpp)
  backend_part(${here}/place ${abi} LAYERS place
    SOURCES callbacks.cpp failure_mark.cpp library_symbols.cpp loaded_code.cpp placed_world.cpp placing.cpp
            rank_variables.cpp reduce_fault.cpp
    USES toporank_runs)
  set(parts toporank_count_${abi} toporank_reorder_${abi} toporank_place_${abi})
  backend_part(${here} ${abi} LAYERS lifecycle SOURCES backend.cpp lifecycle.cpp roll_call.cpp sessions.cpp USES ${parts})

  set(backend toporank_backend_${abi})
  add_library(${backend} MODULE $<TARGET_OBJECTS:toporank_objects>)
  target_link_libraries(${backend} PRIVATE toporank_pmpi_${abi} ${parts} ${CMAKE_DL_LIBS})
  toporank_export_only(${backend} ${here}/exports.map)
  set_target_properties(${backend} PROPERTIES PREFIX "" OUTPUT_NAME backend-${abi} LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/toporank)
  if(NOT TOPORANK_SANITIZE)
    # The program may bring an older libstdc++, or load a newer one later.
    target_link_options(${backend} PRIVATE -static-libstdc++)
  endif()
  list(APPEND backends ${backend})
endforeach()

foreach(name pmpi reorder)
  generate(libtoporank_${name} ${name}.c ${toporank_abis})
  set(preload toporank_${name})
  add_library(${preload} SHARED ${name}.c
    $<TARGET_OBJECTS:toporank_loader> $<TARGET_OBJECTS:toporank_objects>)
  compile_as_loader(${preload})
  target_link_libraries(${preload} INTERFACE MPI::MPI_C)
  target_link_options(${preload} PRIVATE LINKER:--no-undefined
    LINKER:--push-state,--no-as-needed,$<TARGET_FILE:toporank_old_libdl>,--pop-state)
  toporank_export_only(${preload} ${here}/loader/exports.map)
  set_target_properties(${preload} PROPERTIES EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  # A Fortran program calls none of its names directly, and the linker would drop it as unneeded.
  target_link_options(${preload} INTERFACE LINKER:--no-as-needed)
  add_dependencies(${preload} ${backends} toporank_old_libdl)
  add_library(toporank::${name} ALIAS ${preload})
endforeach()
target_sources(toporank_pmpi PRIVATE loader/early_reads.c)
