# Lock-freedom, tested by freezing threads. See main.c.
# ThreadSanitizer holds a signal back until a point of its own choosing, so it would test nothing.
if(FILCH_SANITIZE MATCHES thread)
  return()
endif()

# The mutex pool of filch-perf. Its sleep_for is not the tests'.
set(perf "${PROJECT_SOURCE_DIR}/perf")
add_library(filch_freeze_mutex OBJECT mutex_pool.c "${perf}/contestants/mutex.c" "${perf}/basics.c")
target_include_directories(filch_freeze_mutex PRIVATE "${perf}" "${perf}/workloads")
target_compile_definitions(filch_freeze_mutex PRIVATE sleep_for=perf_sleep_for)
target_link_libraries(filch_freeze_mutex PUBLIC m)

add_executable(freeze freezer.c main.c)
target_link_libraries(freeze PRIVATE filch_freeze_mutex filch_intercept filch_stress_harness)
if(BUILD_SHARED_LIBS)
  filch_add_library(filch_freeze_objects PRIVATE OBJECT) # the linker wraps only what it links
  target_link_libraries(freeze PRIVATE filch_freeze_objects)
endif()

add_test(NAME freeze COMMAND freeze --seconds 1.5 plain futures local forks)
add_test(NAME freeze_stalls_the_mutex_pool COMMAND freeze --seconds 0 mutex_pool_stalls)
set_tests_properties(freeze freeze_stalls_the_mutex_pool PROPERTIES LABELS stress TIMEOUT 120)
add_test(NAME freeze_long COMMAND freeze --seconds 30 plain futures local forks)
set_tests_properties(freeze_long PROPERTIES LABELS long TIMEOUT 600)
