# Describes the libraries to CMake, in the checkout and in an installed package alike.

if(NOT WIN32)
  find_package(Threads REQUIRED)
endif()

# The names that cargo gives its files.
set(wayworld_static "${CMAKE_STATIC_LIBRARY_PREFIX}wayworld_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
if(WIN32)
  set(wayworld_shared wayworld_c.dll)
  set(wayworld_import_library "${CMAKE_STATIC_LIBRARY_PREFIX}wayworld_c.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
else()
  set(wayworld_shared "libwayworld_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set(wayworld_import_library "")
endif()

# Adds wayworld::static and wayworld::shared. Further arguments go to add_library.
function(wayworld_import include_dir library_dir dll_dir)
  add_library(wayworld::static STATIC IMPORTED ${ARGN})
  add_library(wayworld::shared SHARED IMPORTED ${ARGN})
  target_include_directories(wayworld::static INTERFACE "${include_dir}")
  target_include_directories(wayworld::shared INTERFACE "${include_dir}")
  set_target_properties(wayworld::static PROPERTIES IMPORTED_LOCATION "${library_dir}/${wayworld_static}")
  if(WIN32)
    target_link_libraries(wayworld::static INTERFACE ntdll userenv ws2_32 dbghelp)
    set_target_properties(wayworld::shared PROPERTIES
        IMPORTED_LOCATION "${dll_dir}/${wayworld_shared}"
        IMPORTED_IMPLIB "${library_dir}/${wayworld_import_library}")
  else()
    target_link_libraries(wayworld::static INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})
    set_target_properties(wayworld::shared PROPERTIES
        IMPORTED_LOCATION "${library_dir}/${wayworld_shared}"
        IMPORTED_NO_SONAME TRUE)
  endif()
endfunction()

# Puts the DLL beside a program that links wayworld::shared, since Windows has no rpath.
function(wayworld_copy_dll program)
  if(WIN32)
    add_custom_command(TARGET ${program} POST_BUILD VERBATIM COMMAND
        "${CMAKE_COMMAND}" -E copy_if_different "$<TARGET_FILE:wayworld::shared>" "$<TARGET_FILE_DIR:${program}>")
  endif()
endfunction()
