/* The named workloads, and their targets. */
#include "cells.h"

#define MILLION 1000000

/* clang-format off */
#define BEATS_BEST(times) {.kind = TIMES_BETTER, .value = (times)}
#define BEATS(name, times) {.kind = TIMES_BETTER, .value = (times), .rival = (name)}

static const struct cell core[] = {
    {.name = "execute", .about = "one outside thread submits empty tasks",
     .size = 2 * MILLION, .targets = {BEATS_BEST(4)}, .classic_target = true},
    {.name = "crowded", .workload = "execute", .about = "several threads submit empty tasks",
     .settings = {.producers = 4}, .size = 2 * MILLION, .targets = {BEATS_BEST(2)}},
    {.name = "crowded", .workload = "execute",
     .settings = {.producers = 8, .workers = 8}, .size = 2 * MILLION, .targets = {BEATS_BEST(2)}},
    {.name = "bounded", .workload = "execute", .about = "submitters block when the queue is full",
     .settings = {.capacity = 1024},
     .size = 2 * MILLION, .targets = {BEATS_BEST(4)}, .classic_target = true},
    {.name = "bounded", .workload = "execute",
     .settings = {.capacity = 1024, .producers = 4},
     .size = 2 * MILLION, .targets = {BEATS_BEST(4)}, .classic_target = true},
    {.name = "futures", .about = "submit a burst, get each result, repeat",
     .settings = {.burst = 1000},
     .size = MILLION, .targets = {BEATS_BEST(2)}, .classic_target = true},
    {.name = "tutorial", .workload = "lifetimes", .about = "make a pool, run a burst, join it",
     .settings = {.workers = 4, .burst = 20000},
     .size = 400000, .targets = {BEATS_BEST(2), BEATS("thread", 200)}, .classic_target = true},
    {.name = "ping-pong", .workload = "futures", .about = "submit one, wait for it, repeat",
     .size = 100000, .targets = {BEATS_BEST(4)}, .classic_target = true},
    {.name = "cold", .workload = "trickle", .about = "from submit to start, on an idle pool",
     .unit = "ns to start", .settings = {.gap = 2 * MS}, .size = 200,
     .targets = {BEATS_BEST(1 / 1.2), {TIMES_BETTER, 1 / 1.5, "mutex", CPU}}},
    {.name = "grain", .workload = "execute", .about = "one outside thread submits short tasks",
     .settings = {.task = US}, .size = MILLION, .targets = {BEATS_BEST(1.1)}},
    {.name = "nested", .about = "each task submits two more",
     .size = (2 << 20) - 1, .targets = {BEATS_BEST(2)}},
    {.name = "memory", .about = "tasks queue up behind busy workers", .unit = "bytes per task",
     .size = 5 * MILLION, .sizing = ONCE, .targets = {{.kind = AT_MOST, .value = 18}}},
    {.name = "idle", .about = "a pool with nothing to do", .unit = "us of CPU per second",
     .size = 200, .sizing = ONCE, .targets = {{.kind = AT_MOST, .value = 0}}},
};

