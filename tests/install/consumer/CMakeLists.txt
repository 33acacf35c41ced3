# A user's project. It takes filch from FILCH_URL, from FILCH_FOLDER, or else as installed.
cmake_minimum_required(VERSION 3.18...3.25)
project(consumer LANGUAGES C)
include(CTest) # turns BUILD_TESTING on, which filch must not take for its own

if(FILCH_URL)
  include(FetchContent)
  FetchContent_Declare(filch GIT_REPOSITORY "${FILCH_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(filch)
elseif(FILCH_FOLDER)
  add_subdirectory("${FILCH_FOLDER}" filch)
else()
  find_package(filch 0.1 CONFIG REQUIRED)
endif()

add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE filch::filch)
