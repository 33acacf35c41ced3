# The containers, each alone. They are compiled here, as a shared library would hide them.
file(GLOB container_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/deques/*.c")
add_library(filch_containers OBJECT ${container_sources})
target_link_libraries(filch_containers PUBLIC filch::urcu)

filch_add_unit_test(deques SOURCES chase_lev.c injector.c
  LIBRARIES filch_containers filch_test_support)

# Each race runs at full speed, and again with tiny rings and segments and random delays.
foreach(name IN ITEMS chase_lev injector)
  add_executable(races_${name} ${name}_races.c ../property/shake.c)
  target_link_libraries(races_${name} PRIVATE filch_containers filch_stress_harness)
  add_executable(races_${name}_shaken ${name}_races.c)
  target_link_libraries(races_${name}_shaken PRIVATE filch_shaken filch_stress_harness)

  foreach(program IN ITEMS races_${name} races_${name}_shaken)
    add_test(NAME ${program} COMMAND ${program})
    set_tests_properties(${program} PROPERTIES LABELS stress TIMEOUT 120)
    add_test(NAME ${program}_long COMMAND ${program} --seconds 20)
    set_tests_properties(${program}_long PROPERTIES LABELS long TIMEOUT 600)
  endforeach()
endforeach()
