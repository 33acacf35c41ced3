set(os "${PROJECT_SOURCE_DIR}/runtime/os")
filch_add_unit_test(os
  SOURCES cgroup_test.c cpu_count_test.c machine.c "${os}/cgroup.c" "${os}/cpu_count.c")
target_include_directories(os PRIVATE ${FILCH_INCLUDE_DIRS})
# These two calls reach the made-up machine of machine.c instead.
target_link_options(os PRIVATE LINKER:--wrap=sched_getaffinity,--wrap=filch_cgroup_cpu_limit)
