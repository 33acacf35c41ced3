# Random sequences of calls, checked against a record of every task. See main.c for the options.

# The library with a random delay at its atomic steps, and with containers so small that their rare
# paths are common. As objects, it takes the place of the library that filch_test_support brings.
filch_add_library(filch_shaken PUBLIC OBJECT)
target_sources(filch_shaken PRIVATE shake.c)
target_compile_definitions(filch_shaken PUBLIC
  FILCH_SEGMENT_SLOTS=16 FILCH_DEQUE_FIRST_SIZE=16 FILCH_EVENT_BITS=4)
target_compile_options(filch_shaken PUBLIC -include "${CMAKE_CURRENT_SOURCE_DIR}/shaken_atomics.h")

add_library(filch_property_world STATIC moves.c tasks.c world.c)
target_link_libraries(filch_property_world PUBLIC filch_stress_harness)

add_library(filch_property_rounds OBJECT flood.c main.c order.c)
target_link_libraries(filch_property_rounds PUBLIC filch_property_world)

add_executable(property)
target_link_libraries(property PRIVATE filch_shaken filch_property_rounds)
add_test(NAME property COMMAND property --seconds 5)

# The same rounds on the library as it ships.
add_executable(property_unshaken shake.c)
target_link_libraries(property_unshaken PRIVATE filch_property_rounds)
add_test(NAME property_unshaken COMMAND property_unshaken --seconds 2)
set_tests_properties(property property_unshaken PROPERTIES LABELS stress TIMEOUT 120)

add_test(NAME property_soak COMMAND property --tasks 1000000000 --seconds 1200)
set_tests_properties(property_soak PROPERTIES LABELS long TIMEOUT 7200)

# The stress programs aim at particular races, which the delays widen.
foreach(name IN ITEMS lifetimes shutdown wakeups)
  add_executable(shaken_${name} ../stress/${name}.c)
  target_link_libraries(shaken_${name} PRIVATE filch_shaken filch_stress_harness)
  add_test(NAME shaken_${name} COMMAND shaken_${name} --seconds 0.2)
  set_tests_properties(shaken_${name} PROPERTIES LABELS stress TIMEOUT 120)
endforeach()
