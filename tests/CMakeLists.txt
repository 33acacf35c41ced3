# Adds every folder of tests. Each test has a TIMEOUT and one of these LABELS:
#   unit          Criterion programs; not run under ThreadSanitizer, which Criterion can't bear
#   stress        plain programs, run under every sanitizer
#   example       the programs of docs/examples
#   differential  against the JDK
#   model         the model checkers
#   install       each way of installing and consuming the library
#   long          too slow for CI
find_path(CRITERION_INCLUDE_DIR criterion/criterion.h)
find_library(CRITERION_LIBRARY criterion)
if(NOT CRITERION_INCLUDE_DIR OR NOT CRITERION_LIBRARY)
  message(FATAL_ERROR "The tests need Criterion. Install libcriterion-dev, or use tests/run.")
endif()
add_library(filch::criterion INTERFACE IMPORTED GLOBAL)
target_include_directories(filch::criterion INTERFACE "${CRITERION_INCLUDE_DIR}")
target_link_libraries(filch::criterion INTERFACE "${CRITERION_LIBRARY}")

# Tests include by path from the top of the checkout, as the library does.
include_directories("${PROJECT_SOURCE_DIR}")
add_compile_definitions(_GNU_SOURCE)

# filch_add_unit_test(NAME SOURCES file... [LIBRARIES target...] [TIMEOUT seconds])
# A Criterion program, run as one test. It fails if it ran nothing, and runs one case at a time,
# since Criterion can lose a timeout otherwise.
function(filch_add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "SOURCES;LIBRARIES")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 120)
  endif()
  if(CMAKE_CROSSCOMPILING_EMULATOR) # each case then takes a fifth of a second just to start
    math(EXPR arg_TIMEOUT "3 * ${arg_TIMEOUT}")
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} filch::criterion)
  add_test(NAME ${name} COMMAND ${name} -j1)
  set_tests_properties(${name} PROPERTIES
    LABELS unit TIMEOUT ${arg_TIMEOUT} FAIL_REGULAR_EXPRESSION "Tested: 0")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
