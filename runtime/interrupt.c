/* runtime/interrupt.c: the process's table of watches.
 *
 * It belongs to no pool, so that interrupting a task need not keep its pool alive. Records are
 * reused and never freed. Each counts its users, so a descriptor is not closed under a ringer.
 */
#include "runtime/interrupt.h"

#include <filch/task.h>

#include "runtime/box.h"
#include "runtime/os/os.h"
#include "runtime/pool.h"
#include "runtime/tally.h"

#include <stdlib.h>

enum {
    BUCKET_BITS = 8,
    POSTED = 1,
    USER = 2
};

struct filch_watch {
    /* ORDER(watch record): the fields are written before POSTED is seen, and read before the
     * record is free again. Also ORDER(interrupt). */
    _Atomic(unsigned) state;
    const void *source;
    const filch_pool *pool;
    const struct filch_reaction *reaction;
    void *ctx;
    struct filch_watch *next;
};

static _Atomic(struct filch_watch *) buckets[1 << BUCKET_BITS];

bool filch_task_is_interrupted(const struct filch_scope *task)
{
    if (!task)
        return false;
    if (filch_state_of(task->pool) >= FILCH_STOP)
        return true;
    const filch_future *box = task->box;
    if (filch_box_tally(box))
        return filch_tally_is_cancelled(filch_box_tally(box));
    return box && (filch_box_state(box) & FILCH_BOX_INTERRUPTED);
}

bool filch_interrupted(void)
{
    return filch_task_is_interrupted(filch_current_task());
}

static _Atomic(struct filch_watch *) *bucket_for(const void *source)
{
    return &buckets[filch_hash_address(source, BUCKET_BITS)];
}

static struct filch_watch *first_in(_Atomic(struct filch_watch *) *bucket)
{
    return atom_load(bucket, seq_cst); /* ORDER(interrupt) */
}

static struct filch_watch *obtain(_Atomic(struct filch_watch *) *bucket)
{
    for (struct filch_watch *watch = first_in(bucket); watch; watch = watch->next) {
        unsigned unused = 0;
        if (atom_load(&watch->state, relaxed) == unused &&
            atom_cas(&watch->state, &unused, USER, acquire)) /* ORDER(watch record) */
            return watch;
    }
    struct filch_watch *watch = malloc(sizeof *watch);
    if (!watch)
        return NULL;
    atomic_init(&watch->state, USER);
    watch->next = atom_load(bucket, relaxed);
    while (!atom_cas(bucket, &watch->next, watch, seq_cst)) /* ORDER(interrupt) */
        continue;
    return watch;
}

struct filch_watch *filch_watch_begin(const struct filch_scope *task,
                                      const struct filch_reaction *reaction, void *ctx)
{
    const void *source = filch_box_tally(task->box);
    if (!source)
        source = task->box ? (const void *)task->box : task;
    struct filch_watch *watch = obtain(bucket_for(source));
    if (watch) {
        watch->source = source;
        watch->pool = task->pool;
        watch->reaction = reaction;
        watch->ctx = ctx;
        atom_store(&watch->state, USER | POSTED, seq_cst); /* ORDER(watch record) */
    }
    return watch;
}

static void leave(struct filch_watch *watch, unsigned share)
{
    void (*finish)(void *) = watch->reaction->finish;
    void *ctx = watch->ctx;
    if (atom_sub(&watch->state, share, acq_rel) == share && finish) /* ORDER(watch record) */
        finish(ctx);
}

static bool join(struct filch_watch *watch)
{
    unsigned state = atom_load(&watch->state, seq_cst); /* ORDER(watch record) */
    while ((state & POSTED) && !atom_cas(&watch->state, &state, state + USER, seq_cst))
        continue;
    return state & POSTED;
}

void filch_watch_end(struct filch_watch *watch)
{
    leave(watch, USER | POSTED);
}

static void fire_matching(_Atomic(struct filch_watch *) *bucket, const void *source_or_pool)
{
    for (struct filch_watch *watch = first_in(bucket); watch; watch = watch->next) {
        if (!join(watch))
            continue;
        if (watch->source == source_or_pool || watch->pool == source_or_pool)
            watch->reaction->fire(watch->ctx);
        leave(watch, USER);
    }
}

void filch_deliver_interrupt(const void *box_or_tally)
{
    fire_matching(bucket_for(box_or_tally), box_or_tally);
}

void filch_deliver_interrupts(const filch_pool *pool)
{
    for (size_t i = 0; i < sizeof buckets / sizeof *buckets; i++)
        fire_matching(&buckets[i], pool);
}

static void ring_bell(void *bell)
{
    filch_bell_ring((int)(intptr_t)bell);
}

static void close_bell(void *bell)
{
    filch_bell_close((int)(intptr_t)bell);
}

int filch_interrupt_fd(void)
{
    static const struct filch_reaction ringing = {ring_bell, close_bell};
    struct filch_scope *task = filch_current_task();
    if (!task)
        return -EINVAL;
    /* ORDER(bell): of a task's jobs, one posts the watch, and the others see its fields. */
    struct filch_watch *watch = atom_load(&task->bell, acquire);
    if (watch)
        return (int)(intptr_t)watch->ctx;

    int bell = filch_bell_open();
    if (bell < 0)
        return bell;
    struct filch_watch *fresh = filch_watch_begin(task, &ringing, (void *)(intptr_t)bell);
    if (!fresh) {
        filch_bell_close(bell);
        return -ENOMEM;
    }
    if (filch_task_is_interrupted(task))
        filch_bell_ring(bell);
    if (atom_cas(&task->bell, &watch, fresh, acq_rel)) /* ORDER(bell) */
        return bell;
    filch_watch_end(fresh);
    return (int)(intptr_t)watch->ctx;
}
