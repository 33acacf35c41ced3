# What `cmake --install` puts in place. The installed tree may be moved as a whole.
include(CMakePackageConfigHelpers)

install(TARGETS filch EXPORT filch INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES ${FILCH_PUBLIC_HEADERS} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/filch")
add_subdirectory("${filch_SOURCE_DIR}/docs/man" man)

# For find_package(filch).
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/filch")
get_target_property(library_type filch TYPE)
configure_file("${CMAKE_CURRENT_LIST_DIR}/filch-config.cmake.in" filch-config.cmake @ONLY)
write_basic_package_version_file(filch-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT filch NAMESPACE filch:: FILE filch-targets.cmake DESTINATION "${package_dir}")
install(FILES
  "${filch_BINARY_DIR}/filch-config.cmake"
  "${filch_BINARY_DIR}/filch-config-version.cmake"
  "${CMAKE_CURRENT_LIST_DIR}/FindFilchUrcu.cmake"
  DESTINATION "${package_dir}")

# For pkg-config. The archive needs liburcu whether or not the user asks for --static.
file(RELATIVE_PATH pc_to_includedir
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(pc_urcu "Libs.private: -lurcu-bp -lurcu-common")
if(library_type STREQUAL "STATIC_LIBRARY")
  string(APPEND pc_urcu "\nRequires: liburcu-bp")
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/filch.pc.in" filch.pc @ONLY)
install(FILES "${filch_BINARY_DIR}/filch.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
