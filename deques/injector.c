/* deques/injector.c: the injector's consumers, and the upkeep of its chain of segments.
 *
 * A link carries its segment's serial number, which is the position of the first slot divided by
 * the size. So a stale thread can tell that a link is not for its position, and its CAS on a
 * reused segment's next fails. The chain holds one pin on each segment, until head_link leaves it.
 */
#include "deques/injector.h"

#include "deques/platform.h"

#include <errno.h>

/* How many looks a consumer gives a producer between reserving and publishing. */
#ifndef FILCH_INJECTOR_PATIENCE
#define FILCH_INJECTOR_PATIENCE 16
#endif

void filch_injector_init(struct filch_injector *queue)
{
    filch_link origin = filch_link_to(&queue->origin, FILCH_SERIAL_MASK);
    atom_store(&queue->origin.next, filch_link_to(NULL, 0), relaxed);
    atom_store(&queue->origin.pins, 2, relaxed); /* so that it never becomes a spare */
    atom_store(&queue->tail, 0, relaxed);
    atom_store(&queue->tail_link, origin, relaxed);
    atom_store(&queue->head, 0, relaxed);
    atom_store(&queue->head_link, origin, relaxed);
    atom_store(&queue->holes, 0, relaxed);
    filch_segments_init(&queue->store);
}

void filch_injector_destroy(struct filch_injector *queue)
{
    filch_segments_destroy(&queue->store);
}

/* ---- The chain ---- */

static bool comes_just_before(filch_link link, uint64_t position)
{
    return filch_link_covers(link + 1, position);
}

/* The link after this one, or 0 if there is none yet or this one is stale. */
static filch_link successor(filch_link link)
{
    filch_link next = atom_load(&filch_link_segment(link)->next, seq_cst); /* ORDER(link) */
    return filch_link_segment(next) && filch_link_is(next, link + 1) ? next : 0;
}

/* Tries to chain a segment after last. False if there is no memory. */
static bool append(struct filch_injector *queue, filch_link last)
{
    struct filch_segment *segment = filch_segments_obtain(&queue->store);
    if (!segment)
        return false;
    /* If the chain has moved on, this segment may have had that very serial number already. */
    if (atom_load(&queue->tail_link, relaxed) == last) {
        filch_link end = filch_link_to(NULL, last + 1);
        atom_store(&segment->next, filch_link_to(NULL, last + 2), release); /* ORDER(link) */
        /* ORDER(link) */
        if (atom_cas(&filch_link_segment(last)->next, &end, filch_link_to(segment, last + 1),
                     seq_cst))
            return true;
    }
    filch_segment_unpin(&queue->store, segment);
    return true;
}

/* One step towards a tail_link after link. False if there is no memory. */
static bool advance_tail_link(struct filch_injector *queue, filch_link link)
{
    filch_link next = successor(link);
    if (!next)
        return append(queue, link);
    atom_cas(&queue->tail_link, &link, next, release); /* ORDER(link) */
    return true;
}

/* Moves head_link on from link, and lets that segment go. False if no segment follows. */
static bool advance_head_link(struct filch_injector *queue, filch_link link)
{
    filch_link next = successor(link);
    if (!next)
        return atom_load(&queue->head_link, relaxed) != link;
    filch_link lagging = link;
    atom_cas(&queue->tail_link, &lagging, next, release);  /* ORDER(link) */
    if (atom_cas(&queue->head_link, &link, next, release)) /* ORDER(link) */
        filch_segment_unpin(&queue->store, filch_link_segment(link));
    return true;
}

/* Reads head and finds its segment, which is NULL if it has none yet. */
FILCH_INLINE struct filch_segment *find_head(struct filch_injector *queue, uint64_t *head)
{
    for (;;) {
        /* ORDER(consumed): each consumer has read its slots before the segment is reused. */
        *head = atom_load(&queue->head, seq_cst);
        filch_link link = atom_load(&queue->head_link, acquire); /* ORDER(link) */
        uint64_t position = *head / FILCH_POSITION_STEP;
        if (likely(filch_link_covers(link, position)))
            return filch_link_segment(link);
        if (comes_just_before(link, position) && !advance_head_link(queue, link))
            return NULL;
    }
}

FILCH_INLINE bool move_head(struct filch_injector *queue, uint64_t head, size_t count)
{
    /* ORDER(position), ORDER(consumed) */
    return atom_cas(&queue->head, &head, head + count * FILCH_POSITION_STEP, seq_cst);
}

/* Pins the segment in which head was found, if head has not left it. */
static bool pin_at_head(struct filch_injector *queue, struct filch_segment *segment, uint64_t head)
{
    if (!filch_segment_pin(segment))
        return false;
    uint64_t serial = head / FILCH_POSITION_STEP / FILCH_SEGMENT_SLOTS;
    if (filch_injector_head(queue) / FILCH_SEGMENT_SLOTS == serial)
        return true;
    filch_segment_unpin(&queue->store, segment);
    return false;
}

