/* runtime/box.h: a task that needs more than a function and an argument. A future is a box.
 *
 * Its state word goes one way, but for a periodic timer, which is unclaimed again after each run:
 *
 *     unclaimed -> CLAIMED (to run, drop or hand back) -> SETTLED
 *
 * Invariant: exactly one thread wins each claim, and that thread ends the task. A box's entry in
 * a queue holds one reference. If the claim went to a thread without the entry, the entry is dead,
 * and is passed when its turn comes.
 */
#ifndef FILCH_RUNTIME_BOX_H
#define FILCH_RUNTIME_BOX_H

#include <filch/base.h>

#include "deques/item.h"
#include "runtime/blocks.h"
#include "runtime/self.h"

enum {
    FILCH_BOX_CLAIMED = 1 << 0,
    FILCH_BOX_SETTLED = 1 << 1,
    FILCH_BOX_CANCELLED = 1 << 2,
    FILCH_BOX_INTERRUPTED = 1 << 3,
    FILCH_BOX_WAITED = 1 << 4,     /* settling must notify */
    FILCH_BOX_CALLBACKS = 1 << 5,  /* settling must call them */
    FILCH_BOX_KEEPS_POOL = 1 << 6, /* settling must take a reference to the pool */
    FILCH_BOX_IN_HEAP = 1 << 7,    /* cancelling must tell the timer thread */
    FILCH_BOX_REFERENCE = 1 << 8
};

enum filch_box_kind {
    FILCH_TASK,
    FILCH_MEMBER,
    FILCH_INVOKE, /* meets no hook, and is never handed back */
    FILCH_TIMER,
    FILCH_FIXED_RATE,
    FILCH_FIXED_DELAY,
    FILCH_DEADLINE /* not the user's task, but a timer that cancels it */
};

/* Where its entry was put, which says how a dead one is counted. */
enum filch_box_home {
    FILCH_IN_HAND,
    FILCH_IN_QUEUE,
    FILCH_IN_DEQUE,
    FILCH_IN_TIMERS
};

struct filch_callback {
    void (*call)(filch_future *future, void *ctx);
    void *ctx;
    struct filch_callback *next;
};

struct filch_future {
    /* The first cache line is all that a plain future needs. */
    alignas(64) _Atomic(uint32_t) state;
    int error;
    filch_task task;
    void *result; /* or the tally of a member, whose result nobody wants */
    filch_pool *pool;
    _Atomic(struct filch_callback *) callbacks;
    unsigned generation;
    uint8_t kind;
    uint8_t home;

    alignas(64) filch_future *link; /* in a roster or the timers' inbox */
    _Atomic(int64_t) due; /* relaxed: the inbox orders it for all but filch_future_delay() */
    union {
        struct {
            int64_t period;
            uint64_t sequence;
            size_t heap_index;
        };
        struct filch_callback own_callback;
        filch_future *settled_before; /* in a completion queue that is out of memory */
    };
};

/* ---- Entries: {fn, arg}, or {tagged box, fingerprint}. No function's address has the top bit. */

#define FILCH_ENTRY_BOXED ((uintptr_t)1 << 63)
#define FILCH_ENTRY_MEMBER ((uintptr_t)1)

/* Lets filch_remove() find a box without looking inside, which only the entry's owner may do. */
FILCH_INLINE uintptr_t filch_fingerprint(filch_fn fn, void *arg)
{
    return (uintptr_t)fn * UINT64_C(0x9E3779B97F4A7C15) ^ (uintptr_t)arg;
}

FILCH_INLINE struct filch_item filch_plain_entry(filch_fn fn, void *arg)
{
    struct filch_item entry = {(uintptr_t)fn, (uintptr_t)arg};
    return entry;
}

FILCH_INLINE struct filch_item filch_boxed_entry(const filch_future *box)
{
    uintptr_t tags = FILCH_ENTRY_BOXED | (box->kind == FILCH_MEMBER ? FILCH_ENTRY_MEMBER : 0);
    uintptr_t fingerprint = filch_fingerprint(box->task.fn, box->task.arg);
    struct filch_item entry = {(uintptr_t)box | tags, box->kind == FILCH_INVOKE ? 0 : fingerprint};
    return entry;
}

