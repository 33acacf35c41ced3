/* tests/os/cgroup_test.c: the cgroup reader on v1, v2, nested, fractional and malformed files. */
#include "runtime/os/cgroup.h"
#include "tests/os/machine.h"

#include <criterion/criterion.h>
#include <stdio.h>

#define V1_MOUNT "37 36 0:33 / /cg/cpu rw,relatime - cgroup cgroup rw,cpu,cpuacct\n"
#define COUNT(array) (sizeof(array) / sizeof *(array))

TestSuite(cgroup, .init = machine_create, .fini = machine_destroy, .timeout = 10);

static int limit(void)
{
    return filch_cgroup_cpu_limit("");
}

static int limit_with_v2_quota(const char *quota)
{
    machine_join("0::/app\n", V2_MOUNT);
    machine_write("/sys/fs/cgroup/app/cpu.max", quota);
    return limit();
}

static int limit_with_v1_quota(const char *quota, const char *period)
{
    machine_join("5:memory:/other\n4:cpu,cpuacct:/app\n", V1_MOUNT);
    machine_write("/cg/cpu/app/cpu.cfs_quota_us", quota);
    machine_write("/cg/cpu/app/cpu.cfs_period_us", period);
    return limit();
}

Test(cgroup, missing_files_set_no_limit)
{
    cr_expect_eq(limit(), CGROUP_NO_LIMIT);
    machine_write("/proc/self/cgroup", "0::/app\n");
    cr_expect_eq(limit(), CGROUP_NO_LIMIT);
    machine_write("/proc/self/mountinfo", V2_MOUNT);
    cr_expect_eq(limit(), CGROUP_NO_LIMIT);
}

Test(cgroup, v2_quota)
{
    cr_expect_eq(limit_with_v2_quota("400000 100000\n"), 4);
    cr_expect_eq(limit_with_v2_quota("30000 10000"), 3);
    cr_expect_eq(limit_with_v2_quota("max 100000\n"), CGROUP_NO_LIMIT);
}

Test(cgroup, v1_quota)
{
    cr_expect_eq(limit_with_v1_quota("300000\n", "50000\n"), 6);
    cr_expect_eq(limit_with_v1_quota("-1\n", "100000\n"), CGROUP_NO_LIMIT);
}

Test(cgroup, a_fraction_rounds_up)
{
    cr_expect_eq(limit_with_v2_quota("1000 100000\n"), 1);
    cr_expect_eq(limit_with_v2_quota("100000 100000\n"), 1);
    cr_expect_eq(limit_with_v2_quota("100001 100000\n"), 2);
    cr_expect_eq(limit_with_v1_quota("250000\n", "100000\n"), 3);
}

Test(cgroup, a_huge_quota_does_not_overflow)
{
    cr_expect_eq(limit_with_v2_quota("9223372036854775807 1\n"), CGROUP_NO_LIMIT);
    cr_expect_eq(limit_with_v2_quota("9223372036854775807 9223372036854775806\n"), 2);
}