static const struct cell parallel[] = {
    {.name = "fib", .about = "fork-join with no cut-off", .unit = "ns per fork",
     .settings = {.workers = 1},
     .size = 10 * MILLION, .has_baseline = true, .targets = {BEATS_BEST(2)}},
    {.name = "fib", .unit = "ns per fork",
     .size = 10 * MILLION, .has_baseline = true, .targets = {BEATS_BEST(2)}},
    {.name = "tree", .about = "fork-join over an uneven tree", .unit = "ns per node",
     .settings = {.task = 50},
     .size = 2 * MILLION, .has_baseline = true, .targets = {BEATS("serial", 1.85)}},
    {.name = "small-loop", .about = "a parallel loop over 4,096 floats", .unit = "ns per loop",
     .size = MILLION, .has_baseline = true, .targets = {BEATS("serial", 1 / 1.2)}},
    {.name = "large-loop", .workload = "even-loop", .about = "a long parallel loop",
     .unit = "ns per item", .settings = {.task = 20},
     .size = 8 * MILLION, .has_baseline = true, .targets = {BEATS("serial", 1.85)}},
    {.name = "skewed-loop", .about = "a long parallel loop with its work in the first eighth",
     .unit = "ns per item", .settings = {.task = 20},
     .size = 8 * MILLION, .has_baseline = true, .targets = {BEATS("serial", 1.85)}},
    {.name = "queens", .about = "n-queens, with n as the size", .unit = "ns per solution",
     .size = 13, .sizing = EXACT, .has_baseline = true, .targets = {BEATS("serial", 1.85)}},
    {.name = "sort", .about = "merge sort", .unit = "ns per value",
     .size = MILLION, .sizing = EXACT, .has_baseline = true, .targets = {BEATS("serial", 1.85)}},
    {.name = "group", .about = "a task starts a group of empty tasks, and waits for it",
     .size = MILLION, .targets = {BEATS("tbb", 2)}},
};

static const struct cell executor[] = {
    {.name = "timers", .about = "schedule a burst far ahead, then cancel it",
     .unit = "ns per timer", .settings = {.burst = 1000},
     .size = MILLION, .targets = {BEATS_BEST(2)}, .classic_target = true},
    {.name = "lateness", .about = "how late a timer starts", .unit = "ns late",
     .settings = {.gap = MS}, .size = 400, .targets = {BEATS_BEST(1.5)}},
    {.name = "cached", .about = "futures on a pool that has no queue and no thread limit",
     .settings = {.burst = 16}, .size = MILLION},
    {.name = "invoke-all", .about = "a burst of tasks in one call",
     .settings = {.burst = 1000}, .size = MILLION},
    {.name = "completions", .about = "a burst of tasks through a completion queue",
     .settings = {.burst = 1000}, .size = MILLION},
    {.name = "create", .workload = "lifetimes", .about = "make a pool, run one task, join it",
     .unit = "ns per pool", .size = 4000},
};

/* What no peer has. */
static const struct cell calls[] = {
    {.name = "batch", .about = "execute_batch", .settings = {.burst = 256}},
    {.name = "offer", .about = "offer with a timeout"},
    {.name = "with-drop", .about = "submit_task with a drop function"},
    {.name = "hooks", .about = "execute, with before and after hooks"},
    {.name = "caller-runs", .about = "execute under CALLER_RUNS", .settings = {.capacity = 64}},
    {.name = "discard-oldest", .about = "submit_task under DISCARD_OLDEST",
     .settings = {.capacity = 64}},
    {.name = "hand-off", .about = "offer to a pool with no queue"},
    {.name = "on-done", .about = "submit, on_done and release"},
    {.name = "cancel", .about = "submit, and cancel while queued"},
    {.name = "remove", .about = "execute, and remove while queued"},
    {.name = "deadline", .about = "submit, cancel_after and get", .settings = {.burst = 1000}},
    {.name = "invoke-any", .about = "invoke_any of four tasks"},
    {.name = "blocking", .about = "tasks that call blocking_begin and blocking_end"},
    {.name = "interrupt-fd", .about = "tasks that call interrupt_fd"},
    {.name = "invoke", .about = "invoke from outside the pool"},
    {.name = "outside-group", .about = "a group filled from outside the pool"},
    {.name = "reduce", .about = "an item of parallel_reduce", .settings = {.task = 20}},
    {.name = "due-timers", .about = "timers that fire after 1 us"},
    {.name = "periodic", .about = "a run of a fixed-rate series that is always due"},
    {.name = "wait-idle", .about = "execute and wait_idle"},
    {.name = "stats", .about = "execute and pool_stats"},
    {.name = "worker-stats", .about = "execute and pool_worker_stats"},
    {.name = "resize", .about = "resize by one thread, and execute"},
    {.name = "elastic", .about = "grow from no threads to all, and shrink to none"},
    {.name = "shutdown-now", .about = "a task that shutdown_now hands back"},
};

