# The model checks: see README.md.
if(FILCH_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

enable_language(CXX)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_path(RELACY_INCLUDE_DIR relacy/relacy.hpp)
find_program(SPIN spin)
if(NOT RELACY_INCLUDE_DIR OR NOT SPIN)
  message(FATAL_ERROR "The model checks need relacy-dev and spin. Install them, or use tests/run.")
endif()

add_library(model_settings INTERFACE)
target_include_directories(model_settings BEFORE INTERFACE shim ${FILCH_INCLUDE_DIRS})
target_include_directories(model_settings SYSTEM INTERFACE "${FILCH_URCU_INCLUDE_DIR}")
# FILCH_NO_INLINE picks the library's copy of fork and join, which has the checker's atomics.
target_compile_definitions(model_settings INTERFACE FILCH_NO_INLINE
  FILCH_DEQUE_FIRST_SIZE=2 FILCH_DEQUE_PATIENCE=1
  FILCH_SEGMENT_SLOTS=2 FILCH_INJECTOR_PATIENCE=1 FILCH_EVENT_BITS=1)
# Sites are named by their path in the checkout. Fortified builds refuse a longjmp() to a fiber.
target_compile_options(model_settings INTERFACE
  "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=" -U_FORTIFY_SOURCE -Wno-unused-value)

# The code under test: the library but for what checker/host.c replaces, and the scenarios.
file(GLOB under_test CONFIGURE_DEPENDS
  "${PROJECT_SOURCE_DIR}/deques/*.c" "${PROJECT_SOURCE_DIR}/runtime/*.c" scenarios/*.c)
list(FILTER under_test EXCLUDE REGEX "/(deques/platform|runtime/(blocks|loop|pace))\\.c$")
add_library(model_under_test OBJECT ${under_test})
target_link_libraries(model_under_test PRIVATE model_settings)
target_compile_options(model_under_test PRIVATE -O1 -fsanitize=thread)
foreach(call malloc calloc aligned_alloc realloc free pthread_self pthread_join pthread_atfork)
  target_compile_definitions(model_under_test PRIVATE ${call}=model_${call})
endforeach()

add_library(model_relacy OBJECT checker/relacy.cpp)
target_include_directories(model_relacy SYSTEM PRIVATE "${RELACY_INCLUDE_DIR}")
target_compile_features(model_relacy PRIVATE cxx_std_11)
target_compile_options(model_relacy PRIVATE -O2 -U_FORTIFY_SOURCE)

add_executable(filch-model checker/atomic.c checker/host.c checker/main.c checker/memory.c
  checker/report.c checker/scheduler.c)
target_link_libraries(filch-model PRIVATE model_settings model_under_test model_relacy)
# At a fixed address, a seed replays exactly, and addr2line can name the code in a report.
target_link_options(filch-model PRIVATE -no-pie)

# add_model_test(NAME LABEL COMMAND...)
function(add_model_test name label)
  add_test(NAME model.${name} COMMAND ${ARGN})
  set_tests_properties(model.${name} PROPERTIES LABELS ${label} TIMEOUT 300)
  if(label STREQUAL long)
    set_tests_properties(model.${name} PROPERTIES TIMEOUT 1800)
  endif()
endfunction()

add_model_test(scenarios model filch-model --runs 2000)
add_model_test(scenarios_long long filch-model --seed 2001 --runs 50000)

# The checker finds each planted fault, and calls it by its name.
function(expect_finding scenario finding)
  add_model_test(finds_${scenario} model filch-model ${scenario})
  set_tests_properties(model.finds_${scenario} PROPERTIES
    PASS_REGULAR_EXPRESSION "FAILED ${scenario} [^\n]*${finding}")
endfunction()
expect_finding(weak_store "is false")
expect_finding(weak_load "is false")
expect_finding(overtaken_load "is false")
expect_finding(two_light_fences "is false")
expect_finding(data_race "races")
expect_finding(lost_wake_up "deadlock")
expect_finding(early_free "free")
expect_finding(leak "leaked")
expect_finding(endless_spin "livelock")

set(mutate Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/mutate.py" $<TARGET_FILE:filch-model>)
add_model_test(mutants_sample model ${mutate} --only "chase_lev.h|event.c|fence")
add_model_test(mutants long ${mutate})

set(check "${CMAKE_CURRENT_SOURCE_DIR}/spin/check")
set(retirement ${check} retirement CORE=0 MAX=1 PRESTARTED=0 SUBMITTERS=2 FAILED_STARTS=2)
set(shutdown ${check} shutdown CORE=0 MAX=1 TIMEOUTS=1 PRESTARTED=1 SUBMITTERS=1 FAILED_STARTS=1)
add_model_test(retirement model ${retirement})
add_model_test(shutdown model ${shutdown})
add_model_test(retirement_of_two model
  ${check} retirement CORE=2 MAX=2 PRESTARTED=1 SUBMITTERS=1 FAILED_STARTS=1)
add_model_test(retirement_prestarted long
  ${check} retirement CORE=0 MAX=1 PRESTARTED=1 SUBMITTERS=2 FAILED_STARTS=1)
add_model_test(shutdown_of_two long
  ${check} shutdown CORE=2 MAX=2 TIMEOUTS=0 PRESTARTED=1 SUBMITTERS=1 FAILED_STARTS=1)
foreach(fault LAST_WORKER_DOES_NOT_LOOK PUBLISHER_DOES_NOT_LOOK LAST_WORKER_LEAVES_IN_ONE_STEP
    ALIVE_BEFORE_STARTED FAILED_START_KEEPS_COUNT RETIRES_BEFORE_LAUNCHED SLEEPER_DOES_NOT_LOOK)
  add_model_test(retirement_finds_${fault} model ${retirement} FAULT=${fault})
endforeach()
foreach(fault RETIREE_TAKES_NO_HOLD DRAINER_TAKES_NO_HOLD REVIEW_WAKES_NOBODY
    NO_REVIEW_AFTER_ABANDON NO_REVIEW_AFTER_FAILED_START HOOK_DOES_NOT_RECHECK_HOLDS)
  add_model_test(shutdown_finds_${fault} model ${shutdown} FAULT=${fault})
endforeach()
