/* A user's program under ThreadSanitizer. Plain memory that only filch orders draws no report, and
 * a real race between two tasks does. */
#include "guest/workout.h"

#include <filch/executor.h>

enum {
    CELLS = 1000
};

/* Each pass reads what the last one wrote, on whichever threads. */
struct sheet {
    filch_pool *pool;
    int passes;
    int cells[CELLS];
};

static void *increment(void *cell)
{
    ++*(int *)cell;
    return cell;
}

static void end_pass(struct sheet *sheet)
{
    sheet->passes++;
    for (int i = 0; i < CELLS; i++)
        REQUIRE_EQ(sheet->cells[i], sheet->passes);
}

static void *execute_each(void *arg)
{
    struct sheet *sheet = arg;
    for (int i = 0; i < CELLS; i++)
        must_execute(sheet->pool, increment, &sheet->cells[i]);
    return NULL;
}

static void *fork_each(void *arg)
{
    struct sheet *sheet = arg;
    filch_job jobs[CELLS];
    for (int i = 0; i < CELLS; i++)
        filch_fork(&jobs[i], increment, &sheet->cells[i]);
    for (int i = CELLS; i-- > 0;)
        filch_join(&jobs[i]);
    end_pass(sheet);
    return NULL;
}

static void increment_range(size_t begin, size_t end, void *cells)
{
    for (size_t i = begin; i < end; i++)
        increment((int *)cells + i);
}

static void pass_through_completions(struct sheet *sheet)
{
    filch_completions *queue = NULL;
    REQUIRE_EQ(filch_completions_create(&queue, sheet->pool), 0);
    for (int i = 0; i < CELLS; i++)
        REQUIRE_EQ(filch_completions_submit(queue, increment, &sheet->cells[i], NULL), 0);
    for (int i = 0; i < CELLS; i++) {
        filch_future *future = NULL;
        REQUIRE_EQ(filch_completions_take(queue, FILCH_FOREVER, &future), 0);
        REQUIRE_EQ(*(int *)filch_future_arg(future), sheet->passes + 1);
        filch_future_release(future);
    }
    filch_completions_destroy(queue);
    end_pass(sheet);
}

static void pass_through_group(struct sheet *sheet)
{
    filch_group *group = must_create_group(sheet->pool);
    for (int i = 0; i < CELLS; i++)
        REQUIRE_EQ(filch_group_run(group, increment, &sheet->cells[i]), 0);
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), 0);
    end_pass(sheet);
    filch_group_destroy(group);
}

static void pass_through_timers(struct sheet *sheet)
{
    filch_future *futures[CELLS];
    for (int i = 0; i < CELLS; i++)
        futures[i] = must_schedule(sheet->pool, i, increment, &sheet->cells[i]);
    for (int i = 0; i < CELLS; i++)
        REQUIRE_EQ(finish(futures[i]), 0);
    end_pass(sheet);
}

static void sound_program(struct rng *rng)
{
    struct sheet sheet = {.pool = fixed_pool(rng_scheduling(rng), 3)};
    must_execute(sheet.pool, execute_each, &sheet);
    REQUIRE_EQ(filch_wait_idle(sheet.pool, FILCH_FOREVER), 0);
    end_pass(&sheet);
    REQUIRE_EQ(filch_invoke(sheet.pool, fork_each, &sheet, NULL), 0);
    REQUIRE_EQ(filch_parallel_for(sheet.pool, 0, CELLS, 1, increment_range, sheet.cells), 0);
    end_pass(&sheet);
    pass_through_completions(&sheet);
    pass_through_group(&sheet);
    pass_through_timers(&sheet);
    workout(sheet.pool);
    execute_each(&sheet);
    must_destroy(sheet.pool);
    end_pass(&sheet);
}

struct race {
    struct latch start;
    atomic_int writers;
    int unguarded;
};

/* Neither goes back into filch, where it could be ordered with the other, until both have written.
 */
static void *write_unguarded(void *arg)
{
    struct race *race = arg;
    latch_meet(&race->start);
    race->unguarded++;
    atomic_fetch_add_explicit(&race->writers, 1, memory_order_relaxed);
    AWAIT(atomic_load_explicit(&race->writers, memory_order_relaxed) == 2);
    return NULL;
}

static void racy_program(struct rng *rng)
{
    struct race race = {.start.parties = 2};
    filch_pool *pool = fixed_pool(rng_scheduling(rng), 2);
    must_execute(pool, write_unguarded, &race);
    must_execute(pool, write_unguarded, &race);
    must_destroy(pool);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(sound_program), SCENARIO(racy_program)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
