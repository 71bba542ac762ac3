# Gives the targets wayworld::static and wayworld::shared, from libraries that cargo has built.
cmake_minimum_required(VERSION 3.21)
project(wayworld C)

set(WAYWORLD_LIBRARY_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../../target/release"
    CACHE PATH "Where `cargo build --release -p wayworld-c` has put the libraries")
find_package(Threads REQUIRED)

add_library(wayworld::static STATIC IMPORTED GLOBAL)
add_library(wayworld::shared SHARED IMPORTED GLOBAL)
set(built "${WAYWORLD_LIBRARY_DIR}")
set_target_properties(wayworld::static PROPERTIES
    IMPORTED_LOCATION "${built}/${CMAKE_STATIC_LIBRARY_PREFIX}wayworld_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set_target_properties(wayworld::shared PROPERTIES
    IMPORTED_LOCATION "${built}/${CMAKE_SHARED_LIBRARY_PREFIX}wayworld_c${CMAKE_SHARED_LIBRARY_SUFFIX}"
    IMPORTED_IMPLIB "${built}/wayworld_c.dll.lib"
    IMPORTED_NO_SONAME TRUE)
foreach(library wayworld::static wayworld::shared)
  target_include_directories(${library} INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
endforeach()
if(WIN32)
  target_link_libraries(wayworld::static INTERFACE ntdll userenv ws2_32 dbghelp)
else()
  target_link_libraries(wayworld::static INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_C_STANDARD 99)
  if(NOT MSVC)
    add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Werror)
  endif()
  add_executable(streaming examples/streaming.c)
  target_link_libraries(streaming wayworld::shared)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    add_subdirectory(tests)
  endif()
endif()
