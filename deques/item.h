/* deques/item.h: what the containers hold: two words, stored in place. */
#ifndef FILCH_DEQUES_ITEM_H
#define FILCH_DEQUES_ITEM_H

#include "deques/atomics.h"

struct filch_item {
    uintptr_t key; /* never 0 or 1, which mark an injector's unused slots */
    uintptr_t value;
};

/* An item at rest. A reader may race with the slot's reuse, and then discards what it read. */
struct filch_slot {
    _Atomic(uintptr_t) key;
    _Atomic(uintptr_t) value;
};

/* Relaxed: the container orders these by its indices. */
FILCH_INLINE struct filch_item filch_slot_read(const struct filch_slot *slot)
{
    struct filch_item item = {atom_load(&slot->key, relaxed), atom_load(&slot->value, relaxed)};
    return item;
}

FILCH_INLINE void filch_slot_write(struct filch_slot *slot, struct filch_item item)
{
    atom_store(&slot->key, item.key, relaxed);
    atom_store(&slot->value, item.value, relaxed);
}

#endif
