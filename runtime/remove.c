/* runtime/remove.c: a plain entry matches by its two words, and a boxed one by its fingerprint. */
#include "runtime/remove.h"

#include "runtime/activity.h"
#include "runtime/drop.h"
#include "runtime/lifetime.h"

struct search {
    filch_pool *pool;
    struct filch_item plain;
    uintptr_t fingerprint;
    bool found;
};

static bool matches(struct filch_item entry, void *ctx)
{
    const struct search *search = ctx;
    if (filch_entry_is_boxed(entry))
        return entry.value == search->fingerprint;
    return entry.key == search->plain.key && entry.value == search->plain.value;
}

static bool hand_back(struct filch_item entry, void *ctx)
{
    struct search *search = ctx;
    filch_task task;
    search->found = filch_hand_back_entry(search->pool, entry, FILCH_FROM_QUEUE, &task);
    return !search->found;
}

bool filch_remove_queued(filch_pool *pool, filch_fn fn, void *arg)
{
    struct search search = {pool, filch_plain_entry(fn, arg), filch_fingerprint(fn, arg), false};
    filch_pool_enter(pool);
    filch_injector_remove(&pool->queue.entries,
                          &(struct filch_removal){matches, hand_back, &search});
    filch_announce_quiet(pool);
    filch_pool_leave(pool);
    return search.found;
}
