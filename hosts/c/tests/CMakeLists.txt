enable_language(CXX)
set(CMAKE_CXX_STANDARD 11)

foreach(program scenario.c boundary.c lifetime.c moves.c parts.c native.c bench.c cpp.cpp)
  get_filename_component(name ${program} NAME_WE)
  add_executable(${name} ${program})
  target_link_libraries(${name} wayworld::shared Threads::Threads)
endforeach()

add_executable(unload unload.c)
target_include_directories(unload PRIVATE ../include)
target_link_libraries(unload Threads::Threads ${CMAKE_DL_LIBS})

# The first example of docs/c.md, which .ci/c extracts.
if(MANUAL_EXAMPLE)
  add_executable(manual ${MANUAL_EXAMPLE})
  target_link_libraries(manual wayworld::static)
  target_link_options(manual PRIVATE -Wl,--gc-sections,--strip-debug)
endif()
