# Adds the target wayworld_cargo, and sets `built` to the folder that it puts the libraries in.

find_program(WAYWORLD_CARGO cargo PATHS ENV CARGO_HOME "$ENV{HOME}/.cargo" "$ENV{USERPROFILE}/.cargo" PATH_SUFFIXES bin)
if(NOT WAYWORLD_CARGO)
  message(FATAL_ERROR "Wayworld is built with cargo, which was not found. Install Rust 1.95 or later, "
                      "or set WAYWORLD_LIBRARY_DIR to a folder with the built libraries.")
endif()
if(CMAKE_CROSSCOMPILING AND NOT WAYWORLD_TARGET)
  message(FATAL_ERROR "Set WAYWORLD_TARGET to the Rust target for ${CMAKE_SYSTEM_NAME}, such as aarch64-linux-android.")
endif()
set(WAYWORLD_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Cargo's target directory")

set(rustc_options "")
set(built "${WAYWORLD_CARGO_DIR}")
set(options --profile "${WAYWORLD_PROFILE}" --target-dir "${WAYWORLD_CARGO_DIR}"
    --no-default-features "--features=${WAYWORLD_FEATURES}")
if(WAYWORLD_TARGET)
  list(APPEND options --target "${WAYWORLD_TARGET}")
  string(APPEND built "/${WAYWORLD_TARGET}")
endif()
if(CMAKE_CROSSCOMPILING AND NOT MSVC AND NOT APPLE)
  list(APPEND options --config "target.${WAYWORLD_TARGET}.linker='${CMAKE_C_COMPILER}'")
endif()
# Android's one clang serves every processor, and must be told which.
if(CMAKE_C_COMPILER_TARGET AND NOT MSVC)
  list(APPEND rustc_options "-Clink-arg=--target=${CMAKE_C_COMPILER_TARGET}")
endif()
# Otherwise programs would look for the library in the build folder for ever.
if(APPLE)
  list(APPEND rustc_options "-Clink-arg=-Wl,-install_name,@rpath/${wayworld_shared}")
endif()
string(REGEX REPLACE "^dev$" debug profile_folder "${WAYWORLD_PROFILE}")
string(APPEND built "/${profile_folder}")

set(files ${wayworld_static} ${wayworld_shared} ${wayworld_import_library})
list(TRANSFORM files PREPEND "${built}/")
# It runs at every build: cargo knows what is out of date.
add_custom_target(wayworld_cargo ALL
    COMMAND "${WAYWORLD_CARGO}" rustc --locked --lib ${options} -- ${rustc_options}
    BYPRODUCTS ${files}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
