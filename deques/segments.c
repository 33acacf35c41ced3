/* deques/segments.c: the store of segments: two Treiber stacks of spares, and a list of all. */
#include "deques/segments.h"

#include "deques/platform.h"

#include <stdlib.h>

#define SEGMENT_SIZE (FILCH_SEGMENT_SLOTS * sizeof(struct filch_slot))

enum {
    SPARES_KEPT_WARM = 4,
    SPARES_PER_TRIM = 16
};

void filch_segments_init(struct filch_segments *store)
{
    atom_store(&store->warm, 0, relaxed);
    atom_store(&store->cold, 0, relaxed);
    atom_store(&store->warm_count, 0, relaxed);
    atom_store(&store->newest, NULL, relaxed);
}

/* The serial number in a stack's top counts its changes, which rules out ABA. */
static void push_spare(_Atomic(filch_link) *stack, struct filch_segment *segment)
{
    filch_link top = atom_load(stack, relaxed);
    do {
        atom_store(&segment->below, top, relaxed);
        /* ORDER(spare): the segment's last use, and below, come before its next use. */
    } while (!atom_cas(stack, &top, filch_link_to(segment, top + 1), release));
}

static struct filch_segment *pop_spare(_Atomic(filch_link) *stack)
{
    filch_link top = atom_load(stack, acquire); /* ORDER(spare) */
    for (;;) {
        struct filch_segment *segment = filch_link_segment(top);
        if (!segment)
            return NULL;
        struct filch_segment *below = filch_link_segment(atom_load(&segment->below, relaxed));
        if (atom_cas(stack, &top, filch_link_to(below, top + 1), acquire)) /* ORDER(spare) */
            return segment;
    }
}

static struct filch_segment *pop_warm(struct filch_segments *store)
{
    struct filch_segment *segment = pop_spare(&store->warm);
    if (segment)
        atom_sub(&store->warm_count, 1, relaxed);
    return segment;
}

static struct filch_segment *create(struct filch_segments *store)
{
    struct filch_segment *segment =
        (struct filch_segment *)aligned_alloc(alignof(struct filch_segment), sizeof *segment);
    if (!segment)
        return NULL;
    segment->slots = (struct filch_slot *)filch_pages_map(SEGMENT_SIZE);
    if (!segment->slots) {
        free(segment);
        return NULL;
    }
    /* Relaxed: the list is read only once every other thread has left the store. */
    segment->older = atom_swap(&store->newest, segment, relaxed);
    return segment;
}

struct filch_segment *filch_segments_obtain(struct filch_segments *store)
{
    struct filch_segment *segment = pop_warm(store);
    if (!segment)
        segment = pop_spare(&store->cold);
    if (!segment)
        segment = create(store);
    if (!segment)
        return NULL;
    /* This also brings the lines to the producer in one sweep, rather than one miss at a time. */
    struct filch_slot *slots = segment->slots;
    for (size_t i = 0; i < FILCH_SEGMENT_SLOTS; i++)
        atom_store(&slots[i].key, 0, relaxed);
    atom_store(&segment->removed, 0, relaxed);
    atom_store(&segment->pins, 1, release); /* ORDER(pin) */
    return segment;
}

bool filch_segment_pin(struct filch_segment *segment)
{
    unsigned pins = atom_load(&segment->pins, relaxed);
    /* ORDER(pin): whoever pins a segment in a later use sees that the earlier one has ended. */
    while (pins && !atom_cas(&segment->pins, &pins, pins + 1, acquire))
        continue;
    return pins;
}

void filch_segment_unpin(struct filch_segments *store, struct filch_segment *segment)
{
    /* ORDER(unpin): each holder's writes come before the segment is cleared for reuse. */
    if (atom_sub(&segment->pins, 1, acq_rel) == 1) {
        push_spare(&store->warm, segment);
        atom_add(&store->warm_count, 1, relaxed);
    }
}

bool filch_segments_have_surplus(const struct filch_segments *store)
{
    return atom_load(&store->warm_count, relaxed) > SPARES_KEPT_WARM;
}

void filch_segments_trim(struct filch_segments *store)
{
    for (int i = 0; i < SPARES_PER_TRIM && filch_segments_have_surplus(store); i++) {
        struct filch_segment *segment = pop_warm(store);
        if (!segment)
            return;
        filch_pages_discard(segment->slots, SEGMENT_SIZE);
        push_spare(&store->cold, segment);
    }
}

void filch_segments_destroy(struct filch_segments *store)
{
    struct filch_segment *segment = atom_load(&store->newest, relaxed);
    while (segment) {
        struct filch_segment *older = segment->older;
        filch_pages_unmap(segment->slots, SEGMENT_SIZE);
        free(segment);
        segment = older;
    }
}
