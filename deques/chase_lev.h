/* deques/chase_lev.h: a work-stealing deque (Chase and Lev, 2005; Le et al., 2013).
 *
 * The owner pushes and pops at bottom; any thread steals at top.
 * Invariant: each pushed item is handed out exactly once. top only grows, and a CAS on it settles
 * who gets the last item.
 *
 * The textbook pop needs a full fence between its store of bottom and its load of top. Here the
 * owner pays for that only while the deque is fenced, which the guard word records:
 *
 *     light --(another thread asks)--> asked --(the owner answers, or the asker
 *       ^                                |      forces it with a heavy fence)
 *       +--(the owner chooses)-- fenced <+
 *
 * Nothing is stolen from a deque that is not fenced.
 * Progress: lock-free, except that growing calls malloc.
 */
#ifndef FILCH_DEQUES_CHASE_LEV_H
#define FILCH_DEQUES_CHASE_LEV_H

#include "deques/item.h"
#include "deques/platform.h"
#include "deques/reclaim.h"

#ifndef FILCH_DEQUE_FIRST_SIZE
#define FILCH_DEQUE_FIRST_SIZE 256
#endif

/* The bits above these count the times that the deque has turned light. */
enum {
    FILCH_GUARD_ASKED = 1,
    FILCH_GUARD_FENCED = 2,
    FILCH_GUARD_STATE = 3
};

struct filch_ring {
    struct filch_retired retired;
    int64_t mask;
    struct filch_slot *slots;
};

struct filch_deque {
    /* Written by the owner. */
    alignas(FILCH_APART) _Atomic(int64_t) bottom;
    struct filch_slot *slots; /* those of ring */
    int64_t mask;
    int64_t room_end; /* the ring has room for every index below this */
    _Atomic(struct filch_ring *) ring;
    struct filch_garbage *garbage;

    /* Written by thieves too. */
    alignas(FILCH_APART) _Atomic(int64_t) top;
    _Atomic(uint64_t) guard;

    /* The smallest ring lasts as long as the deque, so reading it takes no read section. */
    alignas(FILCH_APART) struct filch_ring first;
    struct filch_slot first_slots[FILCH_DEQUE_FIRST_SIZE];
};

/* A thief's view of the oldest item, which is not its own until claimed. */
struct filch_glimpse {
    struct filch_item item;
    int64_t index;
};

/* A new deque is fenced. Rings that it has done with go to garbage. */
void filch_deque_init(struct filch_deque *deque, struct filch_garbage *garbage);
void filch_deque_destroy(struct filch_deque *deque);

/* ---- Any thread ---- */

/* Makes the deque fenced. Each later push is then either seen by the caller's next look, or sees
 * the caller's earlier seq_cst writes once the owner has called filch_deque_fence(). */
void filch_deque_watch(struct filch_deque *deque);

/* False if there is nothing to steal. */
bool filch_deque_glimpse(struct filch_deque *deque, struct filch_glimpse *glimpse);

/* False if another thread got there first. */
bool filch_deque_claim(struct filch_deque *deque, const struct filch_glimpse *glimpse);

/* Takes the oldest item. False if there is none. */
bool filch_deque_steal(struct filch_deque *deque, struct filch_item *item);

FILCH_INLINE size_t filch_deque_length(const struct filch_deque *deque)
{
    /* ORDER(watch): a watcher announces itself and then loads bottom, while the owner stores
     * bottom and then looks for watchers. One of them sees the other. */
    int64_t length = atom_load(&deque->bottom, seq_cst) - atom_load(&deque->top, relaxed);
    return length > 0 ? (size_t)length : 0;
}

/* ---- The owner only ---- */

/* Makes sure that count more pushes will succeed. False if there is no memory. */
bool filch_deque_make_room(struct filch_deque *deque, size_t count);

/* Goes back to the smallest ring, if the deque is empty. */
void filch_deque_shrink(struct filch_deque *deque);

/* Takes up to max of the oldest items, and returns how many. */
size_t filch_deque_take_oldest(struct filch_deque *deque, struct filch_item *items, size_t max);

/* Drops the fence until somebody asks for it, if the platform allows. */
void filch_deque_turn_light(struct filch_deque *deque);

/* The rest of filch_deque_retract(), for the last item. */
bool filch_deque_retract_last(struct filch_deque *deque, int64_t index);

FILCH_INLINE bool filch_deque_has_grown(const struct filch_deque *deque)
{
    return deque->slots != deque->first_slots;
}

