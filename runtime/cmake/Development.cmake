# Settings for the whole tree, applied only when filch is the top-level project.
option(FILCH_WERROR "Turn on strict warnings, as errors" OFF)
set(FILCH_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug, RelWithDebInfo or Checked" FORCE)
endif()

# The tests' build type: optimised, so that races show, but with asserts on.
set(CMAKE_C_FLAGS_CHECKED "-O2 -g")
set(CMAKE_CXX_FLAGS_CHECKED "-O2 -g")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(FILCH_WERROR)
  set(c_warnings -Wpedantic -Wshadow -Wundef -Wvla -Wformat=2 -Wstrict-prototypes
    -Wmissing-prototypes -Wpointer-arith -Wimplicit-fallthrough)
  add_compile_options(-Wall -Wextra -Werror "$<$<COMPILE_LANGUAGE:C>:${c_warnings}>")
endif()

if(FILCH_SANITIZE)
  add_compile_options(-fsanitize=${FILCH_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FILCH_SANITIZE})
endif()
