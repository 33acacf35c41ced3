/* deques/segments.h: the arrays that an injector is made of, and their reuse.
 *
 * Invariant: a segment stays mapped until its store is destroyed, so a thread that has fallen
 * behind may read it, and only has to discard what it read. To write, a thread must own the slot
 * or pin the segment. The last unpin makes it a spare, and a spare's memory can be given back.
 * Progress: lock-free, except that a new segment calls malloc and mmap.
 */
#ifndef FILCH_DEQUES_SEGMENTS_H
#define FILCH_DEQUES_SEGMENTS_H

#include "deques/item.h"

#ifndef FILCH_SEGMENT_SLOTS
#define FILCH_SEGMENT_SLOTS 2048
#endif

/* A segment's address, of at most 48 bits and a multiple of 64, above a 22-bit serial number. The
 * number tells one use of a segment from another. */
typedef uint64_t filch_link;

#define FILCH_SERIAL_MASK ((UINT64_C(1) << 22) - 1)

struct filch_segment {
    alignas(64) struct filch_slot *slots;
    _Atomic(filch_link) next;  /* no address yet, if this is the last */
    _Atomic(filch_link) below; /* on a stack of spares */
    _Atomic(unsigned) pins;
    _Atomic(unsigned) removed; /* slots, in this use; relaxed, as it only saves a search */
    struct filch_segment *older;
};

struct filch_segments {
    _Atomic(filch_link) warm; /* spares that still have their memory */
    _Atomic(filch_link) cold;
    _Atomic(int) warm_count;
    _Atomic(struct filch_segment *) newest;
};

FILCH_INLINE filch_link filch_link_to(const struct filch_segment *segment, uint64_t serial)
{
    return (uint64_t)(uintptr_t)segment << 16 | (serial & FILCH_SERIAL_MASK);
}

FILCH_INLINE struct filch_segment *filch_link_segment(filch_link link)
{
    return (struct filch_segment *)(uintptr_t)((link & ~FILCH_SERIAL_MASK) >> 16);
}

FILCH_INLINE bool filch_link_is(filch_link link, uint64_t serial)
{
    return ((link ^ serial) & FILCH_SERIAL_MASK) == 0;
}

void filch_segments_init(struct filch_segments *store);

/* A segment with every key 0 and one pin, or NULL if there is no memory. */
struct filch_segment *filch_segments_obtain(struct filch_segments *store);

/* False for a spare. After true, check that the segment is still in the use you think it is. */
bool filch_segment_pin(struct filch_segment *segment);
void filch_segment_unpin(struct filch_segments *store, struct filch_segment *segment);

bool filch_segments_have_surplus(const struct filch_segments *store);

/* Gives back the memory of some surplus spares, for a fraction of a millisecond at most. */
void filch_segments_trim(struct filch_segments *store);

void filch_segments_destroy(struct filch_segments *store);

#endif
