# The differential test: random scripts, played on filch and on the JDK's ThreadPoolExecutor.
if(FILCH_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(Java 17 QUIET COMPONENTS Runtime Development)
if(NOT Java_FOUND)
  message(STATUS "No JDK 17 or later: skipping the differential test (install default-jdk-headless)")
  return()
endif()

include(UseJava)
set(CMAKE_JAVA_COMPILE_FLAGS -Xlint:all)
add_jar(differential
  SOURCES Differential.java FilchPool.java JdkPool.java JdkTask.java Rest.java Script.java
  ENTRY_POINT Differential)
get_target_property(jar differential JAR_FILE)

add_executable(differential_driver driver.c)
add_executable(differential_faulty_driver driver.c faults.c)
foreach(driver differential_driver differential_faulty_driver)
  target_link_libraries(${driver} PRIVATE filch::filch)
  target_compile_definitions(${driver} PRIVATE _GNU_SOURCE)
endforeach()
target_link_options(differential_faulty_driver PRIVATE
  LINKER:--wrap=filch_new_thread_pool_executor,--wrap=filch_future_cancel,--wrap=filch_shutdown_now)

function(add_differential_test name label timeout scripts driver)
  add_test(NAME differential.${name}
    COMMAND ${Java_JAVA_EXECUTABLE} -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -jar ${jar}
            1 ${scripts} $<TARGET_FILE:${driver}>)
  set_tests_properties(differential.${name} PROPERTIES LABELS ${label} TIMEOUT ${timeout})
endfunction()

set(scripts 400)
add_differential_test(agrees_with_jdk differential 180 ${scripts} differential_driver)
add_differential_test(soak long 3600 20000 differential_driver)

# These play the same seeds as agrees_with_jdk, so a mismatch here is the planted fault's doing.
foreach(fault bound_off_by_one lost_interrupt hand_back_out_of_order)
  add_differential_test(catches_${fault} differential 180 ${scripts} differential_faulty_driver)
  set_tests_properties(differential.catches_${fault} PROPERTIES
    ENVIRONMENT PLANTED_FAULT=${fault}
    PASS_REGULAR_EXPRESSION "The script with seed [0-9]+:.*Mismatch in")
endforeach()
