/* Gives a pool some work, then prints its figures in Prometheus's text format.
 * Usage: prometheus [POOL_NAME] */
#include "example.h"
#include "quote.h"

#include <stdio.h>

struct metric {
    const char *name, *type, *help;
    double value;
};

static void print_heading(const struct metric *metric)
{
    printf("# HELP filch_%s %s\n", metric->name, metric->help);
    printf("# TYPE filch_%s %s\n", metric->name, metric->type);
}

static void print_sample(const struct metric *metric, const char *pool_name,
                         const filch_worker_stats *worker)
{
    printf("filch_%s{pool=", metric->name);
    print_quoted(pool_name, false);
    if (worker)
        printf(",worker=\"%d\"", worker->id);
    printf("} %.15g\n", metric->value);
}

static void print_pool(const filch_pool *pool, const char *name)
{
    filch_stats stats;
    MUST(filch_pool_stats(pool, &stats));
    const struct metric metrics[] = {
        {"threads", "gauge", "Live workers.", stats.threads},
        {"active_threads", "gauge", "Workers that are busy.", stats.active_threads},
        {"queued", "gauge", "Tasks and timers not yet started.", (double)stats.queued},
        {"timers", "gauge", "Pending timers.", (double)stats.timers},
        {"completed_total", "counter", "Runs that ended.", (double)stats.completed},
        {"failed_total", "counter", "Runs that failed.", (double)stats.failed},
        {"rejected_total", "counter", "Refusals and uses of a policy.", (double)stats.rejected},
        {"dropped_total", "counter", "Tasks discarded or cancelled.", (double)stats.dropped},
        {"steals_total", "counter", "Steals between workers.", (double)stats.steals},
    };
    for (size_t i = 0; i < sizeof metrics / sizeof *metrics; i++) {
        print_heading(&metrics[i]);
        print_sample(&metrics[i], name, NULL);
    }
}

enum {
    WORKER_METRICS = 5,
};

static struct metric worker_metric(const filch_worker_stats *worker, int index)
{
    const struct metric metrics[WORKER_METRICS] = {
        {"worker_tasks_total", "counter", "Tasks run.", (double)worker->tasks},
        {"worker_steals_total", "counter", "Steals from others.", (double)worker->steals},
        {"worker_parks_total", "counter", "Times it went to sleep.", (double)worker->parks},
        {"worker_parked_seconds_total", "counter", "Time asleep.",
         (double)worker->parked_time / FILCH_SECONDS},
        {"worker_deque_length", "gauge", "Tasks in its deque.", (double)worker->deque_length},
    };
    return metrics[index];
}

static void print_workers(const filch_pool *pool, const char *name)
{
    int capacity = MUST(filch_pool_worker_stats(pool, NULL, 0));
    filch_worker_stats *workers = allocate((size_t)capacity + 1, sizeof *workers);
    int live = MUST(filch_pool_worker_stats(pool, workers, capacity)); /* it may have grown */

    /* The format wants the samples of one metric together. */
    for (int index = 0; index < WORKER_METRICS; index++) {
        for (int i = 0; i < live && i < capacity; i++) {
            struct metric metric = worker_metric(&workers[i], index);
            if (i == 0)
                print_heading(&metric);
            print_sample(&metric, name, &workers[i]);
        }
    }
    free(workers);
}

static void *succeed(void *arg)
{
    return arg;
}

static void *fail(void *arg)
{
    (void)arg;
    return filch_fail(EIO);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "demo";
    filch_pool *pool;
    MUST(filch_pool_create(&pool, NULL));
    for (int i = 0; i < 1000; i++)
        MUST(filch_execute(pool, i % 100 ? succeed : fail, NULL));
    MUST(filch_schedule(pool, FILCH_HOURS, succeed, NULL, NULL));
    MUST(filch_wait_idle(pool, FILCH_FOREVER)); /* only so that the figures are exact */

    print_pool(pool, name);
    print_workers(pool, name);
    return MUST(filch_pool_destroy(pool));
}
