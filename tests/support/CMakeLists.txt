# What the tests share. It needs no test framework, so plain executables can link it.
find_package(Threads REQUIRED)

add_library(filch_test_support STATIC check.c pools.c probe.c scenes.c sync.c threads.c)
target_include_directories(filch_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_compile_definitions(filch_test_support PUBLIC _GNU_SOURCE)
target_link_libraries(filch_test_support PUBLIC filch::filch Threads::Threads)
