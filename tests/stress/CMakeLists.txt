# Seeded races, as plain programs so that every sanitizer can run them. Each takes --seed N,
# --seconds S and the names of scenarios; see harness.h.
add_library(filch_stress_harness STATIC harness.c ledger.c)
target_link_libraries(filch_stress_harness PUBLIC filch_test_support)

foreach(name IN ITEMS counters lifetimes parallel shutdown timers wakeups)
  add_executable(stress_${name} ${name}.c)
  target_link_libraries(stress_${name} PRIVATE filch_stress_harness)
  add_test(NAME stress_${name} COMMAND stress_${name})
  set_tests_properties(stress_${name} PROPERTIES LABELS stress TIMEOUT 120)
  add_test(NAME soak_${name} COMMAND stress_${name} --seconds 10)
  set_tests_properties(soak_${name} PROPERTIES LABELS long TIMEOUT 300)
endforeach()
