cmake_minimum_required(VERSION 3.18...3.25)

include("${CMAKE_CURRENT_LIST_DIR}/runtime/cmake/Version.cmake")
project(filch
  VERSION ${FILCH_VERSION}
  DESCRIPTION "A lock-free work-stealing thread pool"
  LANGUAGES C)

# Inside another project, filch builds only its library and changes none of the host's settings.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" FILCH_IS_TOP_LEVEL)
option(FILCH_INSTALL "Install the library, headers and man pages" ${FILCH_IS_TOP_LEVEL})

if(FILCH_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build a shared library rather than a static one" OFF)
  option(BUILD_TESTING "Build the tests and examples (tests/run installs what they need)" OFF)
  option(FILCH_BUILD_PERF "Build filch-perf" OFF)
  include(runtime/cmake/Development.cmake)
endif()

include(runtime/cmake/Library.cmake)

if(FILCH_INSTALL)
  include(GNUInstallDirs)
  include(runtime/cmake/Install.cmake)
endif()
if(FILCH_INSTALL AND FILCH_IS_TOP_LEVEL)
  include(runtime/cmake/Package.cmake)
endif()

if(FILCH_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
endif()
if(FILCH_IS_TOP_LEVEL AND FILCH_BUILD_PERF AND EXISTS "${PROJECT_SOURCE_DIR}/perf/CMakeLists.txt")
  add_subdirectory(perf)
endif()
if(FILCH_IS_TOP_LEVEL AND BUILD_TESTING)
  add_subdirectory(tests)
  if(EXISTS "${PROJECT_SOURCE_DIR}/docs/examples/CMakeLists.txt")
    add_subdirectory(docs/examples)
  endif()
endif()
