/* Plays filch-perf's workloads on the counted library. This takes the place of workloads/runner.c,
 * with a stopwatch that opens and closes the ledger's window. */
#include "perf/counts/paths.h"

#include "perf/contestants/filch_runner.h"

enum {
    MANY = 400000
};

const struct path paths[] = {
    {"execute, 1 producer", "execute", .size = MANY},
    {"execute, 4 producers", "execute", .size = MANY, .producers = 4},
    {"classic, 1 producer", "execute", .size = MANY, .contestant = "classic"},
    {"classic, 4 producers", "execute", .size = MANY, .contestant = "classic", .producers = 4},
    {"bounded, 1 producer", "execute", .size = MANY, .capacity = 1024},
    {"bounded, 4 producers", "execute", .size = MANY, .capacity = 1024, .producers = 4},
    {"futures", "futures", .size = MANY, .burst = 1000},
    {"nested tasks", "nested", .size = 5 * (size_t)MANY},
    {"fork and join", "fib", .size = 5 * (size_t)MANY},
    {"loop, per item", "even-loop", .size = 5 * (size_t)MANY, .steps = 20},
    {"group, one filler", "group", .size = MANY},
    {"group, recursive", "recursive-group", .size = MANY},
    {"timers, set and cancel", "timers", .size = MANY, .burst = 1000},
    {"ping-pong", "futures", .size = MANY / 20},
};
const size_t path_count = COUNT_OF(paths);

struct trial trial;
static bool is_warm;
static uint64_t steals;

/* Starts every worker, which short tasks would not. */
void *open_pool(enum pool_kind kind)
{
    if (!trial.pool) {
        trial.shape.kind = kind;
        trial.pool = trial.contestant.create(&trial.shape);
        int started = filch_prestart(trial.pool, FILCH_MAX_THREADS);
        REQUIRE(started == (int)trial.shape.workers, "cannot start %zu workers",
                trial.shape.workers);
    }
    return trial.pool;
}

void flush_pool(void)
{
    /* filch holds no task back. */
}

static uint64_t steals_so_far(void)
{
    filch_stats stats;

    MUST(filch_pool_stats(trial.pool, &stats));
    return stats.steals;
}

struct stopwatch start_stopwatch(void)
{
    steals = steals_so_far();
    if (is_warm)
        open_window();
    return (struct stopwatch){0};
}

struct outcome stop_stopwatch(struct stopwatch watch, size_t operations)
{
    (void)watch;
    close_window();
    steals = steals_so_far() - steals;
    return (struct outcome){.operations = operations};
}

/* The real one yields, which would be counted against the library. */
__typeof__(tally_await) __wrap_tally_await;
void __wrap_tally_await(uint64_t count)
{
    while (tally_count() < count)
        sleep_for(50 * US);
}

static filch_group *family;

/* Adds the rest of a tree of this many members. */
static void *add_descendants(void *members)
{
    size_t rest = from_arg(members) - 1;
    size_t halves[] = {rest / 2, rest - rest / 2};

    for (size_t i = 0; i < COUNT_OF(halves); i++)
        if (halves[i])
            MUST(filch_group_run(family, add_descendants, to_arg(halves[i])));
    tally_add(1);
    return NULL;
}

static struct outcome recursive_group(size_t size)
{
    MUST(filch_group_create(&family, open_pool(POOL_FIXED)));
    struct stopwatch watch = start_stopwatch();
    MUST(filch_group_run(family, add_descendants, to_arg(size)));
    MUST(filch_group_wait(family, FILCH_FOREVER));
    struct outcome outcome = stop_stopwatch(watch, size);

    filch_group_destroy(family);
    tally_check(size, size);
    return outcome;
}

const struct workload filch_workloads[] = {{"recursive-group", recursive_group, CAN_GROUP}, {0}};

static size_t play(const char *name, size_t size)
{
    const struct workload *tables[] = {task_workloads, parallel_workloads, filch_workloads};

    tally_reset();
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct workload *each = tables[i]; each->name; each++)
            if (same(each->name, name))
                return each->run(size).operations;
    die("there is no workload called %s", name);
}

struct run count_path(const struct path *path, size_t workers, size_t size)
{
    trial = (struct trial){.contestant =
                               contestant_named(path->contestant ? path->contestant : "filch"),
                           .shape = {.workers = workers, .capacity = path->capacity},
                           .producers = path->producers ? path->producers : 1,
                           .burst = path->burst ? path->burst : 1,
                           .steps = path->steps};
    is_warm = false;
    play(path->workload, size / 2);
    is_warm = true;
    struct run run = {.workers = workers, .tasks = play(path->workload, size)};

    trial.contestant.destroy(trial.pool);
    run.counts = collect_counts();
    run.counts.of[STEALS] = steals;
    return run;
}