FILCH_INLINE bool filch_deque_can_shrink(const struct filch_deque *deque)
{
    return filch_deque_has_grown(deque) && filch_reclaim_is_possible();
}

/* Whether the push or pop just made must be followed by filch_deque_fence(). */
FILCH_INLINE bool filch_deque_is_watched(const struct filch_deque *deque)
{
    /* ORDER(ask): with the heavy fence in filch_deque_watch(). Either the asker sees the store
     * of bottom before this, or this load sees that it has asked. */
    filch_light_fence();
    return atom_load(&deque->guard, relaxed) & FILCH_GUARD_STATE;
}

/* Makes the deque fenced, and orders the last store of bottom before later seq_cst loads. */
FILCH_INLINE void filch_deque_fence(struct filch_deque *deque)
{
    /* ORDER(answer): whoever sees the deque fenced sees all that was done while it was light. */
    if (unlikely(!(atom_load(&deque->guard, relaxed) & FILCH_GUARD_FENCED)))
        atom_or(&deque->guard, FILCH_GUARD_FENCED, release);
    /* ORDER(watch), and ORDER(last): a pop stores bottom and loads top; a thief loads top and
     * then bottom. Unless one sees the other, both could take the same item. */
    atom_store(&deque->bottom, atom_load(&deque->bottom, relaxed), seq_cst);
}

FILCH_INLINE bool filch_deque_has_room(const struct filch_deque *deque)
{
    return atom_load(&deque->bottom, relaxed) < deque->room_end;
}

/* Pushes into room that is known to be there. */
FILCH_INLINE void filch_deque_put(struct filch_deque *deque, struct filch_item item)
{
    int64_t bottom = atom_load(&deque->bottom, relaxed);
    filch_slot_write(&deque->slots[bottom & deque->mask], item);
    /* ORDER(push): a thief that sees this bottom, or a later one, sees the slot and all that the
     * item points to. */
    atom_store(&deque->bottom, bottom + 1, release);
}

/* Pushes count items, so that they pop in the order given, into room that is known to be there. */
FILCH_INLINE void filch_deque_put_all(struct filch_deque *deque, const struct filch_item *items,
                                      size_t count)
{
    struct filch_slot *slots = deque->slots;
    int64_t mask = deque->mask;
    int64_t bottom = atom_load(&deque->bottom, relaxed);
    while (count)
        filch_slot_write(&slots[bottom++ & mask], items[--count]);
    atom_store(&deque->bottom, bottom, release); /* ORDER(push) */
}

/* False if the deque is full and there is no memory to grow it. */
FILCH_INLINE bool filch_deque_push(struct filch_deque *deque, struct filch_item item)
{
    if (unlikely(!filch_deque_has_room(deque)) && !filch_deque_make_room(deque, 1))
        return false;
    filch_deque_put(deque, item);
    return true;
}

/* May say false of a deque that a thief has just emptied. */
FILCH_INLINE bool filch_deque_is_empty(const struct filch_deque *deque)
{
    return atom_load(&deque->bottom, relaxed) <= atom_load(&deque->top, relaxed);
}

/* The newest item. Of an empty deque, it gives a stale key or 0. */
FILCH_INLINE struct filch_item filch_deque_newest(const struct filch_deque *deque)
{
    return filch_slot_read(&deque->slots[(atom_load(&deque->bottom, relaxed) - 1) & deque->mask]);
}

/* The rest of filch_deque_retract(), once bottom has been lowered to index. */
FILCH_INLINE bool filch_deque_finish_retract(struct filch_deque *deque, int64_t index)
{
    if (unlikely(filch_deque_is_watched(deque)))
        filch_deque_fence(deque);
    /* ORDER(last) */
    return likely(atom_load(&deque->top, seq_cst) < index) ||
           filch_deque_retract_last(deque, index);
}

/* Takes back the newest item. False if there is none, or a thief has it. */
FILCH_INLINE bool filch_deque_retract(struct filch_deque *deque)
{
    int64_t index = atom_load(&deque->bottom, relaxed) - 1;
    atom_store(&deque->bottom, index, release); /* ORDER(push) */
    return filch_deque_finish_retract(deque, index);
}

FILCH_INLINE bool filch_deque_pop(struct filch_deque *deque, struct filch_item *item)
{
    if (filch_deque_is_empty(deque))
        return false;
    *item = filch_deque_newest(deque);
    return filch_deque_retract(deque);
}

#endif
