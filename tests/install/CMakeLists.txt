# Each way of installing and consuming filch, from a copy of the sources outside the checkout.
if(CMAKE_CROSSCOMPILING OR FILCH_SANITIZE)
  return()
endif()

# add_route(NAME [AFTER route...]): runs `check NAME`, once the routes that it builds on have run.
function(add_route name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "AFTER")
  list(TRANSFORM arg_AFTER PREPEND install_)
  add_test(NAME install_${name}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" ${name} "${CMAKE_CURRENT_BINARY_DIR}/scratch")
  set_tests_properties(install_${name} PROPERTIES LABELS install TIMEOUT 300
    FIXTURES_SETUP install_${name} FIXTURES_REQUIRED "${arg_AFTER}")
endfunction()

add_route(sources)
add_route(shared AFTER sources)
add_route(static AFTER sources)
foreach(route fetch_content add_subdirectory missing_liburcu abi)
  add_route(${route} AFTER sources)
endforeach()
foreach(route find_package pkg_config symbols)
  add_route(${route} AFTER sources shared static)
endforeach()
foreach(route headers ctypes man_pages deb)
  add_route(${route} AFTER sources shared)
endforeach()

add_route(clean_up)
set_tests_properties(install_clean_up PROPERTIES FIXTURES_SETUP "" FIXTURES_CLEANUP install_sources)

# Never built here: this gives clang-tidy its compile command.
add_library(install_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.c)
target_link_libraries(install_consumer PRIVATE filch)
