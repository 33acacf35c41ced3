# filch-counts, on a copy of the library that reports its atomic steps and system calls.
filch_add_variant(filch_counted)
target_sources(filch_counted PRIVATE ledger.c)
target_link_libraries(filch_counted PUBLIC perf_basics)
target_compile_options(filch_counted PRIVATE
  -include "${CMAKE_CURRENT_SOURCE_DIR}/counted_atomics.h")

add_library(perf_system_calls OBJECT system_calls.c)
target_link_libraries(perf_system_calls PUBLIC filch_counted)
target_link_options(perf_system_calls INTERFACE
  LINKER:--wrap=syscall,--wrap=sched_yield,--wrap=mmap,--wrap=munmap,--wrap=madvise)

# perf_driver would bring the real library with it, so two of its files are compiled again.
add_executable(filch-counts main.c paths.c report.c
  ../contestants/filch.c ../driver/machine.c ../driver/table.c)
target_link_libraries(filch-counts PRIVATE perf_system_calls perf_workloads)
target_link_options(filch-counts PRIVATE LINKER:--wrap=tally_await)

if(BUILD_TESTING)
  add_executable(perf_steady_state steady_state.c)
  target_link_libraries(perf_steady_state PRIVATE perf_system_calls)
  target_link_options(perf_steady_state PRIVATE LINKER:--wrap=filch_coarse_now)
  add_test(NAME perf_steady_state COMMAND perf_steady_state)
  add_test(NAME perf_counts COMMAND filch-counts --smoke --markdown --transfer 50)
  set_tests_properties(perf_steady_state perf_counts PROPERTIES
    LABELS example TIMEOUT 120 SKIP_RETURN_CODE 77)
endif()