FILCH_INLINE uintptr_t key_at(const struct filch_segment *segment, uint64_t position)
{
    /* ORDER(publish), and ORDER(holes): of two producers that abandon neighbouring slots, one
     * sees both holes, so that none is left behind. */
    return atom_load(&filch_segment_slot(segment, position)->key, seq_cst);
}

static void pass_hole(struct filch_injector *queue, uint64_t head)
{
    if (move_head(queue, head, 1))
        atom_sub(&queue->holes, 1, relaxed);
}

static void pass_leading_holes(struct filch_injector *queue)
{
    uint64_t head;
    struct filch_segment *segment;
    while ((segment = find_head(queue, &head)) &&
           key_at(segment, head / FILCH_POSITION_STEP) == FILCH_SLOT_HOLE)
        pass_hole(queue, head);
}

/* ---- Producers ---- */

int filch_injector_reserve(struct filch_injector *queue, uint64_t limit, struct filch_place *place)
{
    for (;;) {
        if (filch_injector_is_closed(queue))
            return -ESHUTDOWN;
        uint64_t position = filch_injector_tail(queue);
        if (position >= limit)
            return -EAGAIN;
        /* KEPT: reading tail has ordered it already, but every link is acquired. */
        filch_link link = atom_load(&queue->tail_link, acquire); /* ORDER(link) */
        if (comes_just_before(link, position)) {
            if (!advance_tail_link(queue, link))
                return -ENOMEM;
        } else if (filch_injector_try_reserve(queue, limit, place)) {
            return 0;
        } else {
            filch_back_off();
        }
    }
}

void filch_injector_abandon(struct filch_injector *queue, struct filch_place place)
{
    struct filch_item hole = {FILCH_SLOT_HOLE, 0};
    if (filch_injector_publish(place, hole))
        atom_add(&queue->holes, 1, relaxed);
    else
        filch_injector_leave_hole(queue, place);
    pass_leading_holes(queue); /* there may be no consumer to do it */
}

int filch_injector_push(struct filch_injector *queue, struct filch_item item)
{
    for (;;) {
        struct filch_place place;
        if (unlikely(!filch_injector_try_reserve(queue, FILCH_NO_LIMIT, &place))) {
            int error = filch_injector_reserve(queue, FILCH_NO_LIMIT, &place);
            if (error)
                return error;
        }
        if (likely(filch_injector_publish(place, item)))
            return 0;
        filch_injector_leave_hole(queue, place);
    }
}

void filch_injector_close(struct filch_injector *queue)
{
    atom_or(&queue->tail, FILCH_TAIL_CLOSED, seq_cst); /* ORDER(position) */
}

/* ---- Consumers ---- */

/* Copies the unbroken run of items from position on, within its segment. */
FILCH_INLINE size_t copy_run(const struct filch_segment *segment, uint64_t position,
                             struct filch_item *items, size_t max)
{
    size_t left = FILCH_SEGMENT_SLOTS - position % FILCH_SEGMENT_SLOTS;
    const struct filch_slot *slots = filch_segment_slot(segment, position);
    size_t count = 0;
    for (max = max < left ? max : left; count < max; count++) {
        items[count].key = atom_load(&slots[count].key, acquire); /* ORDER(publish) */
        if (items[count].key <= FILCH_SLOT_HOLE)
            break;
        items[count].value = atom_load(&slots[count].value, relaxed);
    }
    return count;
}

/* Settles, slot by slot, between a consumer and a remover. Relaxed: both have seen the key. */
static bool claim_slot(struct filch_slot *slot)
{
    return atom_swap(&slot->key, FILCH_SLOT_HOLE, relaxed) != FILCH_SLOT_HOLE;
}

/* Moves head past count items, and keeps those that no remover has taken meanwhile. */
FILCH_OUTLINE static size_t take_carefully(struct filch_injector *queue,
                                           struct filch_segment *segment, uint64_t head,
                                           struct filch_item *items, size_t count)
{
    if (!pin_at_head(queue, segment, head))
        return 0;
    size_t kept = 0;
    if (move_head(queue, head, count)) {
        struct filch_slot *slots = filch_segment_slot(segment, head / FILCH_POSITION_STEP);
        for (size_t i = 0; i < count; i++) {
            if (claim_slot(&slots[i]))
                items[kept++] = items[i];
            else
                atom_sub(&queue->holes, 1, relaxed);
        }
    }
    filch_segment_unpin(&queue->store, segment);
    return kept;
}

size_t filch_injector_take(struct filch_injector *queue, struct filch_item *items, size_t max)
{
    uint64_t head;
    struct filch_segment *segment;
    while ((segment = find_head(queue, &head))) {
        size_t count = copy_run(segment, head / FILCH_POSITION_STEP, items, max);
        if (count == 0) {
            if (items[0].key == FILCH_SLOT_EMPTY)
                break;
            pass_hole(queue, head);
            continue;
        }
        if (unlikely(head & FILCH_HEAD_CAREFUL))
            count = take_carefully(queue, segment, head, items, count);
        else if (!move_head(queue, head, count))
            count = 0;
        if (likely(count))
            return count;
        filch_back_off();
    }
    return 0;
}

