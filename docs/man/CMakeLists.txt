# Makes the man pages from the public headers, and installs them.
find_program(FILCH_AWK NAMES awk mawk gawk)
mark_as_advanced(FILCH_AWK)
if(NOT FILCH_AWK)
  message(STATUS "filch: there is no awk, so no man pages will be installed")
  return()
endif()

set(pages "${CMAKE_CURRENT_BINARY_DIR}/pages")
set(generator "${CMAKE_CURRENT_SOURCE_DIR}/generate.awk")
add_custom_command(OUTPUT "${pages}/man7/filch.7"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${pages}"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${pages}/man3" "${pages}/man7"
  COMMAND "${FILCH_AWK}" -v "out=${pages}" -v "version=${filch_VERSION}" -f "${generator}"
    ${FILCH_PUBLIC_HEADERS}
  DEPENDS "${generator}" ${FILCH_PUBLIC_HEADERS}
  COMMENT "Generating the man pages"
  VERBATIM)
add_custom_target(filch_man ALL DEPENDS "${pages}/man7/filch.7")
install(DIRECTORY "${pages}/" DESTINATION "${CMAKE_INSTALL_MANDIR}")
