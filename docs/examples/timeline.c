/* Records through the hooks which worker ran each task and when, as JSON that Perfetto opens.
 * Usage: timeline TASK_NAME... > trace.json */
#include "example.h"
#include "quote.h"

#include <stdio.h>
#include <unistd.h>

/* Each task holds its own record, so the hooks share nothing and do no I/O. */
struct span {
    const char *name;
    char thread_name[64];
    pid_t thread;
    int64_t begin, end;
    int error;
};

static void begin_span(filch_task task, void *ctx)
{
    (void)ctx;
    struct span *span = task.arg;
    (void)snprintf(span->thread_name, sizeof span->thread_name, "%s", filch_thread_name());
    span->thread = gettid();
    span->begin = filch_now();
}

static void end_span(filch_task task, int error, void *ctx)
{
    (void)ctx;
    struct span *span = task.arg;
    span->end = filch_now();
    span->error = error;
}

static void *work(void *arg)
{
    filch_sleep(2 * FILCH_MILLISECONDS);
    return arg;
}

static double microseconds(int64_t time)
{
    return (double)time / FILCH_MICROSECONDS;
}

/* An "M" event names the thread's track, and an "X" event is a slice on it. */
static void print_span(const struct span *span)
{
    printf("{\"ph\":\"M\",\"pid\":1,\"tid\":%d,\"name\":\"thread_name\",\"args\":{\"name\":",
           span->thread);
    print_quoted(span->thread_name, true);
    printf("}},\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f,\"name\":",
           span->thread, microseconds(span->begin), microseconds(span->end - span->begin));
    print_quoted(span->name, true);
    printf(",\"args\":{\"error\":%d}}", span->error);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: timeline TASK_NAME... > trace.json");
    size_t count = (size_t)argc - 1;
    struct span *spans = allocate(count, sizeof *spans);

    filch_config config;
    filch_config_init(&config);
    config.threads.name = "worker";
    config.hooks = (filch_hooks){.before_execute = begin_span, .after_execute = end_span};
    filch_pool *pool;
    MUST(filch_pool_create(&pool, &config));
    for (size_t i = 0; i < count; i++) {
        spans[i].name = argv[i + 1];
        MUST(filch_execute(pool, work, &spans[i]));
    }
    MUST(filch_pool_destroy(pool));

    puts("{\"traceEvents\":[");
    for (size_t i = 0; i < count; i++) {
        print_span(&spans[i]);
        puts(i + 1 < count ? "," : "\n]}");
    }
    free(spans);
    return 0;
}
