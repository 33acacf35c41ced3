/* tests/os/machine.c: keeps a made-up machine in a temporary folder, and answers for its kernel. */
#include "tests/os/machine.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int __real_sched_getaffinity(pid_t thread, size_t size, cpu_set_t *mask);
int __wrap_sched_getaffinity(pid_t thread, size_t size, cpu_set_t *mask);
int __real_filch_cgroup_cpu_limit(const char *root);
int __wrap_filch_cgroup_cpu_limit(const char *root);

static char folder[] = "/tmp/filch-machine-XXXXXX";
static int possible_cpus, allowed_cpus;

void machine_create(void)
{
    cr_assert_not_null(mkdtemp(folder));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void machine_destroy(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void machine_write(const char *path, const char *text)
{
    char full[PATH_MAX];
    snprintf(full, sizeof full, "%s%s", folder, path);
    for (char *slash = full + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        cr_assert(mkdir(full, 0700) == 0 || errno == EEXIST);
        *slash = '/';
    }
    FILE *file = fopen(full, "w");
    cr_assert_not_null(file);
    fputs(text, file);
    cr_assert_eq(fclose(file), 0);
}

void machine_join(const char *memberships, const char *mounts)
{
    machine_write("/proc/self/cgroup", memberships);
    machine_write("/proc/self/mountinfo", mounts);
}

void machine_set_cpus(int possible, int allowed)
{
    possible_cpus = possible;
    allowed_cpus = allowed;
}

int __wrap_sched_getaffinity(pid_t thread, size_t size, cpu_set_t *mask)
{
    if (possible_cpus == 0)
        return __real_sched_getaffinity(thread, size, mask);
    if (allowed_cpus == 0 || size * CHAR_BIT < (size_t)possible_cpus) {
        errno = allowed_cpus == 0 ? EPERM : EINVAL;
        return -1;
    }
    CPU_ZERO_S(size, mask);
    for (int cpu = possible_cpus - allowed_cpus; cpu < possible_cpus; cpu++)
        CPU_SET_S(cpu, size, mask);
    return 0;
}

int __wrap_filch_cgroup_cpu_limit(const char *root)
{
    cr_assert_str_empty(root);
    return __real_filch_cgroup_cpu_limit(folder);
}
