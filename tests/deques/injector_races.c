/* Producers that stall and give up, against consumers, a remover, a trimmer and a close.
 *
 * Each accepted item is handed out exactly once, and a consumer gets each producer's in order.
 */
#include "deques/injector.h"

#include "tests/deques/handouts.h"

#include <sched.h>

enum {
    SHARE = MOST_ITEMS / MAX_CREW /* each producer numbers its items within one */
};

struct scene {
    struct filch_injector queue;
    struct handouts handouts;
    uint64_t window; /* how far producers may get ahead */
    bool stalls, removes, closes;
    atomic_int producers, accepted;
    atomic_bool over;
};

static bool is_over(const struct scene *scene)
{
    return atomic_load_explicit(&scene->over, memory_order_relaxed);
}

static int try_push(struct scene *scene, struct filch_item item, struct rng *rng)
{
    struct filch_injector *queue = &scene->queue;
    uint64_t limit = filch_injector_head(queue) + scene->window;
    struct filch_place place;
    int error = filch_injector_reserve(queue, limit, &place);
    if (error)
        return error;
    REQUIRE(place.position < limit);
    if (scene->stalls && rng_one_in(rng, 16)) {
        jitter(rng, 400 * FILCH_MICROSECONDS);
        if (rng_one_in(rng, 2)) {
            filch_injector_abandon(queue, place);
            return -EAGAIN;
        }
    }
    if (filch_injector_publish(place, item))
        return 0;
    filch_injector_leave_hole(queue, place);
    return -EAGAIN;
}

static void produce(void *ctx, struct rng *rng)
{
    struct scene *scene = ctx;
    int first = scene->producers++ * SHARE;
    int number = first;
    while (number < first + SHARE && (number % 64 || filch_now() < scene->handouts.deadline)) {
        struct filch_item item = handouts_give(&scene->handouts, number);
        bool was_closed = filch_injector_is_closed(&scene->queue);
        int error;
        while ((error = try_push(scene, item, rng)) == -EAGAIN)
            sched_yield();
        if (error) {
            REQUIRE(error == -ESHUTDOWN && scene->closes);
            scene->handouts.states[number] = 0;
            break;
        }
        REQUIRE(!was_closed);
        number++;
    }
    scene->accepted += number - first;
}

static size_t take_somehow(struct filch_injector *queue, struct filch_item items[8],
                           struct rng *rng)
{
    int way = rng_below(rng, 3);
    if (way == 0)
        return filch_injector_pop(queue, items);
    if (way == 1)
        return filch_injector_take_one(queue, items);
    return filch_injector_take(queue, items, 1 + (size_t)rng_below(rng, 8));
}

static void consume(void *ctx, struct rng *rng)
{
    struct scene *scene = ctx;
    int next[MAX_CREW] = {0};
    while (!is_over(scene) || !filch_injector_is_empty(&scene->queue)) {
        struct filch_item items[8];
        size_t count = take_somehow(&scene->queue, items, rng);
        for (size_t i = 0; i < count; i++) {
            int number = handouts_take(&scene->handouts, items[i]);
            REQUIRE(number >= next[number / SHARE]);
            next[number / SHARE] = number + 1;
        }
        if (count == 0)
            sched_yield();
        else if (rng_one_in(rng, 2000))
            jitter(rng, 4 * FILCH_MILLISECONDS);
    }
}

static bool is_wanted(struct filch_item item, void *ctx)
{
    (void)ctx;
    return number_of(item) % 3 == 0;
}

static bool note_removal(struct filch_item item, void *ctx)
{
    struct scene *scene = ctx;
    return handouts_take(&scene->handouts, item) % 64;
}

static void meddle(void *ctx, struct rng *rng)
{
    struct scene *scene = ctx;
    while (!is_over(scene)) {
        jitter(rng, 400 * FILCH_MICROSECONDS);
        filch_segments_trim(&scene->queue.store);
        if (scene->removes)
            filch_injector_remove(&scene->queue,
                                  &(struct filch_removal){is_wanted, note_removal, scene});
    }
}

static void race(struct rng *rng, bool stalls, bool removes, bool closes)
{
    static struct scene scene;
    scene = (struct scene){.window = UINT64_C(1) << rng_below(rng, 16),
                           .stalls = stalls,
                           .removes = removes,
                           .closes = closes};
    filch_injector_init(&scene.queue);
    handouts_begin(&scene.handouts, rng);
    struct crew producers;
    struct crew consumers;
    struct crew meddlers;
    crew_start(&consumers, 1 + rng_below(rng, 3), rng, consume, &scene);
    crew_start(&meddlers, 1 + removes, rng, meddle, &scene);
    crew_start(&producers, 1 + rng_below(rng, MAX_CREW), rng, produce, &scene);
    if (closes) {
        jitter(rng, 10 * FILCH_MILLISECONDS);
        filch_injector_close(&scene.queue);
    }
    crew_join(&producers);
    scene.over = true;
    crew_join(&consumers);
    crew_join(&meddlers);

    handouts_check(&scene.handouts, scene.accepted);
    REQUIRE(filch_injector_is_empty(&scene.queue));
    REQUIRE_EQ(scene.queue.holes, 0);
    filch_injector_destroy(&scene.queue);
}

static void flowing(struct rng *rng)
{
    race(rng, false, false, false);
}

static void stalling(struct rng *rng)
{
    race(rng, true, false, false);
}

static void removing(struct rng *rng)
{
    race(rng, rng_one_in(rng, 2), true, false);
}

static void closing(struct rng *rng)
{
    race(rng, rng_one_in(rng, 2), rng_one_in(rng, 2), true);
}

int main(int argc, char **argv)
{
    const struct scenario scenarios[] = {SCENARIO(flowing), SCENARIO(stalling), SCENARIO(removing),
                                         SCENARIO(closing)};
    return stress_main(argc, argv, scenarios, COUNT_OF(scenarios));
}
