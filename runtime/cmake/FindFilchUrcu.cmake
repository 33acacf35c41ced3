# Finds the "bulletproof" flavour of liburcu, as the target filch::urcu.
# It is installed beside filch's package file, as a static filch needs it too.
find_path(FILCH_URCU_INCLUDE_DIR urcu/urcu-bp.h)
find_library(FILCH_URCU_BP_LIBRARY urcu-bp)
find_library(FILCH_URCU_COMMON_LIBRARY urcu-common)
mark_as_advanced(FILCH_URCU_INCLUDE_DIR FILCH_URCU_BP_LIBRARY FILCH_URCU_COMMON_LIBRARY)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(FilchUrcu
  REQUIRED_VARS FILCH_URCU_BP_LIBRARY FILCH_URCU_COMMON_LIBRARY FILCH_URCU_INCLUDE_DIR
  FAIL_MESSAGE "filch needs liburcu. Install liburcu-dev (Debian, Ubuntu), \
userspace-rcu-devel (Fedora) or liburcu (Arch), or add its prefix to CMAKE_PREFIX_PATH.")

if(FilchUrcu_FOUND AND NOT TARGET filch::urcu)
  add_library(filch::urcu INTERFACE IMPORTED)
  set_target_properties(filch::urcu PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${FILCH_URCU_INCLUDE_DIR}"
    INTERFACE_LINK_LIBRARIES "${FILCH_URCU_BP_LIBRARY};${FILCH_URCU_COMMON_LIBRARY}")
endif()
