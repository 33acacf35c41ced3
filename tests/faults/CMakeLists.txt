# Fails the Nth request for memory, a thread or a descriptor, for every N. See main.c.
add_library(filch_intercept OBJECT intercept.c)
target_include_directories(filch_intercept PUBLIC ..)
foreach(call IN ITEMS malloc calloc realloc aligned_alloc posix_memalign free malloc_trim mmap munmap
                      pthread_create eventfd)
  target_link_options(filch_intercept INTERFACE LINKER:--wrap=${call})
endforeach()

# In the shaken copy, containers outgrow their memory after a few tasks.
add_executable(faults main.c)
target_link_libraries(faults PRIVATE filch_intercept filch_shaken filch_property_world)
target_link_options(faults PRIVATE LINKER:--wrap=filch_watch_begin,--wrap=filch_interrupt_fd)
# qemu translates the program afresh in each of a sweep's processes, so it gets the shortest sweep.
if(CMAKE_CROSSCOMPILING)
  set(only no_descriptor)
endif()
add_test(NAME faults COMMAND faults --seconds 0 ${only})
set_tests_properties(faults PROPERTIES LABELS stress TIMEOUT 240)
add_test(NAME faults_long COMMAND faults --seconds 30)
set_tests_properties(faults_long PROPERTIES LABELS long TIMEOUT 900)
