/* tests/differential/driver.c: plays a script on filch, one step per line of standard input.
 *
 * Each step gets one line in reply, in the words that JdkPool.java uses for the same step.
 * Script.java lists the steps. The driver never waits for the pool to settle: its caller does.
 */
#include <filch/executor.h>

#include <errno.h>
#include <inttypes.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_TASKS = 256,
    MAX_ARGUMENTS = 5,
    HANG_SECONDS = 20,
};

struct task {
    _Atomic(const char *) phase;
    filch_future *future; /* NULL unless submit accepted it */
    sem_t gate;
    bool sleeps; /* until interrupted, instead of waiting at the gate */
    bool fails;  /* written before the gate opens */
};

static filch_pool *pool;
static struct task tasks[MAX_TASKS];
static int task_count;
static atomic_int before_calls, after_calls, terminated_calls;

static const filch_policy policies[] = {FILCH_ABORT, FILCH_CALLER_RUNS, FILCH_DISCARD,
                                        FILCH_DISCARD_OLDEST};

static void *run_task(void *arg)
{
    struct task *task = arg;
    if (!filch_thread_name()) {
        task->phase = "ran-in-caller";
        return task;
    }
    task->phase = "running";
    if (task->sleeps)
        filch_sleep(FILCH_FOREVER);
    else
        sem_wait(&task->gate);
    task->phase = filch_interrupted() ? "interrupted" : "done";
    return task->fails ? filch_fail(EIO) : task;
}

static void count_before(filch_task task, void *ctx)
{
    (void)task, (void)ctx;
    before_calls++;
}

static void count_after(filch_task task, int error, void *ctx)
{
    (void)task, (void)error, (void)ctx;
    after_calls++;
}

static void count_terminated(void *ctx)
{
    (void)ctx;
    terminated_calls++;
}

/* A task leaves the queue once. A second exit leaves a phase that the JDK never reports. */
static void leave_queue(struct task *task, const char *phase)
{
    if (strcmp(atomic_exchange(&task->phase, phase), "queued") != 0)
        task->phase = "left-twice";
}

static void note_drop(filch_task task, void *ctx)
{
    (void)ctx;
    leave_queue(task.arg, "dropped");
}

static void reply_code(int code)
{
    switch (code) {
    case 0:
        printf("ok");
        break;
    case -EINVAL:
        printf("invalid");
        break;
    case -EAGAIN:
        printf("saturated");
        break;
    case -ESHUTDOWN:
        printf("shut-down");
        break;
    default:
        printf("error: %s", filch_strerror(code));
    }
}

static void reply_bool(bool value)
{
    printf("%s", value ? "true" : "false");
}

static filch_stats read_stats(void)
{
    filch_stats stats = {0};
    filch_pool_stats(pool, &stats);
    return stats;
}

static void step_new(const int *args)
{
    const filch_hooks hooks = {.before_execute = count_before,
                               .after_execute = count_after,
                               .on_drop = note_drop,
                               .terminated = count_terminated};
    size_t capacity = args[3] < 0 ? FILCH_UNBOUNDED : (size_t)args[3];
    task_count = 0;
    before_calls = 0;
    after_calls = 0;
    terminated_calls = 0;
    int code = filch_new_thread_pool_executor(&pool, args[0], args[1], args[2], FILCH_HOURS,
                                              capacity, NULL, policies[args[4]]);
    reply_code(code ? code : filch_set_hooks(pool, &hooks));
}

static void add_task(bool sleeps, bool with_future)
{
    struct task *task = &tasks[task_count++];
    *task = (struct task){.phase = "queued", .sleeps = sleeps};
    sem_init(&task->gate, 0, 0);
    int code = with_future ? filch_submit(pool, run_task, task, &task->future)
                           : filch_execute(pool, run_task, task);
    if (code != 0)
        leave_queue(task, "refused");
    reply_code(code);
}

static void step_execute(const int *args)
{
    add_task(args[0], false);
}

static void step_submit(const int *args)
{
    add_task(args[0], true);
}

static void step_finish(const int *args)
{
    tasks[args[0]].fails = args[1];
    reply_code(sem_post(&tasks[args[0]].gate));
}

static void step_cancel(const int *args)
{
    reply_bool(filch_future_cancel(tasks[args[0]].future, args[1]));
}

static void step_remove(const int *args)
{
    bool removed = filch_remove(pool, run_task, &tasks[args[0]]);
    if (removed)
        leave_queue(&tasks[args[0]], "handed-back");
    reply_bool(removed);
}

