# Toolchain file: builds for aarch64 against -DCMAKE_SYSROOT=FOLDER (see make-sysroot), and runs
# the tests under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

find_program(FILCH_QEMU qemu-aarch64 REQUIRED)
# A plain ARMv8.0 core: qemu's default has pointer authentication, which is slow to emulate.
set(CMAKE_CROSSCOMPILING_EMULATOR "${FILCH_QEMU}" -cpu cortex-a72 -L "${CMAKE_SYSROOT}")
