/* A runner's main: one contestant plays one workload, a round at a time.
 *
 *     RUNNER CONTESTANT WORKLOAD WORKERS PRODUCERS CAPACITY BURST GAP STEPS
 *
 * Each line of input is the size of a round, and is answered by "OPERATIONS FIGURE CPU P99 P999".
 * A contestant that cannot play answers "skip". The Java and Rust runners speak the same way. */
#include "workload.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct trial trial;

void *open_pool(enum pool_kind kind)
{
    if (!trial.pool) {
        trial.shape.kind = kind;
        trial.pool = trial.contestant.create(&trial.shape);
    }
    return trial.pool;
}

void flush_pool(void)
{
    if (trial.contestant.flush)
        trial.contestant.flush(trial.pool);
}

struct stopwatch start_stopwatch(void)
{
    int64_t cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);

    return (struct stopwatch){.cpu = cpu, .wall = now()};
}

struct outcome stop_stopwatch(struct stopwatch watch, size_t operations)
{
    int64_t wall = now() - watch.wall;

    return (struct outcome){.operations = operations,
                            .figure = (double)wall / (double)operations,
                            .cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID) - watch.cpu};
}

/* NULL if this contestant cannot play it. */
static const struct workload *find_workload(const char *name)
{
    const struct workload *tables[] = {task_workloads,      latency_workloads,
                                       footprint_workloads, parallel_workloads,
                                       job_workloads,       trial.contestant.own_workloads};
    unsigned cannot = ~trial.contestant.can;

    if (trial.shape.capacity && (cannot & CAN_BOUND))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct workload *each = tables[i]; each && each->name; each++)
            if (same(each->name, name) && !(each->needs & cannot))
                return each;
    return NULL;
}

static void read_arguments(int argc, char **argv)
{
    size_t *settings[] = {&trial.shape.workers, &trial.producers, &trial.shape.capacity,
                          &trial.burst,         &trial.gap,       &trial.steps};

    REQUIRE(argc == 3 + (int)COUNT_OF(settings),
            "usage: CONTESTANT WORKLOAD WORKERS PRODUCERS CAPACITY BURST GAP STEPS");
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        REQUIRE(parse_count(argv[3 + i], settings[i]), "'%s' is not a count", argv[3 + i]);
    REQUIRE(trial.shape.workers && trial.producers && trial.burst,
            "workers, producers and burst must be at least 1");
    trial.contestant = contestant_named(argv[1]);
    if (!trial.contestant.submit) {
        trial.contestant.submit = promise_submit;
        trial.contestant.get = promise_get;
    }
}

static void play_round(const struct workload *workload, const char *request)
{
    size_t size;

    REQUIRE(parse_count(request, &size) && size > 0, "'%s' is not a size", request);
    tally_reset();
    struct outcome outcome = workload->run(size);
    printf("%zu %.4f %" PRId64 " %.0f %.0f\n", outcome.operations, outcome.figure, outcome.cpu,
           outcome.p99, outcome.p999);
}

int main(int argc, char **argv)
{
    char line[32];

    read_arguments(argc, argv);
    const struct workload *workload = find_workload(argv[2]);
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        if (workload)
            play_round(workload, line);
        else
            puts("skip");
        fflush(stdout);
    }
    if (trial.pool)
        trial.contestant.destroy(trial.pool);
    return 0;
}
