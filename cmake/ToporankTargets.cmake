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
if(TOPORANK_SANITIZE STREQUAL thread)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(TOPORANK_SANITIZE OR TOPORANK_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(TOPORANK_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# For a preload, which is also in processes that have no sanitizer's runtime.
function(toporank_never_sanitize target)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
endfunction()

# Sets `result` to an include directory that holds nothing but a link to `folder`.
function(toporank_view result folder)
  cmake_path(GET folder FILENAME name)
  set(view ${PROJECT_BINARY_DIR}/views/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${folder} ${view}/${name} SYMBOLIC)
  set(${result} ${view} PARENT_SCOPE)
endfunction()

# toporank_layer(NAME SOURCES files... USES targets...): one folder of the architecture. It can
# include only its own headers and those of the layers that it uses.
function(toporank_layer name)
  cmake_parse_arguments(arg "" "" "SOURCES;USES" ${ARGN})
  add_library(toporank_${name} STATIC ${arg_SOURCES})
  toporank_view(view ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(toporank_${name} PUBLIC ${view})
  target_link_libraries(toporank_${name} PUBLIC ${arg_USES})
  if(TOPORANK_SANITIZE)
    # Tests spend their time in the layers. This compiles as fast as -O0, and runs much faster.
    target_compile_options(toporank_${name} PRIVATE $<$<CONFIG:None>:-Og>)
  endif()
endfunction()

# toporank_export_only(TARGET EXPORTS): a shared object that shows only the names in the file EXPORTS.
function(toporank_export_only target exports)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${exports} LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports} INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()
