/* Workloads that time how late a task starts. The figure is the median of size samples. */
#include "workload.h"

#include <stdlib.h>

/* Each holds the time that its task is due, counted from the origin; then how late it started. */
static double *samples;
static int64_t origin;

static void *record_start(void *number)
{
    samples[from_arg(number)] = (double)(now() - origin) - samples[from_arg(number)];
    return numbered_task(number);
}

static struct outcome sample(size_t size, void (*launch)(size_t number))
{
    samples = allocate(size, sizeof *samples);
    for (size_t i = 0; i < size; i++)
        samples[i] = -1; /* takes the page faults now */
    origin = now();

    struct stopwatch watch = start_stopwatch();
    for (size_t i = 0; i < size; i++)
        launch(i);
    flush_pool();
    tally_await(size);
    struct outcome outcome = stop_stopwatch(watch, size);

    tally_check_numbered(size);
    REQUIRE(percentile(samples, size, 0) >= 0, "a task started before it was due");
    outcome.figure = percentile(samples, size, 0.5);
    outcome.p99 = percentile(samples, size, 0.99);
    outcome.p999 = percentile(samples, size, 0.999);
    free(samples);
    return outcome;
}

static void launch_then_rest(size_t number)
{
    samples[number] = (double)(now() - origin);
    trial.contestant.execute(trial.pool, record_start, to_arg(number));
    sleep_for((int64_t)trial.gap);
}

/* An open loop: a task is late from its place in the timetable, even if the submitter stalled. */
static void launch_on_timetable(size_t number)
{
    int64_t due = (int64_t)((number + 1) * trial.gap);

    samples[number] = (double)due;
    while (now() - origin < due)
        continue;
    trial.contestant.execute(trial.pool, record_start, to_arg(number));
}

static void launch_timer(size_t number)
{
    int64_t delay = (int64_t)trial.gap;

    samples[number] = (double)(now() - origin + delay);
    trial.contestant.get(
        trial.contestant.schedule(trial.pool, delay, record_start, to_arg(number)));
}

static struct outcome trickle(size_t size)
{
    open_pool(POOL_FIXED);
    return sample(size, launch_then_rest);
}

static struct outcome arrivals(size_t size)
{
    open_pool(POOL_FIXED);
    return sample(size, launch_on_timetable);
}

static struct outcome lateness(size_t size)
{
    open_pool(POOL_SCHEDULED);
    return sample(size, launch_timer);
}

const struct workload latency_workloads[] = {
    {"trickle", trickle, CAN_EXECUTE},
    {"arrivals", arrivals, CAN_QUEUE},
    {"lateness", lateness, CAN_SCHEDULE},
    {0},
};
