/* tests/os/machine.h: a made-up machine, with its own /proc, /sys and number of CPUs. */
#ifndef TESTS_OS_MACHINE_H
#define TESTS_OS_MACHINE_H

#define V2_MOUNT "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"

void machine_create(void);
void machine_destroy(void);

/* Writes a file, and makes the folders above it. */
void machine_write(const char *path, const char *text);

/* Sets the text of /proc/self/cgroup and /proc/self/mountinfo. */
void machine_join(const char *memberships, const char *mounts);

/* From now on the kernel seems to have `possible` CPUs, and to allow us the last `allowed`. With
 * none allowed it refuses to say. Until this is called, the real kernel answers. */
void machine_set_cpus(int possible, int allowed);

#endif
