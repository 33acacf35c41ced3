/* A host that uses liburcu itself, in filch's flavour and in another, and on filch's workers too.
 */
#include "guest/workout.h"

#include <glob.h>
#include <linux/membarrier.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <urcu/urcu-bp.h>
#include <urcu/urcu-memb.h>

struct flavour {
    void (*lock)(void);
    void (*unlock)(void);
    void (*synchronize)(void);
};

static const struct flavour bp = {urcu_bp_read_lock, urcu_bp_read_unlock, urcu_bp_synchronize_rcu};
static const struct flavour memb = {urcu_memb_read_lock, urcu_memb_read_unlock,
                                    urcu_memb_synchronize_rcu};

struct reader {
    const struct flavour *flavour;
    struct gate gate;
};

static void *read_slowly(void *arg)
{
    struct reader *reader = arg;
    reader->flavour->lock();
    gate_pass(&reader->gate);
    reader->flavour->unlock();
    return NULL;
}

static void *await_readers(void *arg)
{
    struct reader *reader = arg;
    reader->flavour->synchronize();
    REQUIRE(reader->gate.open);
    return NULL;
}

/* The host's grace period waits for a task's read section, and for nothing of filch's. */
static void share_workers(const struct flavour *flavour, filch_config config, struct rng *rng)
{
    struct load load;
    load_start(&load, config, rng);
    struct reader reader = {.flavour = flavour};
    filch_future *reading = must_submit(load.pool, read_slowly, &reader);
    gate_await_arrivals(&reader.gate, 1);
    filch_future *writing = must_submit(load.pool, await_readers, &reader);
    load_await_workouts(&load, 4);
    gate_open(&reader.gate);
    REQUIRE_EQ(finish(reading), 0);
    REQUIRE_EQ(finish(writing), 0);
    load_finish(&load);
}

static void bp_in_tasks(struct rng *rng)
{
    share_workers(&bp, fixed_config(rng_scheduling(rng), 4), rng);
}

static void register_with_memb(void *unused)
{
    (void)unused;
    urcu_memb_register_thread();
}

static void unregister_from_memb(void *unused)
{
    (void)unused;
    urcu_memb_unregister_thread();
}

static void memb_in_tasks(struct rng *rng)
{
    filch_config config = fixed_config(rng_scheduling(rng), 4);
    config.threads.on_start = register_with_memb;
    config.threads.on_exit = unregister_from_memb;
    share_workers(&memb, config, rng);
}

static bool reaper_exists(void)
{
    glob_t names;
    REQUIRE_EQ(glob("/proc/self/task/*/comm", 0, NULL, &names), 0);
    bool found = false;
    for (size_t i = 0; !found && i < names.gl_pathc; i++) {
        char name[32];
        FILE *file = fopen(names.gl_pathv[i], "r");
        found = file && fgets(name, sizeof name, file) && strstr(name, "-reap");
        if (file)
            (void)fclose(file);
    }
    globfree(&names);
    return found;
}

static void a_long_read_section_delays_only_the_reaper(struct rng *rng)
{
    (void)rng;
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0) {
        (void)puts("skipped, as garbage is not collected without membarrier");
        sleep_for(FILCH_SECONDS);
        return;
    }
    filch_pool *pool = fixed_pool(FILCH_STEALING, 1);
    urcu_bp_read_lock();
    workout(pool);
    AWAIT(reaper_exists());
    REQUIRE_EQ(filch_resize(pool, 3, 3), 0);
    workout(pool);
    REQUIRE(reaper_exists());
    urcu_bp_read_unlock();
    AWAIT(!reaper_exists());
    must_destroy(pool);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(bp_in_tasks), SCENARIO(memb_in_tasks),
                                         SCENARIO(a_long_read_section_delays_only_the_reaper)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
