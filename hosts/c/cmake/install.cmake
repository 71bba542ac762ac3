# What `cmake --install` writes. The folder can be moved afterwards.

include(CMakePackageConfigHelpers)
write_basic_package_version_file(wayworld-config-version.cmake COMPATIBILITY SameMajorVersion)

install(DIRECTORY include/ DESTINATION include)
install(FILES "${built}/${wayworld_static}" DESTINATION lib)
if(WIN32)
  install(FILES "${built}/${wayworld_import_library}" DESTINATION lib)
  install(PROGRAMS "${built}/${wayworld_shared}" DESTINATION bin)
else()
  install(PROGRAMS "${built}/${wayworld_shared}" DESTINATION lib)
endif()
install(FILES cmake/targets.cmake cmake/wayworld-config.cmake "${PROJECT_BINARY_DIR}/wayworld-config-version.cmake"
        DESTINATION lib/cmake/wayworld)
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION share/doc/wayworld)
