/* deques/chase_lev.c: the deque's slow paths: stealing, the guard, growing and shrinking.
 *
 * An outgrown ring is retired, not freed: a thief may still read it.
 */
#include "deques/chase_lev.h"

#include <stdlib.h>

/* How many looks an asker gives the owner before it pays microseconds for the heavy fence. */
#ifndef FILCH_DEQUE_PATIENCE
#define FILCH_DEQUE_PATIENCE 8
#endif

static void use_ring(struct filch_deque *deque, struct filch_ring *ring, int64_t top)
{
    deque->slots = ring->slots;
    deque->mask = ring->mask;
    deque->room_end = top + ring->mask + 1;
    /* ORDER(ring): a thief that sees the ring sees the items copied into it. */
    atom_store(&deque->ring, ring, release);
}

void filch_deque_init(struct filch_deque *deque, struct filch_garbage *garbage)
{
    atom_store(&deque->bottom, 0, relaxed);
    atom_store(&deque->top, 0, relaxed);
    atom_store(&deque->guard, FILCH_GUARD_FENCED, relaxed);
    for (size_t i = 0; i < FILCH_DEQUE_FIRST_SIZE; i++)
        atom_store(&deque->first_slots[i].key, 0, relaxed); /* see filch_deque_newest() */
    deque->garbage = garbage;
    deque->first.mask = FILCH_DEQUE_FIRST_SIZE - 1;
    deque->first.slots = deque->first_slots;
    use_ring(deque, &deque->first, 0);
}

void filch_deque_destroy(struct filch_deque *deque)
{
    if (filch_deque_has_grown(deque))
        free(atom_load(&deque->ring, relaxed));
}

static void replace_ring(struct filch_deque *deque, struct filch_ring *ring, int64_t top)
{
    struct filch_ring *old = atom_load(&deque->ring, relaxed);
    use_ring(deque, ring, top);
    if (old != &deque->first)
        filch_garbage_add(deque->garbage, &old->retired);
}

static bool grow(struct filch_deque *deque, int64_t top, int64_t needed)
{
    int64_t size = deque->mask + 1;
    while (size < needed)
        size *= 2;
    struct filch_ring *ring =
        (struct filch_ring *)calloc(1, sizeof *ring + (size_t)size * sizeof *ring->slots);
    if (!ring)
        return false;
    ring->mask = size - 1;
    ring->slots = (struct filch_slot *)(ring + 1);
    int64_t bottom = atom_load(&deque->bottom, relaxed);
    for (int64_t i = top; i < bottom; i++)
        filch_slot_write(&ring->slots[i & ring->mask],
                         filch_slot_read(&deque->slots[i & deque->mask]));
    replace_ring(deque, ring, top);
    return true;
}

bool filch_deque_make_room(struct filch_deque *deque, size_t count)
{
    /* ORDER(reuse): a thief has read its slot before the owner writes to it again. */
    int64_t top = atom_load(&deque->top, acquire);
    int64_t needed = atom_load(&deque->bottom, relaxed) - top + (int64_t)count;
    deque->room_end = top + deque->mask + 1;
    return needed <= deque->mask + 1 || grow(deque, top, needed);
}

void filch_deque_shrink(struct filch_deque *deque)
{
    int64_t top = atom_load(&deque->top, acquire); /* ORDER(reuse) */
    if (filch_deque_can_shrink(deque) && top == atom_load(&deque->bottom, relaxed))
        replace_ring(deque, &deque->first, top);
}

bool filch_deque_retract_last(struct filch_deque *deque, int64_t index)
{
    int64_t top = index;
    bool won = atom_cas(&deque->top, &top, index + 1, seq_cst); /* ORDER(last) */
    /* KEPT: a thief that reads it loses its CAS, but every store of bottom is a release. */
    atom_store(&deque->bottom, index + 1, release); /* ORDER(push) */
    return won;
}

