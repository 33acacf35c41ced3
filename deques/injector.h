/* deques/injector.h: a closable FIFO queue for many producers and many consumers.
 *
 * Items have positions that count up for ever, and lie in a chain of segments. A producer
 * reserves the position at tail, and then publishes its slot. A consumer reads the slots at head,
 * and then moves head past them; if that CAS succeeds, what it read was current.
 *
 * A slot whose producer has stalled is made a hole, which consumers pass, and the producer tries
 * again. Removed items leave holes too.
 *
 * Invariant: each published item is handed out exactly once, in order of position.
 * Progress: lock-free, except that a new segment calls malloc and mmap.
 */
#ifndef FILCH_DEQUES_INJECTOR_H
#define FILCH_DEQUES_INJECTOR_H

#include "deques/platform.h"
#include "deques/segments.h"

enum {
    FILCH_SLOT_EMPTY,
    FILCH_SLOT_HOLE
};

/* head and tail hold a position times two, and a flag. */
enum {
    FILCH_TAIL_CLOSED = 1,
    FILCH_HEAD_CAREFUL = 1, /* items may be removed, so consumers claim each slot as well */
    FILCH_POSITION_STEP = 2
};

#define FILCH_NO_LIMIT UINT64_MAX
#define FILCH_PREFETCH_DISTANCE 768 /* bytes */

struct filch_injector {
    alignas(FILCH_APART) _Atomic(uint64_t) tail;
    _Atomic(filch_link) tail_link; /* the segment of tail, or the one before it */

    alignas(FILCH_APART) _Atomic(uint64_t) head;
    _Atomic(filch_link) head_link; /* likewise */

    alignas(FILCH_APART) _Atomic(int64_t) holes;
    struct filch_segments store;
    struct filch_segment origin; /* has no slots, and comes before the first segment */
};

/* A reserved position, which its producer must publish or abandon. */
struct filch_place {
    struct filch_segment *segment;
    uint64_t position;
};

/* Allocates nothing until the first push. */
void filch_injector_init(struct filch_injector *queue);
void filch_injector_destroy(struct filch_injector *queue);

/* Returns 0, -ESHUTDOWN once closed, -EAGAIN if the position would reach limit, or -ENOMEM. */
int filch_injector_reserve(struct filch_injector *queue, uint64_t limit, struct filch_place *place);
void filch_injector_abandon(struct filch_injector *queue, struct filch_place place);

/* Reserves and publishes. Returns 0, -ESHUTDOWN or -ENOMEM. */
int filch_injector_push(struct filch_injector *queue, struct filch_item item);

/* Refuses later reservations. Those already made may still be published. */
void filch_injector_close(struct filch_injector *queue);

/* Takes up to max items, and returns how many. It stops at a slot that is not yet published. */
size_t filch_injector_take(struct filch_injector *queue, struct filch_item *items, size_t max);

/* If the producer of the slot at head does not publish very soon, makes it a hole. */
void filch_injector_unstall(struct filch_injector *queue);

/* Takes one item, passing stalled slots. False only if the queue was empty. */
bool filch_injector_pop(struct filch_injector *queue, struct filch_item *item);

/* Whether a take is worth trying. Unlike filch_injector_is_empty(), it leaves tail's line alone. */
bool filch_injector_looks_ready(struct filch_injector *queue);

/* Counts reserved slots too. Exact at rest. */
uint64_t filch_injector_length(const struct filch_injector *queue);

/* Removes each item that matches, oldest first, and gives it to removed, until that says stop. */
struct filch_removal {
    bool (*matches)(struct filch_item item, void *ctx);
    bool (*removed)(struct filch_item item, void *ctx); /* true to go on */
    void *ctx;
};

void filch_injector_remove(struct filch_injector *queue, const struct filch_removal *removal);

/* ORDER(position): head and tail change and are read in one total order with the caller's own
 * seq_cst words. So "reserve, then look for sleepers" cannot miss "lie down, then look at tail". */
FILCH_INLINE uint64_t filch_injector_head(const struct filch_injector *queue)
{
    return atom_load(&queue->head, seq_cst) / FILCH_POSITION_STEP;
}

FILCH_INLINE uint64_t filch_injector_tail(const struct filch_injector *queue)
{
    return atom_load(&queue->tail, seq_cst) / FILCH_POSITION_STEP; /* ORDER(position) */
}

FILCH_INLINE bool filch_injector_is_closed(const struct filch_injector *queue)
{
    return atom_load(&queue->tail, seq_cst) & FILCH_TAIL_CLOSED; /* ORDER(position) */
}

