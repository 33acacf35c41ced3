# Builds every example and has check.py run it. pages.cmake covers the programs in the manual.
find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
find_package(ZLIB QUIET)
if(NOT Python3_FOUND)
  message(STATUS "No Python 3.10 or later: the examples are built but not run (install python3)")
endif()

function(add_example_program target source)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE filch::filch ${ARGN})
endfunction()

function(add_example_test name)
  add_test(NAME example.${name} COMMAND ${ARGN})
  set_tests_properties(example.${name} PROPERTIES LABELS example TIMEOUT 60)
endfunction()

# add_example(NAME [LIBRARY...])
function(add_example name)
  add_example_program(example_${name} ${name}.c ${ARGN})
  target_compile_definitions(example_${name} PRIVATE _GNU_SOURCE)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  if(Python3_FOUND)
    add_example_test(${name} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${name}
      ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:example_${name}>)
  endif()
endfunction()

foreach(name hello thread_per_task saturation thread_names timers merge_sort sum walk prometheus
             timeline server)
  add_example(${name})
endforeach()

if(ZLIB_FOUND)
  add_example(parallel_gzip ZLIB::ZLIB)
else()
  message(STATUS "No zlib: skipping the parallel_gzip example (install zlib1g-dev)")
endif()

include(pages.cmake)
