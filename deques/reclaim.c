/* deques/reclaim.c: reclaim.h on liburcu.
 *
 * The "bulletproof" flavour asks nothing of a host that uses liburcu itself. call_rcu() is not
 * used, as its thread never ends.
 */
#include "deques/reclaim.h"

#include "deques/platform.h"

#include <stdlib.h>
#include <urcu/urcu-bp.h>

/* ThreadSanitizer cannot see that a grace period follows the read sections before it. */
#ifdef FILCH_TSAN
#include <sanitizer/tsan_interface.h>
static char grace_period;
#define tell_tsan(edge) __tsan_##edge(&grace_period)
#else
#define tell_tsan(edge) ((void)0)
#endif

/* Written only while the process has one thread. */
static bool forked;

/* Relaxed: only saves a later attempt. */
static _Atomic(bool) denied;

void filch_reclaim_register(void)
{
    if (!forked)
        urcu_bp_register_thread();
}

void filch_reclaim_read_begin(void)
{
    if (!forked)
        urcu_bp_read_lock();
}

void filch_reclaim_read_end(void)
{
    tell_tsan(release);
    if (!forked)
        urcu_bp_read_unlock();
}

void filch_reclaim_after_fork(void)
{
    forked = true;
}

bool filch_reclaim_is_possible(void)
{
    return !forked && !atom_load(&denied, relaxed);
}

void filch_garbage_add(struct filch_garbage *garbage, struct filch_retired *block)
{
    block->next = atom_load(&garbage->newest, relaxed);
    /* ORDER(garbage): the block was unlinked before the collector's grace period begins. */
    while (!atom_cas(&garbage->newest, &block->next, block, release))
        continue;
}

bool filch_garbage_is_collectable(const struct filch_garbage *garbage)
{
    return atom_load(&garbage->newest, relaxed) && filch_reclaim_is_possible();
}

static void free_blocks(struct filch_retired *block)
{
    while (block) {
        struct filch_retired *next = block->next;
        free(block);
        block = next;
    }
}

void filch_garbage_collect(struct filch_garbage *garbage)
{
    if (!filch_garbage_is_collectable(garbage))
        return;
    /* liburcu chooses membarrier() as it loads, and aborts if that is denied later. */
    if (!filch_heavy_fence_is_permitted()) {
        atom_store(&denied, true, relaxed);
        return;
    }
    struct filch_retired *blocks = atom_swap(&garbage->newest, NULL, acquire); /* ORDER(garbage) */
    urcu_bp_synchronize_rcu();
    tell_tsan(acquire);
    free_blocks(blocks);
}

void filch_garbage_free(struct filch_garbage *garbage)
{
    /* KEPT: it asks nothing of how the caller knows that the others have left. */
    free_blocks(atom_swap(&garbage->newest, NULL, acquire)); /* ORDER(garbage) */
}
