/* tests/model/scenarios/parcels.h: items that show whether a container hands each out once, and
 * with all that its sender wrote. */
#ifndef FILCH_MODEL_PARCELS_H
#define FILCH_MODEL_PARCELS_H

#include "tests/model/checker/model.h"

#include "deques/item.h"

enum parcel_state {
    UNUSED,
    SENT,
    RECEIVED
};

struct parcel {
    enum parcel_state state; /* plain, so that a missing order is a race */
};

static inline struct filch_item send_parcel(struct parcel *parcel)
{
    parcel->state = SENT;
    return (struct filch_item){(uintptr_t)parcel, ~(uintptr_t)parcel};
}

static inline struct parcel *receive_parcel(struct filch_item item)
{
    struct parcel *parcel = (struct parcel *)item.key;
    CHECK(item.value == ~item.key);
    CHECK(parcel->state == SENT);
    parcel->state = RECEIVED;
    return parcel;
}

static inline void check_none_is_lost(const struct parcel *parcels, int count)
{
    for (int i = 0; i < count; i++)
        CHECK(parcels[i].state != SENT);
}

#endif
