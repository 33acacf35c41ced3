/* A sandbox that denies membarrier(), from before start-up or from while a pool is busy.
 *
 * A filter cannot be lifted, so each round confines a child of its own.
 */
#include "guest/workout.h"

#include <linux/filter.h>
#include <linux/membarrier.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CONFINED_FLAG "--confined"
/* An idle pool turns to its garbage after half a second. Nothing outside it shows that it has. */
#define TRIM_TIME (700 * FILCH_MILLISECONDS)

static void require_denied(void)
{
    REQUIRE_EQ(syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0), -1);
}

/* On every thread of this process. */
static void deny_membarrier(struct rng *rng)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (rng_one_in(rng, 2) ? EPERM : ENOSYS)),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {COUNT_OF(steps), steps};
    REQUIRE_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    REQUIRE_EQ(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter),
               0);
    require_denied();
}

/* Its deque has been left alone for long enough to need no fence. Then it blocks, with a job that
 * only a thief can run, and that thief is the first to find the heavy fence gone. */
static void *hide_a_job(void *rng)
{
    struct tree tree = {.depth = 12};
    tree_count_leaves(&tree);
    struct gate stolen = {0};
    filch_job job;
    filch_fork(&job, gate_hold, &stolen);
    deny_membarrier(rng);
    REQUIRE_EQ(filch_resize(filch_current_pool(), 2, 2), 0);
    gate_await_arrivals(&stolen, 1);
    gate_open(&stolen);
    return filch_join(&job) == &stolen ? NULL : filch_fail(EIO);
}

static void work_rest_and_work(struct load *load)
{
    load_await_workouts(load, 10);
    load->over = true;
    sleep_for(TRIM_TIME);
    workout(load->pool);
    load_finish(load);
    workout_on_new_pool(fixed_config(FILCH_STEALING, 2));
}

static void from_the_start(struct rng *rng)
{
    pid_t child = start_child();
    if (child == 0) {
        deny_membarrier(rng);
        execl("/proc/self/exe", "seccomp", CONFINED_FLAG, NULL);
        abort();
    }
    require_exit_status(child, 0);
}

static void while_busy(struct rng *rng)
{
    pid_t child = start_child();
    if (child == 0) {
        struct load load;
        load_start(&load, fixed_config(FILCH_STEALING, 3), rng);
        load_await_workouts(&load, 2);
        jitter(rng, FILCH_MILLISECONDS);
        deny_membarrier(rng);
        work_rest_and_work(&load);
        _exit(0);
    }
    require_exit_status(child, 0);
}

static void while_a_job_is_hidden(struct rng *rng)
{
    pid_t child = start_child();
    if (child == 0) {
        filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
        run_on(pool, hide_a_job, rng);
        workout(pool);
        must_destroy(pool);
        _exit(0);
    }
    require_exit_status(child, 0);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], CONFINED_FLAG) == 0) {
        require_denied();
        struct load load;
        load_start(&load, fixed_config(FILCH_STEALING, 3), &(struct rng){0});
        work_rest_and_work(&load);
        return 0;
    }
    const struct scenario scenarios[] = {SCENARIO(from_the_start), SCENARIO(while_busy),
                                         SCENARIO(while_a_job_is_hidden)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
