# filch-perf, and the runners that it starts: one program for each kind of pool.
option(FILCH_PERF_PEERS "Build runners for the third-party pools that are installed" ON)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON QUIET IMPORTED_TARGET jansson)
pkg_check_modules(ZLIB QUIET IMPORTED_TARGET zlib)
if(NOT JANSSON_FOUND OR NOT ZLIB_FOUND)
  message(FATAL_ERROR "filch-perf needs Jansson and zlib (libjansson-dev and zlib1g-dev).")
endif()

# Relative to filch-perf, in the build tree and in an installation alike.
set(support_folder ../libexec/filch-perf)
get_filename_component(support_build "${CMAKE_CURRENT_BINARY_DIR}/${support_folder}" ABSOLUTE)
get_filename_component(support_install "${CMAKE_INSTALL_BINDIR}" DIRECTORY)
string(JOIN / support_install ${support_install} libexec/filch-perf)

add_library(perf_basics STATIC basics.c)
target_include_directories(perf_basics PUBLIC .)
target_compile_definitions(perf_basics PUBLIC _GNU_SOURCE)
target_link_libraries(perf_basics PUBLIC Threads::Threads m)

add_library(perf_workloads STATIC
  workloads/footprint.c workloads/jobs.c workloads/latency.c workloads/parallel.c
  workloads/problems.c workloads/promise.c workloads/runner.c workloads/tally.c workloads/tasks.c)
target_include_directories(perf_workloads PUBLIC workloads)
target_link_libraries(perf_workloads PUBLIC perf_basics PRIVATE PkgConfig::ZLIB)
# Shared code then runs at one speed in every runner, wherever the linker puts it.
target_compile_options(perf_workloads PUBLIC -falign-functions=64 PRIVATE -falign-loops=32)

# add_runner(NAME [LIBRARY...]) builds contestants/NAME.c or .cpp.
function(add_runner name)
  set(source contestants/${name}.c)
  if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
    set(source contestants/${name}.cpp)
  endif()
  add_executable(perf_runner_${name} ${source})
  target_link_libraries(perf_runner_${name} PRIVATE perf_workloads ${ARGN})
  set_target_properties(perf_runner_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${support_build}")
  add_dependencies(filch-perf perf_runner_${name})
endfunction()

add_library(perf_driver STATIC
  driver/cells.c driver/child.c driver/judge.c driver/machine.c driver/measure.c driver/options.c
  driver/report.c driver/results.c driver/roster.c driver/sweep.c driver/table.c)
target_include_directories(perf_driver PUBLIC driver)
target_compile_definitions(perf_driver PRIVATE SUPPORT_FOLDER="${support_folder}")
target_link_libraries(perf_driver PUBLIC perf_basics filch::filch PRIVATE PkgConfig::JANSSON)

add_executable(filch-perf driver/main.c)
target_link_libraries(filch-perf PRIVATE perf_driver)
configure_file(charts.gp "${support_build}/charts.gp" COPYONLY)

add_runner(filch filch::filch)
target_sources(perf_runner_filch PRIVATE contestants/filch_calls.c contestants/filch_timing.c)
add_runner(mutex)
add_runner(serial)
add_runner(textbook)
add_runner(thread)

if(BUILD_SHARED_LIBS)
  set(software "filch ${PROJECT_VERSION} (shared)")
else()
  set(software "filch ${PROJECT_VERSION} (static)")
endif()
list(APPEND software "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} (${CMAKE_BUILD_TYPE})")
# Sanitizers see races in libraries that were not built for them.
if(FILCH_PERF_PEERS AND NOT FILCH_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  include(contestants/Peers.cmake)
endif()
list(JOIN software ", " software)
target_compile_definitions(filch-perf PRIVATE SOFTWARE="${software}")

# Third-party peers are not installed, so that a package of filch does not depend on them.
function(find_library_from folder target)
  file(RELATIVE_PATH to_libraries "${folder}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}")
endfunction()
find_library_from("${CMAKE_INSTALL_FULL_BINDIR}" filch-perf)
find_library_from("${CMAKE_INSTALL_FULL_BINDIR}/${support_folder}" perf_runner_filch)
if(FILCH_INSTALL)
  install(TARGETS filch-perf)
  install(TARGETS perf_runner_filch perf_runner_mutex perf_runner_serial perf_runner_textbook
    perf_runner_thread DESTINATION "${support_install}")
  install(FILES charts.gp DESTINATION "${support_install}")
endif()

# Sanitizers change what there is to count.
if(NOT FILCH_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(counts)
endif()
if(BUILD_TESTING AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(tests)
endif()
