# These check results and reports, never speed.
function(add_perf_test name label)
  add_test(NAME perf_${name} COMMAND ${ARGN})
  set_tests_properties(perf_${name} PROPERTIES LABELS ${label} TIMEOUT 120)
endfunction()

add_perf_test(smoke example filch-perf --all --smoke)
add_perf_test(command_line example
  "${CMAKE_CURRENT_SOURCE_DIR}/command_line.sh" $<TARGET_FILE:filch-perf>)

add_executable(perf_judge judge.c)
target_link_libraries(perf_judge PRIVATE perf_driver filch::criterion)
add_perf_test(judge unit perf_judge -j1)
set_tests_properties(perf_judge PROPERTIES FAIL_REGULAR_EXPRESSION "Tested: 0")
