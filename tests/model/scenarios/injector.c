/* tests/model/scenarios/injector.c: producers, consumers, removers and closers of an injector.
 *
 * A segment has two slots here, so a few items reuse one, and a napping producer is poisoned.
 */
#include "tests/model/scenarios/parcels.h"

#include "deques/injector.h"

#include <errno.h>
#include <stdlib.h>

enum {
    PARTIES = 4,
    MOST_SENT = 16 /* by each */
};

struct world {
    struct filch_injector queue;
    struct parcel parcels[PARTIES][MOST_SENT];
    _Atomic(bool) flag;
    bool saw_flag;
    bool saw_closed;
};

struct party {
    struct world *world;
    struct parcel *next;
    const struct parcel *last_taken[PARTIES]; /* from each producer */
};

static void push(struct party *party)
{
    int error = filch_injector_push(&party->world->queue, send_parcel(party->next));
    CHECK(error == 0 || (error == -ESHUTDOWN && filch_injector_is_closed(&party->world->queue)));
    if (error)
        party->next->state = UNUSED;
    party->next++;
}

static void receive_in_order(struct party *party, struct filch_item item)
{
    const struct parcel *parcel = receive_parcel(item);
    size_t offset = (uintptr_t)parcel - (uintptr_t)party->world->parcels;
    const struct parcel **last = &party->last_taken[offset / sizeof *party->world->parcels];
    CHECK(!*last || *last < parcel);
    *last = parcel;
}

static bool pop(struct party *party)
{
    struct filch_item item;
    bool found = filch_injector_pop(&party->world->queue, &item);
    if (found)
        receive_in_order(party, item);
    return found;
}

static void take_batch(struct party *party)
{
    struct filch_item items[2];
    size_t count = filch_injector_take(&party->world->queue, items, 2);
    for (size_t i = 0; i < count; i++)
        receive_in_order(party, items[i]);
}

static void take_one(struct party *party)
{
    struct filch_item item;
    if (filch_injector_take_one(&party->world->queue, &item))
        receive_in_order(party, item);
}

static void *produce(void *party)
{
    for (int i = 1 + model_choose(4); i > 0; i--)
        push(party);
    return NULL;
}

static void *consume(void *party)
{
    for (int i = 1 + model_choose(5); i > 0; i--) {
        int way = model_choose(3);
        if (way == 0)
            pop(party);
        else if (way == 1)
            take_one(party);
        else
            take_batch(party);
    }
    return NULL;
}

static void *churn(void *party)
{
    for (int i = 1 + model_choose(5); i > 0; i--) {
        push(party);
        if (model_choose(2))
            pop(party);
        else
            take_one(party);
    }
    return NULL;
}

/* Enough at once to leave spare segments that are worth giving back. */
static void *burst_and_trim(void *arg)
{
    struct party *party = arg;
    for (int i = 0; i < MOST_SENT - 2; i++)
        push(party);
    while (pop(party))
        continue;
    filch_segments_trim(&party->world->queue.store);
    return NULL;
}

static void *abandon(void *arg)
{
    struct filch_injector *queue = &((struct party *)arg)->world->queue;
    for (int i = 1 + model_choose(4); i > 0; i--) {
        struct filch_place place;
        if (filch_injector_reserve(queue, FILCH_NO_LIMIT, &place) == 0)
            filch_injector_abandon(queue, place);
    }
    return NULL;
}

/* Once it is closed and has been seen empty, it stays empty. */
static void *close_and_drain(void *arg)
{
    struct party *party = arg;
    filch_injector_close(&party->world->queue);
    while (pop(party))
        continue;
    filch_yield();
    CHECK(filch_injector_is_empty(&party->world->queue));
    return NULL;
}

static bool sometimes(struct filch_item item, void *ctx)
{
    (void)ctx;
    return item.key && model_choose(3);
}

static bool receive_removed(struct filch_item item, void *ctx)
{
    (void)ctx;
    receive_parcel(item);
    return model_choose(4);
}

static void *remove_some(void *arg)
{
    struct party *party = arg;
    for (int i = model_choose(4); i > 0; i--)
        push(party);
    filch_injector_remove(&party->world->queue,
                          &(struct filch_removal){sometimes, receive_removed, NULL});
    return NULL;
}

typedef void *(*role)(void *party);

/* Runs the roles at once, up to the first that is NULL. */
static struct world *play(const role roles[PARTIES])
{
    struct world *world = calloc(1, sizeof *world);
    filch_injector_init(&world->queue);
    struct party parties[PARTIES];
    int threads[PARTIES];
    int count = 0;
    for (; count < PARTIES && roles[count]; count++) {
        parties[count] = (struct party){.world = world, .next = world->parcels[count]};
        threads[count] = model_spawn(roles[count], &parties[count]);
    }
    while (count > 0)
        model_join(threads[--count]);
    return world;
}

static void check_and_destroy(struct world *world)
{
    uint64_t length = filch_injector_length(&world->queue);
    struct party last = {.world = world};
    while (pop(&last))
        length--;
    CHECK(length == 0);
    for (int i = 0; i < PARTIES; i++)
        check_none_is_lost(world->parcels[i], MOST_SENT);
    filch_injector_destroy(&world->queue);
    free(world);
}

SCENARIO(injector_claim_and_poison)
{
    check_and_destroy(play((role[PARTIES]){produce, produce, consume, consume}));
}

SCENARIO(injector_segment_reuse)
{
    check_and_destroy(play((role[PARTIES]){churn, churn, model_choose(2) ? churn : consume}));
}

SCENARIO(injector_trim)
{
    check_and_destroy(play((role[PARTIES]){burst_and_trim, churn}));
}

SCENARIO(injector_close)
{
    check_and_destroy(play((role[PARTIES]){produce, churn, abandon, close_and_drain}));
}

SCENARIO(injector_removal)
{
    check_and_destroy(
        play((role[PARTIES]){remove_some, churn, model_choose(2) ? churn : remove_some}));
}

static void *close_and_look(void *arg)
{
    struct world *world = ((struct party *)arg)->world;
    filch_injector_close(&world->queue);
    world->saw_flag = atom_load(&world->flag, seq_cst);
    return NULL;
}

static void *flag_and_look(void *arg)
{
    struct world *world = ((struct party *)arg)->world;
    atom_store(&world->flag, true, seq_cst);
    world->saw_closed = filch_injector_is_closed(&world->queue);
    return NULL;
}

/* ORDER(position), for the closed bit. */
SCENARIO(injector_close_is_in_total_order)
{
    struct world *world = play((role[PARTIES]){close_and_look, flag_and_look});
    CHECK(world->saw_flag || world->saw_closed);
    check_and_destroy(world);
}

/* With no consumer, those who abandon their slots must leave no hole behind. */
SCENARIO(injector_abandon)
{
    struct world *world = play((role[PARTIES]){abandon, abandon, abandon});
    CHECK(filch_injector_is_empty(&world->queue));
    check_and_destroy(world);
}