/* True if it holds no item, reserved slot or hole. */
FILCH_INLINE bool filch_injector_is_empty(const struct filch_injector *queue)
{
    uint64_t head = filch_injector_head(queue);
    return head == filch_injector_tail(queue);
}

FILCH_INLINE bool filch_link_covers(filch_link link, uint64_t position)
{
    return filch_link_is(link, position / FILCH_SEGMENT_SLOTS);
}

FILCH_INLINE struct filch_slot *filch_segment_slot(const struct filch_segment *segment,
                                                   uint64_t position)
{
    return &segment->slots[position % FILCH_SEGMENT_SLOTS];
}

/* The common case of filch_injector_reserve(). False says only that it was not that case. */
FILCH_INLINE bool filch_injector_try_reserve(struct filch_injector *queue, uint64_t limit,
                                             struct filch_place *place)
{
    uint64_t tail = atom_load(&queue->tail, relaxed);
    /* ORDER(link): whoever sees a link sees its segment cleared and numbered. */
    filch_link link = atom_load(&queue->tail_link, acquire);
    place->position = tail / FILCH_POSITION_STEP;
    place->segment = filch_link_segment(link);
    return !(tail & FILCH_TAIL_CLOSED) && place->position < limit &&
           filch_link_covers(link, place->position) &&
           atom_cas(&queue->tail, &tail, tail + FILCH_POSITION_STEP, seq_cst); /* ORDER(position) */
}

/* After true, the producer need not touch the queue again. False if the slot has been made a hole:
 * call filch_injector_leave_hole(), and reserve again. */
FILCH_INLINE bool filch_injector_publish(struct filch_place place, struct filch_item item)
{
    struct filch_slot *slot = filch_segment_slot(place.segment, place.position);
    uintptr_t empty = FILCH_SLOT_EMPTY;
    filch_prefetch_to_write((uintptr_t)(slot + 12)); /* a consumer close behind has taken it */
    atom_store(&slot->value, item.value, relaxed);
    /* ORDER(publish): a consumer that sees the key sees the value, and all that it points to.
     * Also ORDER(poison), ORDER(holes). */
    return atom_cas(&slot->key, &empty, item.key, seq_cst);
}

static inline void filch_injector_leave_hole(struct filch_injector *queue, struct filch_place place)
{
    filch_segment_unpin(&queue->store, place.segment); /* whoever made the hole pinned it */
}

/* A guess at the key that lies this many slots past head. Beyond the end of head's segment it is
 * FILCH_SLOT_HOLE if another segment follows. Relaxed: good for a hint or a prefetch only. */
FILCH_INLINE uintptr_t filch_injector_peek(const struct filch_injector *queue, size_t ahead)
{
    uint64_t position = atom_load(&queue->head, relaxed) / FILCH_POSITION_STEP + ahead;
    filch_link link = atom_load(&queue->head_link, acquire); /* ORDER(link) */
    const struct filch_segment *segment = filch_link_segment(link);
    if (likely(filch_link_covers(link, position) && segment != &queue->origin))
        return atom_load(&filch_segment_slot(segment, position)->key, relaxed);
    return filch_link_segment(atom_load(&segment->next, relaxed)) ? FILCH_SLOT_HOLE
                                                                  : FILCH_SLOT_EMPTY;
}

/* filch_injector_take() for one item, with its common case inline. */
FILCH_INLINE bool filch_injector_take_one(struct filch_injector *queue, struct filch_item *item)
{
    /* KEPT: the CAS would catch a stale head, but this mirrors find_head(). */
    uint64_t head = atom_load(&queue->head, seq_cst);        /* ORDER(consumed) */
    filch_link link = atom_load(&queue->head_link, acquire); /* ORDER(link) */
    uint64_t position = head / FILCH_POSITION_STEP;
    if (likely(filch_link_covers(link, position) && !(head & FILCH_HEAD_CAREFUL))) {
        const struct filch_slot *slot = filch_segment_slot(filch_link_segment(link), position);
        item->key = atom_load(&slot->key, acquire); /* ORDER(publish) */
        item->value = atom_load(&slot->value, relaxed);
        if (item->key == FILCH_SLOT_EMPTY)
            return false;
        __builtin_prefetch((const void *)((uintptr_t)slot + FILCH_PREFETCH_DISTANCE));
        /* ORDER(position), ORDER(consumed) */
        if (likely(item->key != FILCH_SLOT_HOLE &&
                   atom_cas(&queue->head, &head, head + FILCH_POSITION_STEP, seq_cst)))
            return true;
        if (item->key != FILCH_SLOT_HOLE)
            filch_back_off();
    }
    struct filch_item taken = {0, 0};
    bool found = filch_injector_take(queue, &taken, 1);
    *item = taken;
    return found;
}

#endif
