/* runtime/event.c: a fixed table of event counts, shared by every key in the process.
 *
 * A count is odd while somebody may be asleep on it. Keys that share one only wake each other.
 */
#include "runtime/event.h"

#include "runtime/os/os.h"

#ifndef FILCH_EVENT_BITS
#define FILCH_EVENT_BITS 10
#endif

enum {
    WAITED = 1
};

static _Atomic(uint32_t) counts[1 << FILCH_EVENT_BITS];

static _Atomic(uint32_t) *count_for(const void *key)
{
    return &counts[filch_hash_address(key, FILCH_EVENT_BITS)];
}

uint32_t filch_event_prepare(const void *key)
{
    return atom_or(count_for(key), WAITED, seq_cst) | WAITED; /* ORDER(event) */
}

void filch_event_sleep(const void *key, uint32_t ticket, int64_t deadline)
{
    filch_futex_wait(count_for(key), ticket, deadline);
}

void filch_event_notify(const void *key)
{
    _Atomic(uint32_t) *count = count_for(key);
    uint32_t seen = atom_load(count, seq_cst); /* ORDER(event) */
    /* If the CAS fails, another notifier has won it and wakes the same sleepers.
     * KEPT: the count must change before the kernel looks for sleepers. */
    if ((seen & WAITED) && atom_cas(count, &seen, seen + 1, seq_cst)) /* ORDER(event) */
        filch_futex_wake(count);
}

bool filch_event_await(const void *key, filch_condition holds, void *ctx, int64_t deadline)
{
    while (!holds(ctx)) {
        if (filch_has_passed(deadline))
            return false;
        uint32_t ticket = filch_event_prepare(key);
        if (holds(ctx))
            break;
        filch_event_sleep(key, ticket, deadline);
    }
    return true;
}
