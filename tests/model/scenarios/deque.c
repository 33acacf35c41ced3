/* tests/model/scenarios/deque.c: a deque's owner against thieves, watchers and a collector. */
#include "tests/model/scenarios/parcels.h"

#include "deques/chase_lev.h"

#include <stdlib.h>

enum {
    THIEVES = 2,
    MOST_MOVES = 12,
    MOST_PARCELS = 3 * MOST_MOVES
};

/* No load in the checker reads a later store, so ORDER(reuse) is checked by proxy: a thief signs a
 * plain receipt before its claim, which the owner reads when it writes to that slot again. */
struct receipt {
    const struct filch_slot *slot;
    bool signed_by[THIEVES];
    int claimed_by[THIEVES]; /* model counters */
};

struct world {
    struct filch_deque deque;
    struct filch_garbage garbage;
    struct parcel parcels[MOST_PARCELS];
    struct receipt receipts[MOST_PARCELS];
    int sent;
    int thieves; /* a model counter */
    _Atomic(bool) watched;
    bool watcher_saw_item;
};

static struct world *create_world(void)
{
    struct world *world = calloc(1, sizeof *world);
    filch_deque_init(&world->deque, &world->garbage);
    if (model_choose(2))
        filch_deque_turn_light(&world->deque);
    return world;
}

static void destroy_world(struct world *world)
{
    for (struct filch_item item; filch_deque_pop(&world->deque, &item);)
        receive_parcel(item);
    check_none_is_lost(world->parcels, world->sent);
    filch_deque_destroy(&world->deque);
    filch_garbage_free(&world->garbage);
    free(world);
}

static void push(struct world *world)
{
    struct filch_deque *deque = &world->deque;
    int sent = world->sent++;
    CHECK(filch_deque_push(deque, send_parcel(&world->parcels[sent])));
    struct receipt *receipts = world->receipts;
    receipts[sent].slot = &deque->slots[(atom_load(&deque->bottom, relaxed) - 1) & deque->mask];
    for (int i = 0; i < sent; i++) {
        for (int thief = 0; thief < THIEVES && receipts[i].slot == receipts[sent].slot; thief++)
            CHECK(!model_counted(&receipts[i].claimed_by[thief]) || receipts[i].signed_by[thief]);
    }
}

static void push_three(struct world *world)
{
    for (int i = 0; i < 3; i++)
        push(world);
}

static void pop(struct world *world)
{
    struct filch_item item;
    if (filch_deque_pop(&world->deque, &item))
        receive_parcel(item);
}

static void take_oldest(struct world *world)
{
    struct filch_item items[2];
    size_t count = filch_deque_take_oldest(&world->deque, items, 1 + (size_t)model_choose(2));
    for (size_t i = 0; i < count; i++)
        receive_parcel(items[i]);
}

static void turn_light(struct world *world)
{
    filch_deque_turn_light(&world->deque);
}

static void empty_and_shrink(struct world *world)
{
    while (!filch_deque_is_empty(&world->deque))
        pop(world);
    filch_deque_shrink(&world->deque);
}

static void steal_with_receipt(struct world *world, int thief)
{
    struct filch_glimpse glimpse;
    if (!filch_deque_glimpse(&world->deque, &glimpse))
        return;
    size_t index = (glimpse.item.key - (uintptr_t)world->parcels) / sizeof *world->parcels;
    if (index < MOST_PARCELS && !model_counted(&world->receipts[index].claimed_by[thief]))
        world->receipts[index].signed_by[thief] = true;
    if (filch_deque_claim(&world->deque, &glimpse)) {
        receive_parcel(glimpse.item);
        model_count(&world->receipts[index].claimed_by[thief]);
    }
}

static void *steal(void *arg)
{
    struct world *world = arg;
    int thief = model_count(&world->thieves) - 1;
    for (int tries = 1 + model_choose(4); tries > 0; tries--) {
        struct filch_item item;
        if (model_choose(2))
            steal_with_receipt(world, thief);
        else if (filch_deque_steal(&world->deque, &item))
            receive_parcel(item);
    }
    return NULL;
}

static void *collect(void *arg)
{
    struct world *world = arg;
    for (int tries = 0; tries < 3; tries++) {
        filch_garbage_collect(&world->garbage);
        filch_yield();
    }
    return NULL;
}

typedef void (*move)(struct world *world);

static void play(const move *moves, int move_count, void *(*third_party)(void *))
{
    struct world *world = create_world();
    for (int i = model_choose(3); i > 0; i--)
        push(world);
    int thief = model_spawn(steal, world);
    int third = model_spawn(third_party, world);
    for (int i = 1 + model_choose(MOST_MOVES - 1); i > 0; i--)
        moves[model_choose(move_count)](world);
    model_join(thief);
    model_join(third);
    destroy_world(world);
}

SCENARIO(deque_push_pop_steal)
{
    static const move moves[] = {push, push, push, pop, pop, pop, take_oldest, turn_light};
    play(moves, sizeof moves / sizeof *moves, steal);
}

SCENARIO(deque_grow_and_shrink)
{
    static const move moves[] = {push, push_three, pop, empty_and_shrink};
    play(moves, sizeof moves / sizeof *moves, collect);
}

/* What the owner has popped, even while light, must not be stolen by a thief with an old view. */
SCENARIO(deque_answers_thief)
{
    struct world *world = create_world();
    push(world);
    push(world);
    if (model_choose(4))
        turn_light(world);
    int thief = model_spawn(steal, world);
    pop(world);
    pop(world);
    model_join(thief);
    destroy_world(world);
}

/* The first ring is filled again while a thief's claim on it may be the latest news. */
SCENARIO(deque_returns_to_first_ring)
{
    struct world *world = create_world();
    push_three(world);
    int thief = model_spawn(steal, world);
    while (!filch_deque_is_empty(&world->deque) && model_choose(8))
        filch_yield();
    filch_deque_shrink(&world->deque);
    push_three(world);
    model_join(thief);
    destroy_world(world);
}

static void *watch(void *arg)
{
    struct world *world = arg;
    atom_store(&world->watched, true, seq_cst);
    filch_deque_watch(&world->deque);
    world->watcher_saw_item = filch_deque_length(&world->deque);
    return NULL;
}

static void *only_watch(void *arg)
{
    filch_deque_watch(&((struct world *)arg)->deque);
    return NULL;
}

/* The promise of filch_deque_watch(), to an owner that turns light as runtime/local.c does. */
SCENARIO(deque_push_meets_watcher)
{
    struct world *world = create_world();
    int watcher = model_spawn(watch, world);
    int other = model_spawn(only_watch, world);
    filch_deque_turn_light(&world->deque);
    if (atom_load(&world->watched, seq_cst))
        filch_deque_fence(&world->deque);

    push(world);
    bool owner_saw_watcher = false;
    if (filch_deque_is_watched(&world->deque)) {
        filch_deque_fence(&world->deque);
        owner_saw_watcher = atom_load(&world->watched, seq_cst);
    }
    model_join(watcher);
    model_join(other);
    CHECK(owner_saw_watcher || world->watcher_saw_item);
    destroy_world(world);
}
