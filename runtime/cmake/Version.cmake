# Sets FILCH_VERSION from <filch/base.h>, the one place where the version is written.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../include/filch/base.h" FILCH_VERSION
  REGEX "^#define FILCH_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM FILCH_VERSION REPLACE ".* " "")
list(JOIN FILCH_VERSION "." FILCH_VERSION)
