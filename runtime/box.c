/* runtime/box.c: a box's birth, settling, callbacks and end. */
#include "runtime/box.h"

#include "runtime/blocks.h"
#include "runtime/lifetime.h"

#include <assert.h>

static_assert(sizeof(void *) == 8, "entries and links need 64-bit pointers");
static_assert(offsetof(filch_future, heap_index) + sizeof(size_t) <= FILCH_BLOCK_USABLE,
              "a box fits in a block");

struct filch_callback *filch_callback_create(void (*call)(filch_future *, void *), void *ctx)
{
    struct filch_callback *callback = (struct filch_callback *)filch_block_obtain();
    if (callback) {
        callback->call = call;
        callback->ctx = ctx;
    }
    return callback;
}

void filch_callback_destroy(struct filch_callback *callback)
{
    filch_block_recycle(callback);
}

void filch_box_preset_callback(filch_future *box, void (*call)(filch_future *, void *), void *ctx)
{
    box->own_callback = (struct filch_callback){call, ctx, NULL};
    atom_store(&box->callbacks, &box->own_callback, relaxed);
    atom_bump(&box->state, FILCH_BOX_CALLBACKS);
}

/* Takes the callbacks that nobody has taken yet, oldest first. */
static struct filch_callback *take_callbacks(filch_future *box)
{
    /* ORDER(callback): whoever takes a callback sees its fields and what ctx points to. */
    struct filch_callback *newest = atom_swap(&box->callbacks, NULL, acquire);
    struct filch_callback *oldest = NULL;
    while (newest) {
        struct filch_callback *older = newest->next;
        newest->next = oldest;
        oldest = newest;
        newest = older;
    }
    return oldest;
}

static void consume_callbacks(filch_future *box, bool call)
{
    struct filch_callback *callback = take_callbacks(box);
    while (callback) {
        struct filch_callback *next = callback->next;
        if (call)
            callback->call(box, callback->ctx);
        if (callback != &box->own_callback)
            filch_callback_destroy(callback);
        callback = next;
    }
}

void filch_box_attach(filch_future *box, struct filch_callback *callback)
{
    filch_box_retain(box); /* once it is listed, the callback may release the caller's handle */
    callback->next = atom_load(&box->callbacks, relaxed);
    while (!atom_cas(&box->callbacks, &callback->next, callback, release)) /* ORDER(callback) */
        continue;
    /* ORDER(settle): either the settler sees the flag and so the callback, or we see SETTLED.
     * KEPT: without the release, the settler's swap could precede the push above. */
    if (atom_or(&box->state, FILCH_BOX_CALLBACKS, acq_rel) & FILCH_BOX_SETTLED)
        consume_callbacks(box, true);
    filch_box_release(box);
}

void filch_box_abandon(filch_future *box)
{
    consume_callbacks(box, false);
    filch_block_recycle(box);
}

static void dispose(filch_future *box, uint32_t state)
{
    if (unlikely(state & FILCH_BOX_KEEPS_POOL))
        filch_pool_release(box->pool);
    filch_block_recycle(box);
}

static bool is_last_reference(uint32_t state)
{
    return state / FILCH_BOX_REFERENCE == 1;
}

void filch_box_release(filch_future *box)
{
    /* ORDER(release): every use of the box comes before its reuse. */
    uint32_t state = atom_load(&box->state, acquire);
    if (!is_last_reference(state))
        state = atom_sub(&box->state, FILCH_BOX_REFERENCE, acq_rel);
    if (is_last_reference(state))
        dispose(box, state);
}

void filch_box_settle(filch_future *box, unsigned references, void (*before_callbacks)(void *ctx),
                      void *ctx)
{
    filch_pool *pool = box->pool;
    uint32_t state = atom_load(&box->state, relaxed);
    uint32_t given_up;
    bool keeps_pool = false;
    do {
        if (unlikely(state & FILCH_BOX_KEEPS_POOL) && !keeps_pool) {
            filch_pool_retain(pool);
            keeps_pool = true;
        }
        given_up = state & FILCH_BOX_CALLBACKS ? 0 : references * FILCH_BOX_REFERENCE;
        /* ORDER(settle), ORDER(release) */
    } while (!atom_cas(&box->state, &state, (state | FILCH_BOX_SETTLED) - given_up, seq_cst));

    if (state & FILCH_BOX_WAITED)
        filch_event_notify(box);
    if (given_up && is_last_reference(state))
        dispose(box, state);
    if (!(state & FILCH_BOX_CALLBACKS))
        return;

    if (before_callbacks)
        before_callbacks(ctx);
    struct filch_scope scope;
    filch_callback_enter(&scope, pool);
    if (!references)
        filch_box_retain(box); /* a callback may release the caller's handle */
    consume_callbacks(box, true);
    filch_box_release(box);
    filch_scope_leave(&scope);
}