bool filch_injector_looks_ready(struct filch_injector *queue)
{
    uint64_t head;
    struct filch_segment *segment = find_head(queue, &head);
    return segment && key_at(segment, head / FILCH_POSITION_STEP) != FILCH_SLOT_EMPTY;
}

void filch_injector_unstall(struct filch_injector *queue)
{
    uint64_t head;
    struct filch_segment *segment = find_head(queue, &head);
    uint64_t position = head / FILCH_POSITION_STEP;
    if (!segment || key_at(segment, position) != FILCH_SLOT_EMPTY ||
        position == filch_injector_tail(queue))
        return;
    for (int look = 0; look < FILCH_INJECTOR_PATIENCE; look++) {
        filch_pause(8);
        if (key_at(segment, position) != FILCH_SLOT_EMPTY)
            return;
    }
    if (!pin_at_head(queue, segment, head))
        return;
    /* ORDER(poison): the producer has yet to write to the slot, so this pin passes to it, and it
     * must see the pin before it takes it away. */
    uintptr_t empty = FILCH_SLOT_EMPTY;
    if (atom_cas(&filch_segment_slot(segment, position)->key, &empty, FILCH_SLOT_HOLE, release))
        atom_add(&queue->holes, 1, relaxed);
    else
        filch_segment_unpin(&queue->store, segment);
}

bool filch_injector_pop(struct filch_injector *queue, struct filch_item *item)
{
    while (!filch_injector_take(queue, item, 1)) {
        if (filch_injector_is_empty(queue))
            return false;
        filch_injector_unstall(queue);
    }
    return true;
}

uint64_t filch_injector_length(const struct filch_injector *queue)
{
    uint64_t head = filch_injector_head(queue);
    int64_t length = (int64_t)(filch_injector_tail(queue) - head);
    length -= atom_load(&queue->holes, relaxed);
    return length > 0 ? (uint64_t)length : 0;
}

/* ---- Removal ---- */

/* Pins the segment of *position, which was reserved and follows the pinned segment before, if
 * that is not NULL. Should head have passed it, pins head's instead and moves *position there. */
static struct filch_segment *pin_next(struct filch_injector *queue, struct filch_segment *before,
                                      uint64_t *position)
{
    if (before) {
        /* ORDER(link). KEPT: reading tail has ordered it already, but every link is acquired. */
        struct filch_segment *next = filch_link_segment(atom_load(&before->next, acquire));
        filch_segment_unpin(&queue->store, before);
        if (filch_segment_pin(next)) {
            if (filch_injector_head(queue) <= *position)
                return next;
            filch_segment_unpin(&queue->store, next);
        }
    }
    uint64_t head;
    struct filch_segment *segment;
    while ((segment = find_head(queue, &head)) && !pin_at_head(queue, segment, head))
        continue;
    *position = head / FILCH_POSITION_STEP;
    return segment;
}

/* False to stop the removal. */
static bool offer_slot(struct filch_injector *queue, struct filch_segment *segment,
                       uint64_t position, const struct filch_removal *removal)
{
    struct filch_slot *slot = filch_segment_slot(segment, position);
    struct filch_item item;
    item.key = atom_load(&slot->key, acquire); /* ORDER(publish) */
    item.value = atom_load(&slot->value, relaxed);
    if (item.key <= FILCH_SLOT_HOLE || !removal->matches(item, removal->ctx) || !claim_slot(slot))
        return true;
    atom_add(&queue->holes, 1, relaxed);
    atom_add(&segment->removed, 1, relaxed);
    return removal->removed(item, removal->ctx);
}

void filch_injector_remove(struct filch_injector *queue, const struct filch_removal *removal)
{
    /* From here on, a consumer that does not claim its slots cannot move head. The flag stays, as
     * clearing it would let such a consumer's stale CAS succeed.
     * KEPT: atomicity would do, but every change of head is in the total order. */
    atom_or(&queue->head, FILCH_HEAD_CAREFUL, seq_cst); /* ORDER(position) */
    pass_leading_holes(queue);
    uint64_t end = filch_injector_tail(queue);
    uint64_t position = 0;
    struct filch_segment *segment = pin_next(queue, NULL, &position);
    while (segment && position < end && offer_slot(queue, segment, position, removal)) {
        if (atom_load(&segment->removed, relaxed) == FILCH_SEGMENT_SLOTS)
            position |= FILCH_SEGMENT_SLOTS - 1;
        if (++position % FILCH_SEGMENT_SLOTS == 0 && position < end)
            segment = pin_next(queue, segment, &position);
    }
    if (segment)
        filch_segment_unpin(&queue->store, segment);
}