FILCH_INLINE bool filch_entry_is_boxed(struct filch_item entry)
{
    return entry.key & FILCH_ENTRY_BOXED;
}

FILCH_INLINE filch_future *filch_entry_box(struct filch_item entry)
{
    return (filch_future *)(entry.key & ~(FILCH_ENTRY_BOXED | FILCH_ENTRY_MEMBER));
}

FILCH_INLINE filch_task filch_entry_task(struct filch_item entry)
{
    if (filch_entry_is_boxed(entry))
        return filch_entry_box(entry)->task;
    filch_task task = {(filch_fn)entry.key, (void *)entry.value, NULL};
    return task;
}

/* ---- Boxes ---- */

/* NULL if there is no memory. */
FILCH_INLINE filch_future *filch_box_create(filch_pool *pool, enum filch_box_kind kind,
                                            filch_task task, unsigned references)
{
    filch_future *box = (filch_future *)filch_block_obtain();
    if (unlikely(!box))
        return NULL;
    atomic_init(&box->state, references * FILCH_BOX_REFERENCE);
    atomic_init(&box->callbacks, NULL);
    box->error = 0;
    box->task.fn = task.fn;
    box->task.arg = task.arg;
    box->task.drop = task.drop;
    box->result = NULL;
    box->pool = pool;
    box->generation = filch_generation;
    box->kind = (uint8_t)kind;
    box->home = FILCH_IN_HAND;
    return box;
}

/* Frees a box that no other thread has seen. */
void filch_box_abandon(filch_future *box);

void filch_box_release(filch_future *box);

/* Settles a claimed box, wakes its waiters, runs its callbacks, and gives up `references`, which
 * is 0 or 1. If there are callbacks, before_callbacks(ctx) comes first, unless it is NULL. */
void filch_box_settle(filch_future *box, unsigned references, void (*before_callbacks)(void *ctx),
                      void *ctx);

/* Gives a FILCH_TASK box that no other thread has seen its first callback. */
void filch_box_preset_callback(filch_future *box, void (*call)(filch_future *, void *), void *ctx);

/* NULL if there is no memory. Attaching it cannot fail, and may call it at once. */
struct filch_callback *filch_callback_create(void (*call)(filch_future *, void *), void *ctx);
void filch_callback_destroy(struct filch_callback *callback);
void filch_box_attach(filch_future *box, struct filch_callback *callback);

FILCH_INLINE uint32_t filch_box_state(const filch_future *box)
{
    /* ORDER(settle): whoever sees SETTLED sees the result, and all that the task wrote. It is
     * seq_cst for the sake of ORDER(event) and ORDER(interrupt). */
    return atom_load(&box->state, seq_cst);
}

FILCH_INLINE void filch_box_retain(filch_future *box)
{
    atom_add(&box->state, FILCH_BOX_REFERENCE, relaxed);
}

/* Adds the flags, unless the box has any of `unless`. Returns the state from before. */
FILCH_INLINE uint32_t filch_box_mark(filch_future *box, uint32_t flags, uint32_t unless)
{
    uint32_t state = filch_box_state(box);
    /* ORDER(settle), and ORDER(claim): the winner sees all that a timer's last run wrote. */
    while (!(state & unless) && !atom_cas(&box->state, &state, state | flags, seq_cst))
        continue;
    return state;
}

/* NULL unless the box is a member. */
FILCH_INLINE struct filch_tally *filch_box_tally(const filch_future *box)
{
    return box && box->kind == FILCH_MEMBER ? (struct filch_tally *)box->result : NULL;
}

FILCH_INLINE bool filch_box_is_periodic(const filch_future *box)
{
    return box->kind == FILCH_FIXED_RATE || box->kind == FILCH_FIXED_DELAY;
}

#endif
