/* An owner against thieves and a collector of rings: each item is handed out exactly once. */
#include "deques/chase_lev.h"

#include "tests/deques/handouts.h"

#include <sched.h>

enum {
    LARGEST_BURST = 16 * FILCH_DEQUE_FIRST_SIZE
};

struct scene {
    struct filch_deque deque;
    struct filch_garbage garbage;
    struct handouts handouts;
    int pushed;
    atomic_bool over;
};

static bool is_over(const struct scene *scene)
{
    return atomic_load_explicit(&scene->over, memory_order_relaxed);
}

static void rob(void *ctx, struct rng *rng)
{
    struct scene *scene = ctx;
    int64_t longest_pause = rng_one_in(rng, 2) ? 0 : rng_time(rng, 100 * FILCH_MICROSECONDS);
    int last = -1;
    while (!is_over(scene)) {
        struct filch_item item;
        if (filch_deque_steal(&scene->deque, &item)) {
            int number = handouts_take(&scene->handouts, item);
            REQUIRE(number > last);
            last = number;
        } else if (rng_one_in(rng, 256)) {
            sched_yield();
        }
        if (longest_pause)
            jitter(rng, longest_pause);
    }
}

static void collect(void *ctx, struct rng *rng)
{
    struct scene *scene = ctx;
    while (!is_over(scene)) {
        filch_garbage_collect(&scene->garbage);
        sleep_for(rng_time(rng, FILCH_MILLISECONDS));
    }
}

static void push_some(struct scene *scene, int count)
{
    while (count--)
        REQUIRE(filch_deque_push(&scene->deque, handouts_give(&scene->handouts, scene->pushed++)));
}

static void pop_some(struct scene *scene, int count)
{
    int last = MOST_ITEMS;
    for (struct filch_item item; count-- && filch_deque_pop(&scene->deque, &item);) {
        int number = handouts_take(&scene->handouts, item);
        REQUIRE(number < last);
        last = number;
    }
}

static void take_oldest(struct scene *scene)
{
    struct filch_item items[4];
    size_t count = filch_deque_take_oldest(&scene->deque, items, COUNT_OF(items));
    for (size_t i = 0; i < count; i++)
        handouts_take(&scene->handouts, items[i]);
}

static void race(struct rng *rng, bool turns_light, int largest_burst)
{
    static struct scene scene;
    scene.pushed = 0;
    scene.over = false;
    filch_deque_init(&scene.deque, &scene.garbage);
    handouts_begin(&scene.handouts, rng);
    struct crew thieves;
    struct crew collector;
    crew_start(&thieves, 1 + rng_below(rng, 3), rng, rob, &scene);
    crew_start(&collector, largest_burst > FILCH_DEQUE_FIRST_SIZE, rng, collect, &scene);

    while (scene.pushed + largest_burst <= MOST_ITEMS && filch_now() < scene.handouts.deadline) {
        if (turns_light)
            filch_deque_turn_light(&scene.deque);
        push_some(&scene, 1 + rng_below(rng, largest_burst));
        if (rng_one_in(rng, 8))
            take_oldest(&scene);
        pop_some(&scene, rng_one_in(rng, 2) ? MOST_ITEMS : rng_below(rng, largest_burst));
        filch_deque_shrink(&scene.deque);
    }
    pop_some(&scene, MOST_ITEMS);
    scene.over = true;
    crew_join(&thieves);
    crew_join(&collector);

    REQUIRE_EQ(filch_deque_length(&scene.deque), 0);
    handouts_check(&scene.handouts, scene.pushed);
    filch_deque_destroy(&scene.deque);
    filch_garbage_free(&scene.garbage);
}

static void last_items_fenced(struct rng *rng)
{
    race(rng, false, 3);
}

static void last_items_light(struct rng *rng)
{
    race(rng, true, 3);
}

static void growing_and_shrinking(struct rng *rng)
{
    race(rng, rng_one_in(rng, 2), LARGEST_BURST);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(last_items_fenced), SCENARIO(last_items_light),
                                         SCENARIO(growing_and_shrinking)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
