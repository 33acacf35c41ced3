/* tests/model/scenarios/checker.c: tests of the checker. It must pass what C11 guarantees, and
 * find each kind of fault. */
#include "tests/model/checker/model.h"

#include "deques/platform.h"
#include "runtime/os/os.h"

#include <stdlib.h>

/* ---- Store buffering: each of two threads sets its flag, and then reads the other's ---- */

struct side {
    _Atomic(int) flag;
    struct side *other;
    int (*act)(struct side *side);
    int seen;
};

static void *take_side(void *arg)
{
    struct side *side = arg;
    side->seen = side->act(side);
    return NULL;
}

static void check_one_sees_the_other(int (*first)(struct side *), int (*second)(struct side *))
{
    struct side sides[2] = {{0, &sides[1], first, 0}, {0, &sides[0], second, 0}};
    int thread = model_spawn(take_side, &sides[1]);
    take_side(&sides[0]);
    model_join(thread);
    CHECK(sides[0].seen || sides[1].seen);
}

static int in_total_order(struct side *side)
{
    atom_store(&side->flag, 1, seq_cst);
    return atom_load(&side->other->flag, seq_cst);
}

static int with_weak_store(struct side *side)
{
    atom_swap(&side->flag, 1, acq_rel);
    return atom_load(&side->other->flag, seq_cst);
}

static int with_weak_load(struct side *side)
{
    atom_store(&side->flag, 1, seq_cst);
    return atom_load(&side->other->flag, acquire);
}

static int with_light_fence(struct side *side)
{
    atom_store(&side->flag, 1, relaxed);
    filch_light_fence();
    return atom_load(&side->other->flag, relaxed);
}

static int with_heavy_fence(struct side *side)
{
    atom_store(&side->flag, 1, relaxed);
    filch_heavy_fence();
    return atom_load(&side->other->flag, relaxed);
}

SCENARIO(checker_keeps_guarantees)
{
    check_one_sees_the_other(in_total_order, in_total_order);
    if (filch_heavy_fence_works())
        check_one_sees_the_other(with_light_fence, with_heavy_fence);
}

FAULTY_SCENARIO(weak_store)
{
    check_one_sees_the_other(in_total_order, with_weak_store);
}

FAULTY_SCENARIO(weak_load)
{
    check_one_sees_the_other(in_total_order, with_weak_load);
}

FAULTY_SCENARIO(two_light_fences)
{
    check_one_sees_the_other(with_light_fence, with_light_fence);
}

static void *set_both(void *arg)
{
    _Atomic(int) *flags = arg;
    atom_store(&flags[0], 1, seq_cst);
    atom_store(&flags[1], 1, seq_cst);
    return NULL;
}

/* A relaxed load may be overtaken by a seq_cst one. */
FAULTY_SCENARIO(overtaken_load)
{
    _Atomic(int) flags[2] = {0, 0};
    int setter = model_spawn(set_both, flags);
    CHECK(!atom_load(&flags[1], relaxed) || atom_load(&flags[0], seq_cst));
    model_join(setter);
}

static void *read_first_then_second(void *arg)
{
    struct side *side = arg;
    side->seen = atom_load(&side->flag, seq_cst) && !atom_load(&side->other->flag, seq_cst);
    return NULL;
}

static void *raise_flag(void *side)
{
    atom_store(&((struct side *)side)->flag, 1, seq_cst);
    return NULL;
}

SCENARIO(checker_readers_agree_on_order)
{
    struct side sides[2] = {{0, &sides[1], NULL, 0}, {0, &sides[0], NULL, 0}};
    int threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = model_spawn(i < 2 ? raise_flag : read_first_then_second, &sides[i % 2]);
    for (int i = 0; i < 4; i++)
        model_join(threads[i]);
    CHECK(!sides[0].seen || !sides[1].seen);
}

/* ---- The other kinds of fault ---- */

struct message {
    _Atomic(uint32_t) sent;
    int text;
};

static void *send_carelessly(void *arg)
{
    struct message *message = arg;
    message->text = 1;
    atom_store(&message->sent, 1, relaxed);
    return NULL;
}

FAULTY_SCENARIO(data_race)
{
    struct message message = {0, 0};
    int sender = model_spawn(send_carelessly, &message);
    CHECK(!atom_load(&message.sent, acquire) || message.text == 1);
    model_join(sender);
}

FAULTY_SCENARIO(lost_wake_up)
{
    struct message message = {0, 0};
    int sender = model_spawn(send_carelessly, &message);
    filch_futex_wait(&message.sent, 0, FILCH_FOREVER);
    model_join(sender);
}

FAULTY_SCENARIO(early_free)
{
    struct message *message = calloc(1, sizeof *message);
    int sender = model_spawn(send_carelessly, message);
    free(message);
    model_join(sender);
}

FAULTY_SCENARIO(leak)
{
    model_join(model_spawn(send_carelessly, calloc(1, sizeof(struct message))));
}

FAULTY_SCENARIO(endless_spin)
{
    _Atomic(int) never = 0;
    while (!atom_load(&never, relaxed))
        filch_yield();
}
