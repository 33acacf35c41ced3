/* The sweep: settings that nobody tuned for, varied one at a time. Its one target is that filch is
 * nowhere behind its best peer by more than the noise. */
#include "cells.h"

#define FOR_EACH(value, ...) \
    for (const size_t *value = (const size_t[]){__VA_ARGS__, SIZE_MAX}; *value != SIZE_MAX; value++)

static struct cell swept(const char *name, const char *workload, struct settings settings)
{
    return (struct cell){.name = name,
                         .workload = workload,
                         .settings = settings,
                         .size = 2000000,
                         .round_time = settings.producers > 2 ? 30 * MS : 15 * MS,
                         .only = "mutex,tbb,glib,libuv,openmp,jdk-fj,jdk-tpe,rayon,tokio",
                         .classic_target = true,
                         .targets = {{.kind = NOT_BEHIND}}};
}

static void add(struct plan *plan, const char *name, const char *workload, struct settings settings)
{
    struct cell cell = swept(name, workload, settings);

    /* Work that spawns or forks is not what a FIFO pool is for. */
    cell.classic_target = !same(workload, "nested") && !same(workload, "fib");
    add_cell(plan, "sweep", cell);
}

/* One round, to show whether the cost per task stays flat. Most peers would take too long. */
static void add_large(struct plan *plan, struct cell cell, size_t size)
{
    cell.size = size;
    cell.sizing = ONCE;
    cell.only = "mutex";
    cell.targets[0] = (struct target){.kind = NO_TARGET}; /* one round shows no noise */
    add_cell(plan, "sweep", cell);
}

static void add_sizes(struct plan *plan)
{
    struct cell memory = swept("memory-size", "memory", (struct settings){0});

    FOR_EACH (tasks, 100, 10000, 100000)
        add(plan, "size", "bursts", (struct settings){.burst = *tasks});
    add_large(plan, swept("size", "execute", (struct settings){0}), 2000000);
    add_large(plan, swept("size", "execute", (struct settings){0}), 20000000);
    memory.unit = "bytes per task";
    add_large(plan, memory, 50000000);
    FOR_EACH (timers, 1, 100000)
        add(plan, "pending-timers", "timers", (struct settings){.burst = *timers});
    FOR_EACH (futures, 10, 30000)
        add(plan, "pending-futures", "futures", (struct settings){.burst = *futures});
}

/* Every power of two below the machine's CPUs, and then far past them. */
static void add_workers(struct plan *plan, const char *name, const char *workload)
{
    for (size_t workers = 1; workers < plan->cpus; workers *= 2)
        add(plan, name, workload, (struct settings){.workers = workers});
    FOR_EACH (workers, 16, 256)
        if (*workers > plan->cpus)
            add(plan, name, workload, (struct settings){.workers = *workers});
}

static void add_crowded_machine(struct plan *plan, const char *const names[4], struct settings base)
{
    add(plan, names[0], "execute", base);
    add(plan, names[1], "futures", base);
    add(plan, names[2], "fib", base);
    base.capacity = 1024;
    add(plan, names[3], "execute", base);
}

void add_sweep(struct plan *plan)
{
    static const char *const one_cpu[] = {"one-cpu-execute", "one-cpu-ping-pong", "one-cpu-fib",
                                          "one-cpu-bounded"};
    static const char *const neighbour[] = {"neighbour-execute", "neighbour-ping-pong",
                                            "neighbour-fib", "neighbour-bounded"};

    add_sizes(plan);
    add_workers(plan, "workers", "execute");
    add_workers(plan, "workers-nested", "nested");
    add_workers(plan, "workers-ping-pong", "futures");
    add_workers(plan, "workers-fib", "fib");
    FOR_EACH (producers, 2, 16)
        add(plan, "producers", "execute", (struct settings){.producers = *producers});
    FOR_EACH (capacity, 1, 8, 64, 65536)
        add(plan, "capacity", "execute", (struct settings){.capacity = *capacity});
    add(plan, "capacity", "execute", (struct settings){.capacity = 64, .producers = 16});
    FOR_EACH (task, 0, 100, US, 10 * US, 100 * US)
        add(plan, "task-length", "execute", (struct settings){.task = *task});
    FOR_EACH (burst, 1, 30, 1000)
        add(plan, "bursts", "bursts", (struct settings){.burst = *burst, .gap = 500 * US});
    add(plan, "bursts", "bursts", (struct settings){.burst = 30, .gap = 500 * US, .task = 10 * US});
    add_crowded_machine(plan, one_cpu, (struct settings){.one_cpu = true});
    add_crowded_machine(plan, neighbour, (struct settings){.busy_neighbour = true});
}
