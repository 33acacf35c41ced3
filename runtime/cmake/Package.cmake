# `cpack -G DEB` packs what `cmake --install` would install. For the full package, configure with
# -DCMAKE_INSTALL_PREFIX=/usr -DBUILD_SHARED_LIBS=ON -DFILCH_BUILD_PERF=ON.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The filch project" CACHE STRING "The maintainer that a package names")
set(CPACK_PACKAGE_DESCRIPTION "filch runs tasks, futures, timers, fork-join and parallel loops
on an elastic pool of threads, without a mutex. This package holds the C library,
its headers and its man pages.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${filch_BINARY_DIR}")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
if(NOT BUILD_SHARED_LIBS)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS liburcu-dev)
endif()

include(CPack)
