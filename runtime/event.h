/* runtime/event.h: sleeping until something at an address has changed.
 *
 * The address is only a key, and is never read. So a thread may notify after the waiter has seen
 * the change and freed the object.
 *
 *     waiter:   ticket = prepare(key);  if (!changed) sleep(key, ticket);
 *     notifier: change;                 notify(key);
 *
 * ORDER(event): the change and the waiter's look at it must both be seq_cst. Then either the
 * waiter sees the change or the notifier sees the waiter.
 */
#ifndef FILCH_RUNTIME_EVENT_H
#define FILCH_RUNTIME_EVENT_H

#include "deques/atomics.h"

typedef bool (*filch_condition)(void *ctx);

uint32_t filch_event_prepare(const void *key);

/* May return for no reason. */
void filch_event_sleep(const void *key, uint32_t ticket, int64_t deadline);

/* Wakes all who wait on key. With none, it is one load. */
void filch_event_notify(const void *key);

/* Sleeps until the condition holds, or returns false at the deadline. */
bool filch_event_await(const void *key, filch_condition holds, void *ctx, int64_t deadline);

/* Spreads addresses over 1 << bits buckets. */
static inline size_t filch_hash_address(const void *address, unsigned bits)
{
    return (size_t)((uintptr_t)address * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits));
}

#endif
