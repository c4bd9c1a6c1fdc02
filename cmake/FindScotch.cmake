# Scotch::Static. The static library keeps our Scotch private: the shared 32-bit and 64-bit builds
# have one SONAME, so a preload and its host program could get each other's.
find_path(Scotch_INCLUDE_DIR scotch.h PATH_SUFFIXES scotch)
find_library(Scotch_LIBRARY libscotch.a)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Scotch REQUIRED_VARS Scotch_LIBRARY Scotch_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Scotch 7 is needed as a static library (Debian: libscotch-dev).")

if(Scotch_FOUND AND NOT TARGET Scotch::Static)
  add_library(Scotch::Static STATIC IMPORTED)
  set_target_properties(Scotch::Static PROPERTIES
    IMPORTED_LOCATION ${Scotch_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${Scotch_INCLUDE_DIR}
    INTERFACE_LINK_LIBRARIES "Threads::Threads;m")
endif()