size_t filch_deque_take_oldest(struct filch_deque *deque, struct filch_item *items, size_t max)
{
    int64_t bottom = atom_load(&deque->bottom, relaxed);
    int64_t top = atom_load(&deque->top, relaxed);
    int64_t count;
    do {
        count = bottom - top < (int64_t)max ? bottom - top : (int64_t)max;
    } while (count > 0 && !atom_cas(&deque->top, &top, top + count, seq_cst)); /* ORDER(last) */
    for (int64_t i = 0; i < count; i++)
        items[i] = filch_slot_read(&deque->slots[(top + i) & deque->mask]);
    return (size_t)count;
}

void filch_deque_turn_light(struct filch_deque *deque)
{
    uint64_t guard = atom_load(&deque->guard, relaxed);
    /* ORDER(light): a thief loads top and then guard; the owner changes guard and then loads
     * top. So a thief that is still under way aims at no later item than the owner takes for the
     * oldest, and for that one both use the CAS. Also ORDER(watch). */
    if ((guard & FILCH_GUARD_FENCED) && filch_heavy_fence_works())
        atom_cas(&deque->guard, &guard, (guard | FILCH_GUARD_STATE) + 1, seq_cst);
}

static bool is_fenced(const struct filch_deque *deque)
{
    /* ORDER(answer), ORDER(light) */
    return atom_load(&deque->guard, seq_cst) & FILCH_GUARD_FENCED;
}

void filch_deque_watch(struct filch_deque *deque)
{
    if (is_fenced(deque))
        return;
    /* ORDER(answer), ORDER(light) */
    uint64_t asked = atom_or(&deque->guard, FILCH_GUARD_ASKED, seq_cst) | FILCH_GUARD_ASKED;
    if (asked & FILCH_GUARD_FENCED)
        return;
    for (int look = 0; look < FILCH_DEQUE_PATIENCE; look++) {
        filch_pause(8);
        if (atom_load(&deque->guard, acquire) != asked) /* ORDER(answer) */
            return;
    }
    filch_heavy_fence(); /* ORDER(ask) */
    /* ORDER(answer). If the deque has turned light again, this fence was too early, and the
     * count in the guard makes the CAS fail.
     * KEPT: if it fails, it is a load of the answer, like those above. */
    atom_cas(&deque->guard, &asked, asked | FILCH_GUARD_FENCED, acq_rel);
}

static struct filch_item read_as_thief(struct filch_deque *deque, int64_t index)
{
    /* KEPT: the first ring needs no publishing, but every thief acquires the ring. */
    if (atom_load(&deque->ring, acquire) == &deque->first) /* ORDER(ring) */
        return filch_slot_read(&deque->first_slots[index & (FILCH_DEQUE_FIRST_SIZE - 1)]);
    filch_reclaim_read_begin();
    struct filch_ring *ring = atom_load(&deque->ring, acquire); /* ORDER(ring) */
    struct filch_item item = filch_slot_read(&ring->slots[index & ring->mask]);
    filch_reclaim_read_end();
    return item;
}

bool filch_deque_glimpse(struct filch_deque *deque, struct filch_glimpse *glimpse)
{
    for (;;) {
        int64_t top = atom_load(&deque->top, seq_cst); /* ORDER(last), ORDER(light) */
        bool fenced = is_fenced(deque);
        if (atom_load(&deque->bottom, seq_cst) <= top) /* ORDER(last), ORDER(push) */
            return false;
        if (fenced) {
            glimpse->item = read_as_thief(deque, top);
            glimpse->index = top;
            return true;
        }
        filch_deque_watch(deque);
    }
}

bool filch_deque_claim(struct filch_deque *deque, const struct filch_glimpse *glimpse)
{
    int64_t top = glimpse->index;
    return atom_cas(&deque->top, &top, glimpse->index + 1, seq_cst); /* ORDER(last), ORDER(reuse) */
}

bool filch_deque_steal(struct filch_deque *deque, struct filch_item *item)
{
    struct filch_glimpse glimpse;
    for (; filch_deque_glimpse(deque, &glimpse); filch_back_off()) {
        if (filch_deque_claim(deque, &glimpse)) {
            *item = glimpse.item;
            return true;
        }
    }
    return false;
}