static const struct cell jobs[] = {
    {.name = "compress", .about = "zlib, on 16 kB blocks collected in order",
     .unit = "ns per block", .settings = {.burst = 64}, .size = 2400},
    {.name = "hash-tree", .about = "a checksum of each file in a directory tree",
     .unit = "ns per file", .size = 2400, .sizing = EXACT},
    {.name = "serve", .about = "an event loop on loopback offloads its requests",
     .unit = "ns per request", .settings = {.task = 5 * US}, .size = 100000},
};
/* clang-format on */

void add_cell(struct plan *plan, const char *part, struct cell cell)
{
    struct settings *settings = &cell.settings;

    REQUIRE(plan->count < MAX_CELLS, "too many cells");
    cell.part = part;
    cell.workload = cell.workload ? cell.workload : cell.name;
    cell.unit = cell.unit ? cell.unit : "ns per task";
    cell.round_time = cell.round_time ? cell.round_time : 30 * MS;
    settings->workers = settings->workers ? settings->workers : plan->cpus;
    settings->producers = settings->producers ? settings->producers : 1;
    settings->burst = settings->burst ? settings->burst : 1;
    if (!cell.about && plan->count > 0 && same(plan->cells[plan->count - 1].name, cell.name))
        cell.about = plan->cells[plan->count - 1].about;
    plan->cells[plan->count++] = cell;
}

static void add_cells(struct plan *plan, const char *part, const struct cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_cell(plan, part, cells[i]);
}

static void add_calls(struct plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        struct cell cell = calls[i];

        cell.unit = "ns each";
        cell.size = 500000;
        cell.round_time = 15 * MS;
        cell.only = "";
        add_cell(plan, "calls", cell);
    }
}

/* The submitter keeps one CPU to itself, so that arrivals are on time. */
static void add_loads(struct plan *plan)
{
    static const struct {
        const char *name, *about;
        size_t percent;
    } loads[] = {{"light-load", "tasks arrive on a timetable, at 10% of capacity", 10},
                 {"medium-load", "tasks arrive on a timetable, at 50% of capacity", 50},
                 {"heavy-load", "tasks arrive on a timetable, at 85% of capacity", 85}};
    size_t workers = plan->cpus > 1 ? plan->cpus - 1 : 1;

    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        size_t gap = 10 * US * 100 / loads[i].percent;

        add_cell(plan, "latency",
                 (struct cell){.name = loads[i].name,
                               .workload = "arrivals",
                               .about = loads[i].about,
                               .unit = "ns to start",
                               .settings = {workers, .gap = gap, .task = 10 * US * workers},
                               .size = 120 * MS / gap,
                               .sizing = EXACT,
                               .has_tail = true,
                               .targets = {{TIMES_BETTER, 2, "mutex", P99}}});
    }
}

static void add_trickles(struct plan *plan)
{
    for (size_t gap = 100 * US; gap <= MS; gap *= 10)
        add_cell(plan, "latency",
                 (struct cell){.name = "trickle",
                               .about = "an empty task now and then",
                               .unit = "ns of CPU per task",
                               .settings = {.gap = gap},
                               .size = 2000,
                               .figure_is_cpu = true});
}

void plan_everything(struct plan *plan, size_t cpus)
{
    *plan = (struct plan){.cpus = cpus};
    add_cells(plan, "core", core, COUNT_OF(core));
    add_cells(plan, "parallel", parallel, COUNT_OF(parallel));
    add_cells(plan, "executor", executor, COUNT_OF(executor));
    add_calls(plan);
    add_loads(plan);
    add_trickles(plan);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        struct cell cell = jobs[i];

        cell.has_baseline = true;
        cell.only = "serial,mutex,textbook,thread,tbb,glib,libuv"; /* the jobs are written in C */
        add_cell(plan, "jobs", cell);
    }
    add_sweep(plan);
}
