# filch as a guest in programs that fork, take signals, exit, unload it, or confine it.
add_library(filch_guest_workout STATIC workout.c)
target_link_libraries(filch_guest_workout PUBLIC filch_stress_harness)

function(add_guest_test name)
  add_executable(guest_${name} ${name}.c)
  target_link_libraries(guest_${name} PRIVATE filch_guest_workout ${ARGN})
  add_test(NAME guest_${name} COMMAND guest_${name} --seconds 0.2)
  set_tests_properties(guest_${name} PROPERTIES LABELS stress TIMEOUT 120)
  add_test(NAME guest_${name}_long COMMAND guest_${name} --seconds 10)
  set_tests_properties(guest_${name}_long PROPERTIES LABELS long TIMEOUT 600)
endfunction()

add_guest_test(cramped)
add_guest_test(exiting)
# A live pool keeps its last ended thread unjoined, and this test leaves its pools alive.
set_tests_properties(guest_exiting PROPERTIES
  ENVIRONMENT TSAN_OPTIONS=halt_on_error=1:report_thread_leaks=0)
add_guest_test(signals)

find_library(FILCH_URCU_MEMB_LIBRARY urcu-memb REQUIRED)
add_guest_test(urcu_host filch::urcu "${FILCH_URCU_MEMB_LIBRARY}")

# qemu-user has no seccomp. Neither it nor a sanitizer can start threads in the child of a threaded
# process.
if(NOT CMAKE_CROSSCOMPILING)
  add_guest_test(seccomp)
endif()
if(NOT CMAKE_CROSSCOMPILING AND NOT FILCH_SANITIZE)
  add_guest_test(forking filch::urcu)
endif()

# What a user gets from add_subdirectory() under -fsanitize=thread.
if(FILCH_SANITIZE MATCHES thread)
  add_executable(guest_user_tsan user_tsan.c)
  target_link_libraries(guest_user_tsan PRIVATE filch_guest_workout)
  add_test(NAME guest_tsan_is_quiet COMMAND guest_user_tsan --seconds 0.5 sound_program)
  add_test(NAME guest_tsan_sees_a_race COMMAND guest_user_tsan --seconds 0 racy_program)
  set_tests_properties(guest_tsan_is_quiet guest_tsan_sees_a_race PROPERTIES
    LABELS stress TIMEOUT 120)
  set_tests_properties(guest_tsan_sees_a_race PROPERTIES
    PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race .* in write_unguarded")
endif()

# Unloading: first a plug-in with this build's filch linked in, and then the real shared library.
if(NOT CMAKE_CROSSCOMPILING AND NOT FILCH_SANITIZE)
  add_executable(guest_unloading unloading.c)
  target_include_directories(guest_unloading PRIVATE ${FILCH_INCLUDE_DIRS})
  target_link_libraries(guest_unloading PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_library(guest_plugin MODULE plugin.c)
  target_link_libraries(guest_plugin PRIVATE filch::filch)
  add_test(NAME guest_unloading_plugin COMMAND guest_unloading $<TARGET_FILE:guest_plugin>)

  set(shared "${CMAKE_CURRENT_BINARY_DIR}/shared")
  add_test(NAME guest_unloading_library COMMAND "${CMAKE_CTEST_COMMAND}"
    --build-and-test "${PROJECT_SOURCE_DIR}" "${shared}" --build-generator "${CMAKE_GENERATOR}"
    --build-target filch --build-noclean
    --build-options -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_TYPE=Debug
    --test-command $<TARGET_FILE:guest_unloading> "${shared}/libfilch.so")
  set_tests_properties(guest_unloading_plugin guest_unloading_library PROPERTIES
    LABELS install TIMEOUT 180)
endif()
