# Settings that all of the project's targets share. They are set for this directory tree only, so a
# project that embeds toporank keeps its own.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})

# The build tree has the layout of an installation, so that the advisor finds the drop-in in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Fused multiply-adds would round differently on different processors, and change placements.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-ffp-contract=off>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  # GCC 12 sees overlapping copies inside std::string where there are none (its bug 105329).
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
endif()
if(TOPORANK_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror>)
endif()
if(TOPORANK_SANITIZE OR TOPORANK_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(TOPORANK_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# toporank_layer(NAME SOURCES files... USES targets...): one folder of the architecture.
function(toporank_layer name)
  cmake_parse_arguments(arg "" "" "SOURCES;USES" ${ARGN})
  add_library(toporank_${name} STATIC ${arg_SOURCES})
  target_include_directories(toporank_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_link_libraries(toporank_${name} PUBLIC ${arg_USES})
endfunction()

# toporank_shared_library(NAME LAYER EXPORTS): all of a layer, showing only the names in EXPORTS.
function(toporank_shared_library name layer exports)
  add_library(${name} SHARED $<TARGET_OBJECTS:toporank_${layer}>)
  target_link_libraries(${name} PRIVATE toporank_${layer} PUBLIC MPI::MPI_C)
  target_link_options(${name} PRIVATE
    LINKER:--version-script=${exports} LINKER:--exclude-libs,ALL LINKER:--no-undefined
    LINKER:--gc-sections LINKER:--as-needed)
  set_target_properties(${name} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports}
    LINKER_LANGUAGE CXX INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()
