/* runtime/os/cgroup.h: the CPU quota that control groups put on this process. */
#ifndef FILCH_OS_CGROUP_H
#define FILCH_OS_CGROUP_H

#include <limits.h>

#define CGROUP_NO_LIMIT INT_MAX

/* The tightest quota of this process's cgroup and those above it, v1 or v2, in CPUs rounded up.
 * A file that is missing or malformed sets no limit. Every path is looked up under `root`, which
 * is "" for the real system. */
int filch_cgroup_cpu_limit(const char *root);

#endif
