# The target `filch`, and filch_add_variant() for the copies of it that tests use.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
find_package(FilchUrcu REQUIRED)
find_package(Threads REQUIRED)

set(FILCH_INCLUDE_DIRS "${filch_SOURCE_DIR}/runtime/include" "${filch_SOURCE_DIR}/api/include")
list(TRANSFORM FILCH_INCLUDE_DIRS APPEND "/filch/*.h" OUTPUT_VARIABLE header_patterns)
file(GLOB FILCH_PUBLIC_HEADERS CONFIGURE_DEPENDS ${header_patterns})
file(GLOB FILCH_SOURCES CONFIGURE_DEPENDS
  "${filch_SOURCE_DIR}/deques/*.c"
  "${filch_SOURCE_DIR}/runtime/*.c"
  "${filch_SOURCE_DIR}/runtime/os/*.c"
  "${filch_SOURCE_DIR}/api/*.c")

# Builds the library's sources as NAME. SCOPE says whether the internal headers, and what they
# need, are PRIVATE or PUBLIC. Further arguments go to add_library().
function(filch_add_library name scope)
  add_library(${name} ${ARGN} ${FILCH_SOURCES})
  set_target_properties(${name} PROPERTIES
    C_STANDARD 11
    C_STANDARD_REQUIRED ON
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${name}
    PUBLIC "$<BUILD_INTERFACE:${FILCH_INCLUDE_DIRS}>"
    ${scope} "${filch_SOURCE_DIR}")
  target_compile_definitions(${name} ${scope} _GNU_SOURCE FILCH_NO_INLINE)
  # Moving a two-word entry as one vector, just after it was stored as two words, stalls the load.
  target_compile_options(${name} PRIVATE -fno-semantic-interposition -fno-tree-slp-vectorize)
  target_link_libraries(${name} PUBLIC Threads::Threads ${scope} filch::urcu)
endfunction()

# filch_add_variant(NAME [DEFINITION...]): a static copy of the library, compiled with extra
# definitions. What links to it gets those definitions, and may use the internal headers.
function(filch_add_variant name)
  filch_add_library(${name} PUBLIC STATIC EXCLUDE_FROM_ALL)
  target_compile_definitions(${name} PUBLIC ${ARGN})
endfunction()

filch_add_library(filch PRIVATE)
add_library(filch::filch ALIAS filch)

# nodelete: threads that have used filch run its destructors, and liburcu's, when they exit, which
# may be after dlclose(). A plug-in that links the static archive needs it too.
if(NOT BUILD_SHARED_LIBS)
  target_link_options(filch INTERFACE LINKER:-z,nodelete)
else()
  set(version_script "${CMAKE_CURRENT_LIST_DIR}/filch.map")
  set_target_properties(filch PROPERTIES
    VERSION ${filch_VERSION}
    SOVERSION ${filch_VERSION_MAJOR}
    LINK_DEPENDS "${version_script}")
  target_link_options(filch PRIVATE
    "LINKER:--version-script=${version_script}" LINKER:-z,nodelete LINKER:-Bsymbolic-functions)

  # Not for the static archive: one made of a compiler's own bytecode is of no use to another.
  if(NOT CMAKE_BUILD_TYPE MATCHES "^(Debug|Checked)$")
    include(CheckIPOSupported)
    check_ipo_supported(RESULT has_lto LANGUAGES C)
    set_target_properties(filch PROPERTIES
      INTERPROCEDURAL_OPTIMIZATION_RELEASE ${has_lto}
      INTERPROCEDURAL_OPTIMIZATION_RELWITHDEBINFO ${has_lto})
  endif()
endif()
