# Builds a runner for each third-party pool that is installed, and adds its version to `software`.
# Nothing is downloaded. filch-perf names the package for any that is missing.
include(CheckLanguage)

check_language(CXX)
pkg_check_modules(TBB QUIET IMPORTED_TARGET tbb>=2021)
if(CMAKE_CXX_COMPILER AND TBB_FOUND)
  enable_language(CXX)
  add_runner(tbb PkgConfig::TBB)
  target_compile_features(perf_runner_tbb PRIVATE cxx_std_17)
  list(APPEND software "oneTBB ${TBB_VERSION}")
endif()

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  add_runner(openmp OpenMP::OpenMP_C)
  list(APPEND software "OpenMP ${OpenMP_C_VERSION}")
endif()

pkg_check_modules(GLIB QUIET IMPORTED_TARGET glib-2.0)
if(GLIB_FOUND)
  add_runner(glib PkgConfig::GLIB)
  list(APPEND software "GLib ${GLIB_VERSION}")
endif()

pkg_check_modules(LIBUV QUIET IMPORTED_TARGET libuv)
if(LIBUV_FOUND)
  add_runner(libuv PkgConfig::LIBUV)
  list(APPEND software "libuv ${LIBUV_VERSION}")
endif()

find_package(Java 17 QUIET COMPONENTS Development)
if(Java_FOUND)
  include(UseJava)
  file(GLOB java_sources "${CMAKE_CURRENT_LIST_DIR}/jdk/*.java")
  add_jar(perf_runner_jdk ${java_sources} OUTPUT_NAME jdk OUTPUT_DIR "${support_build}")
  configure_file("${CMAKE_CURRENT_LIST_DIR}/jdk/launch" "${support_build}/jdk" COPYONLY)
  add_dependencies(filch-perf perf_runner_jdk)
  list(APPEND software "JDK ${Java_VERSION_STRING}")
endif()

set(crates /usr/share/cargo/registry) # where Debian's librust-*-dev packages put them
file(GLOB rayon RELATIVE "${crates}" "${crates}/rayon-1.*")
file(GLOB tokio RELATIVE "${crates}" "${crates}/tokio-1.*")
find_program(CARGO cargo)
if(CARGO AND rayon AND tokio)
  set(rust_build "${CMAKE_CURRENT_BINARY_DIR}/rust")
  file(GLOB rust_sources "${CMAKE_CURRENT_LIST_DIR}/rust/*.rs")
  configure_file("${CMAKE_CURRENT_LIST_DIR}/rust/Cargo.toml.in" "${rust_build}/Cargo.toml" @ONLY)
  add_custom_command(OUTPUT "${support_build}/rust"
    COMMAND "${CARGO}" build --quiet --release --offline --target-dir target
      --config "source.crates-io.replace-with='debian'"
      --config "source.debian.directory='${crates}'"
    COMMAND "${CMAKE_COMMAND}" -E copy target/release/rust "${support_build}/rust"
    DEPENDS ${rust_sources} "${rust_build}/Cargo.toml"
    WORKING_DIRECTORY "${rust_build}"
    COMMENT "Building the runner for Rayon and Tokio"
    VERBATIM)
  add_custom_target(perf_runner_rust DEPENDS "${support_build}/rust")
  add_dependencies(filch-perf perf_runner_rust)
  string(REPLACE "rayon-" "Rayon " rayon "${rayon}")
  string(REPLACE "tokio-" "Tokio " tokio "${tokio}")
  list(APPEND software ${rayon} ${tokio})
endif()
