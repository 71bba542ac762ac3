# A game's project, which knows only an installed package.
cmake_minimum_required(VERSION 3.21)
project(game C)
find_package(wayworld 0.2 REQUIRED)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)

add_executable(scenario EXCLUDE_FROM_ALL ../scenario.c)
target_link_libraries(scenario wayworld::static)

# A folder with the first examples of docs/c.md and docs/unreal.md, which .ci/cpp extracts.
if(EXAMPLES)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 17)
  string(APPEND CMAKE_CXX_FLAGS " -fno-exceptions -fno-rtti")
  foreach(source "${EXAMPLES}/manual_c.c" "${EXAMPLES}/manual_cpp.cpp" wrapper.cpp)
    get_filename_component(program "${source}" NAME_WE)
    add_executable(${program} "${source}")
    target_link_libraries(${program} wayworld::shared)
  endforeach()
endif()