Test(cgroup, the_tightest_of_nested_v2_groups_counts)
{
    machine_join("0::/a/b/c\n", V2_MOUNT);
    machine_write("/sys/fs/cgroup/a/b/c/cpu.max", "800000 100000\n");
    machine_write("/sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
    machine_write("/sys/fs/cgroup/a/sibling/cpu.max", "100000 100000\n");
    machine_write("/sys/fs/cpu.max", "100000 100000\n"); /* above the mount point */
    cr_expect_eq(limit(), 8);
    machine_write("/sys/fs/cgroup/a/cpu.max", "500000 100000\n");
    cr_expect_eq(limit(), 5);
    machine_write("/sys/fs/cgroup/cpu.max", "300000 100000\n");
    cr_expect_eq(limit(), 3);
}

Test(cgroup, an_enclosing_v1_group_counts)
{
    machine_write("/cg/cpu/cpu.cfs_quota_us", "200000\n");
    machine_write("/cg/cpu/cpu.cfs_period_us", "100000\n");
    cr_expect_eq(limit_with_v1_quota("-1\n", "100000\n"), 2);
}

Test(cgroup, a_hybrid_host_has_its_quota_in_v1)
{
    cr_assert_eq(limit_with_v1_quota("200000\n", "100000\n"), 2);
    machine_join("4:cpu,cpuacct:/app\n0::/app\n", V2_MOUNT V1_MOUNT);
    cr_expect_eq(limit(), 2);
}

Test(cgroup, cpuset_and_cpuacct_are_not_cpu)
{
    cr_assert_eq(limit_with_v1_quota("200000\n", "100000\n"), 2);
    machine_join("3:cpuset:/app\n2:cpuacct:/app\n", V1_MOUNT);
    cr_expect_eq(limit(), CGROUP_NO_LIMIT);
    machine_join("4:cpu:/app\n", "37 36 0:33 / /cg/cpu rw - cgroup cgroup rw,cpuset\n");
    cr_expect_eq(limit(), CGROUP_NO_LIMIT);
}

Test(cgroup, a_container_mounts_only_its_own_subtree)
{
    const char *mount = "30 24 0:26 /pods/p1 /cg ro - cgroup2 cgroup2 rw\n";
    machine_write("/cg/cpu.max", "400000 100000\n");
    machine_write("/cg/inner/cpu.max", "200000 100000\n");
    machine_join("0::/pods/p1\n", mount);
    cr_expect_eq(limit(), 4);
    machine_join("0::/pods/p1/inner\n", mount);
    cr_expect_eq(limit(), 2);
    machine_join("0::/pods/p10\n", mount);
    cr_expect_eq(limit(), CGROUP_NO_LIMIT);
}

Test(cgroup, a_group_outside_the_namespace_is_not_under_its_quota)
{
    machine_join("0::/../elsewhere\n", V2_MOUNT);
    machine_write("/sys/fs/cgroup/cpu.max", "200000 100000\n");
    cr_expect_eq(limit(), CGROUP_NO_LIMIT);
}

Test(cgroup, paths_may_hold_spaces_and_colons)
{
    machine_join("0::/a:b c\n", "30 24 0:26 / /my\\040groups rw - cgroup2 none rw\n");
    machine_write("/my groups/a:b c/cpu.max", "700000 100000\n");
    cr_expect_eq(limit(), 7);
}

Test(cgroup, a_malformed_quota_sets_no_limit)
{
    const char *quotas[] = {"",
                            "\n",
                            "200000\n",
                            "200000 0\n",
                            "0 100000\n",
                            "2x 1",
                            "2 1x\n",
                            "-2 -1\n",
                            "2 1 1\n",
                            "1.5 1\n",
                            "two 1",
                            "2 max",
                            "1 99999999999999999999\n"};
    for (size_t i = 0; i < COUNT(quotas); i++)
        cr_expect_eq(limit_with_v2_quota(quotas[i]), CGROUP_NO_LIMIT, "on '%s'", quotas[i]);
    cr_expect_eq(limit_with_v1_quota("200000\n", "0\n"), CGROUP_NO_LIMIT);
    cr_expect_eq(limit_with_v1_quota("200000\n", ""), CGROUP_NO_LIMIT);
}

Test(cgroup, malformed_lines_are_skipped)
{
    machine_join("\nnonsense\n0:\n::\n0::app\n0::/app",
                 "\n - \n1 2 - cgroup2 none rw\n1 2 3 / /x rw - cgroup\n"
                 "1 2 3 /\\ /x\\04 rw - cgroup2 none rw\n" V2_MOUNT);
    machine_write("/sys/fs/cgroup/app/cpu.max", "200000 100000\n");
    cr_expect_eq(limit(), 2);
}

Test(cgroup, lines_longer_than_any_path_are_skipped)
{
    static char memberships[3 * PATH_MAX], mounts[3 * PATH_MAX];
    snprintf(memberships, sizeof memberships, "0::/%0*d\n0::/app\n", 2 * PATH_MAX, 0);
    snprintf(mounts, sizeof mounts, "1 2 3 / / rw - overlay x %0*d\n" V2_MOUNT, 2 * PATH_MAX, 0);
    machine_join(memberships, mounts);
    machine_write("/sys/fs/cgroup/app/cpu.max", "200000 100000\n");
    cr_expect_eq(limit(), 2);
}
