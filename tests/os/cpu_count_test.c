/* tests/os/cpu_count_test.c: filch_cpu_count() against affinity masks and quotas. */
#include "tests/os/machine.h"

#include <criterion/criterion.h>
#include <filch/base.h>
#include <sched.h>
#include <unistd.h>

TestSuite(cpu_count, .init = machine_create, .fini = machine_destroy, .timeout = 10);

static void set_quota(const char *quota)
{
    machine_join("0::/\n", V2_MOUNT);
    machine_write("/sys/fs/cgroup/cpu.max", quota);
}

Test(cpu_count, follows_the_real_affinity_mask_as_it_changes)
{
    cpu_set_t mask;
    cr_assert_eq(sched_getaffinity(0, sizeof mask, &mask), 0);
    cr_expect_eq(filch_cpu_count(), CPU_COUNT(&mask));

    CPU_ZERO(&mask);
    CPU_SET(sched_getcpu(), &mask);
    cr_assert_eq(sched_setaffinity(0, sizeof mask, &mask), 0);
    cr_expect_eq(filch_cpu_count(), 1);
}

Test(cpu_count, reads_a_mask_wider_than_cpu_set_t)
{
    machine_set_cpus(8192, 1500);
    cr_expect_eq(filch_cpu_count(), 1500);
}

Test(cpu_count, counts_the_online_cpus_if_the_mask_is_withheld)
{
    machine_set_cpus(64, 0);
    cr_expect_eq(filch_cpu_count(), sysconf(_SC_NPROCESSORS_ONLN));
}

Test(cpu_count, a_quota_of_two_on_a_host_of_64_gives_two)
{
    machine_set_cpus(64, 64);
    set_quota("200000 100000\n");
    cr_expect_eq(filch_cpu_count(), 2);
}

Test(cpu_count, a_mask_tighter_than_the_quota_wins)
{
    machine_set_cpus(64, 3);
    set_quota("800000 100000\n");
    cr_expect_eq(filch_cpu_count(), 3);
}

Test(cpu_count, reads_the_quota_once)
{
    machine_set_cpus(64, 64);
    set_quota("400000 100000\n");
    cr_assert_eq(filch_cpu_count(), 4);
    set_quota("900000 100000\n");
    cr_expect_eq(filch_cpu_count(), 4);
}
