# The behaviour of <filch/filch.h>. A test named after a rule, such as B1, checks that rule of
# docs/contract.md.
filch_add_unit_test(runtime_pool
  SOURCES admission.c arguments.c fairness.c hooks.c lifecycle.c policies.c reentry.c sizing.c
          stats.c suspend.c thread_factory.c
  LIBRARIES filch_test_support)
filch_add_unit_test(runtime_futures
  SOURCES futures.c interrupts.c periodic.c timers.c
  LIBRARIES filch_test_support)
filch_add_unit_test(runtime_parallel
  SOURCES blocking.c fork_join.c groups.c loops.c reductions.c suspend.c
  LIBRARIES filch_test_support)

# A sanitizer keeps freed memory for itself, so the process's size would say nothing about filch.
if(NOT FILCH_SANITIZE)
  filch_add_unit_test(runtime_footprint SOURCES footprint.c LIBRARIES filch_test_support)
endif()
