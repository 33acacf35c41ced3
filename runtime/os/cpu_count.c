/* runtime/os/cpu_count.c: how many CPUs the calling thread may use. */
#include <filch/base.h>

#include "runtime/os/cgroup.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    LARGEST_MASK = 1 << 20
};

/* The CPUs in this thread's affinity mask, or -errno; -EINVAL if the mask is wider than `bits`. */
static int count_in_mask(int bits)
{
    cpu_set_t *mask = CPU_ALLOC(bits);
    if (!mask)
        return -ENOMEM;
    size_t size = CPU_ALLOC_SIZE(bits);
    int count = sched_getaffinity(0, size, mask) == 0 ? CPU_COUNT_S(size, mask) : -errno;
    CPU_FREE(mask);
    return count;
}

static int allowed_cpus(void)
{
    int count = -EINVAL;
    for (int bits = CPU_SETSIZE; count == -EINVAL && bits <= LARGEST_MASK; bits *= 2)
        count = count_in_mask(bits);
    if (count < 1)
        count = (int)sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : count;
}

static int quota_cpus(void)
{
    /* Relaxed: it publishes nothing else, and threads that race here all store the same. */
    static atomic_int known;
    int quota = atomic_load_explicit(&known, memory_order_relaxed);
    if (quota == 0) {
        quota = filch_cgroup_cpu_limit("");
        atomic_store_explicit(&known, quota, memory_order_relaxed);
    }
    return quota;
}

int filch_cpu_count(void)
{
    int allowed = allowed_cpus();
    int quota = quota_cpus();
    return quota < allowed ? quota : allowed;
}
