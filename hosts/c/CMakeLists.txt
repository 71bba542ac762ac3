# Builds the library with cargo, and gives the targets wayworld::static and wayworld::shared.
# `cmake --install` writes a package with the same targets, for find_package(wayworld).
cmake_minimum_required(VERSION 3.21)
project(wayworld VERSION 0.2.0 LANGUAGES C)

set(WAYWORLD_PROFILE release CACHE STRING "The cargo profile to build with")
set(WAYWORLD_TARGET "" CACHE STRING "The Rust target to build for, if not cargo's own")
set(WAYWORLD_FEATURES formats CACHE STRING "The cargo features, with commas: formats, viewer")
set(WAYWORLD_LIBRARY_DIR "" CACHE PATH "Libraries that are built already, to use without cargo")

include(cmake/targets.cmake)
if(WAYWORLD_LIBRARY_DIR)
  set(built "${WAYWORLD_LIBRARY_DIR}")
else()
  include(cmake/cargo.cmake)
endif()
wayworld_import("${CMAKE_CURRENT_SOURCE_DIR}/include" "${built}" "${built}" GLOBAL)
if(TARGET wayworld_cargo)
  add_dependencies(wayworld::static wayworld_cargo)
  add_dependencies(wayworld::shared wayworld_cargo)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)

  set(CMAKE_C_STANDARD 99)
  if(NOT MSVC)
    add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Werror)
  endif()
  add_executable(streaming examples/streaming.c)
  target_link_libraries(streaming wayworld::shared)
  wayworld_copy_dll(streaming)
  # The published crate has no tests.
  if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING AND EXISTS "${PROJECT_SOURCE_DIR}/tests")
    add_subdirectory(tests)
  endif()
endif()