static void step_core(const int *args)
{
    reply_code(filch_resize(pool, args[0], read_stats().max_threads));
}

static void step_max(const int *args)
{
    reply_code(filch_resize(pool, read_stats().core_threads, args[0]));
}

static void step_keep_alive(const int *args)
{
    reply_code(filch_set_keep_alive(pool, args[0] * FILCH_HOURS));
}

static void step_core_timeout(const int *args)
{
    reply_code(filch_set_core_timeout(pool, args[0]));
}

static void step_policy(const int *args)
{
    reply_code(filch_set_policy(pool, policies[args[0]]));
}

static void step_prestart(const int *args)
{
    printf("%d", filch_prestart(pool, args[0] ? FILCH_MAX_THREADS : 1));
}

static void step_shutdown(const int *args)
{
    (void)args;
    reply_code(filch_shutdown(pool));
}

static void step_shutdown_now(const int *args)
{
    (void)args;
    filch_task *pending = NULL;
    size_t count = 0;
    reply_code(filch_shutdown_now(pool, &pending, &count));
    for (size_t i = 0; i < count; i++) {
        struct task *task = pending[i].arg;
        leave_queue(task, "handed-back");
        printf(" %td", task - tasks);
    }
    free(pending);
}

static const char *describe_future(struct task *task)
{
    void *result = NULL;
    switch (filch_future_get(task->future, 0, &result)) {
    case 0:
        return result == task ? "value" : "wrong-value";
    case FILCH_EFAILED:
        return filch_last_failure() == EIO ? "failed" : "wrong-failure";
    case -ECANCELED:
        return "cancelled";
    case -ETIMEDOUT:
        return "pending";
    default:
        return "wrong-code";
    }
}

static void step_state(const int *args)
{
    (void)args;
    filch_stats stats = read_stats();
    printf("shutdown=%d terminated=%d", filch_pool_state(pool) != FILCH_RUNNING,
           filch_await_termination(pool, 0) == 0);
    printf(" core=%d max=%d threads=%d active=%d largest=%d", stats.core_threads, stats.max_threads,
           stats.threads, stats.active_threads, stats.largest_threads);
    printf(" queued=%" PRIu64 " completed=%" PRIu64 " rejected=%" PRIu64 " failed=%" PRIu64
           " dropped=%" PRIu64,
           stats.queued, stats.completed, stats.rejected, stats.failed, stats.dropped);
    printf(" hooks=%d/%d/%d", before_calls, after_calls, terminated_calls);
    for (int i = 0; i < task_count; i++) {
        printf(" %d:%s", i, tasks[i].phase);
        if (tasks[i].future)
            printf("/%s", describe_future(&tasks[i]));
    }
}

static void step_destroy(const int *args)
{
    (void)args;
    reply_code(filch_pool_destroy(pool));
    for (int i = 0; i < task_count; i++) {
        if (tasks[i].future)
            filch_future_release(tasks[i].future);
        sem_destroy(&tasks[i].gate);
    }
}

static const struct {
    const char *name;
    void (*play)(const int *args);
} steps[] = {
    {"new", step_new},
    {"execute", step_execute},
    {"submit", step_submit},
    {"finish", step_finish},
    {"cancel", step_cancel},
    {"remove", step_remove},
    {"core", step_core},
    {"max", step_max},
    {"keep-alive", step_keep_alive},
    {"core-timeout", step_core_timeout},
    {"policy", step_policy},
    {"prestart", step_prestart},
    {"shutdown", step_shutdown},
    {"shutdown-now", step_shutdown_now},
    {"state", step_state},
    {"destroy", step_destroy},
};

static void play(char *line)
{
    char *rest = line + strcspn(line, " \n");
    if (*rest)
        *rest++ = '\0';
    int args[MAX_ARGUMENTS];
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        args[i] = (int)strtol(rest, &rest, 10);
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (strcmp(line, steps[i].name) == 0) {
            steps[i].play(args);
            return;
        }
    }
    printf("no such step: %s", line);
}

int main(void)
{
    char line[128];
    while (fgets(line, sizeof line, stdin)) {
        alarm(HANG_SECONDS); /* a call that hangs ends the driver, and so prints its script */
        play(line);
        alarm(0);
        if (putchar('\n') == EOF || fflush(stdout) != 0)
            return 1;
    }
    return 0;
}
