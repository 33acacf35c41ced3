/* Stock tasks, counting hooks and a counting thread factory. */
#include "support/probe.h"

#include "support/check.h"

#include <errno.h>

void *identity(void *arg)
{
    return arg;
}

void count_call(void *counter)
{
    atomic_fetch_add((atomic_int *)counter, 1);
}

void *bump(void *counter)
{
    count_call(counter);
    return counter;
}

void *fail_with_eio(void *unused)
{
    (void)unused;
    return filch_fail(EIO);
}

void *tree_count_leaves(void *tree)
{
    struct tree *self = tree;
    self->leaves = 1;
    if (self->depth == 0)
        return tree;
    struct tree left = {.depth = self->depth - 1};
    struct tree right = left;
    filch_job job;
    filch_fork(&job, tree_count_leaves, &left);
    tree_count_leaves(&right);
    REQUIRE(filch_join(&job) == &left);
    self->leaves = left.leaves + right.leaves;
    return tree;
}

void *probe_run(void *probe)
{
    static atomic_int tickets;
    struct probe *self = probe;
    self->ticket = atomic_fetch_add(&tickets, 1) + 1;
    self->started_at = filch_now();
    self->thread = pthread_self();
    self->pool = filch_current_pool();
    self->starts++;

    if (self->gate)
        gate_pass(self->gate);
    if (self->await_interrupt)
        REQUIRE_EQ(filch_sleep(PATIENCE), -EINTR);

    int error = self->error;
    self->interrupted = filch_interrupted();
    self->runs++;
    return error ? filch_fail(error) : probe;
}

void probe_drop(void *probe)
{
    ((struct probe *)probe)->drops++;
}

filch_task probe_task(struct probe *probe)
{
    return (filch_task){probe_run, probe, probe_drop};
}

void probe_await_start(struct probe *probe)
{
    AWAIT(probe->starts > 0);
}

bool probe_ran_here(const struct probe *probe)
{
    return probe->runs > 0 && pthread_equal(probe->thread, pthread_self());
}

static void count_before(filch_task task, void *counts)
{
    (void)task;
    ((struct hook_counts *)counts)->before++;
}

static void count_after(filch_task task, int error, void *ctx)
{
    (void)task;
    struct hook_counts *counts = ctx;
    if (error) {
        counts->last_error = error;
        counts->failures++;
    }
    counts->after++;
}

static void count_drop(filch_task task, void *counts)
{
    (void)task;
    ((struct hook_counts *)counts)->drops++;
}

static void count_terminated(void *counts)
{
    ((struct hook_counts *)counts)->terminated++;
}

filch_hooks counting_hooks(struct hook_counts *counts)
{
    return (filch_hooks){.before_execute = count_before,
                         .after_execute = count_after,
                         .on_drop = count_drop,
                         .terminated = count_terminated,
                         .ctx = counts};
}

static int create_or_refuse(pthread_t *thread, const pthread_attr_t *attr, filch_fn start,
                            void *arg, void *ctx)
{
    struct factory_counts *counts = ctx;
    if (counts->refuse) {
        counts->refused++;
        return EAGAIN;
    }
    counts->created++;
    return pthread_create(thread, attr, start, arg);
}

static void count_start(void *counts)
{
    ((struct factory_counts *)counts)->started++;
}

static void count_exit(void *counts)
{
    ((struct factory_counts *)counts)->exited++;
}

filch_thread_factory counting_factory(struct factory_counts *counts)
{
    return (filch_thread_factory){
        .create = create_or_refuse, .on_start = count_start, .on_exit = count_exit, .ctx = counts};
}
