# What find_package(wayworld) reads, from lib/cmake/wayworld of an installed package.

include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")
get_filename_component(wayworld_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET wayworld::static)
  wayworld_import("${wayworld_prefix}/include" "${wayworld_prefix}/lib" "${wayworld_prefix}/bin")
endif()
