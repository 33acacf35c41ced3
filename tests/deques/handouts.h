/* What the two races share: a count of how often each item was handed out. */
#ifndef TESTS_DEQUES_HANDOUTS_H
#define TESTS_DEQUES_HANDOUTS_H

#include "stress/harness.h"
#include "tests/deques/items.h"
#include "tests/property/shake.h"

#include <string.h>

enum {
    MOST_ITEMS = 1 << 18
};

/* Plain bytes: only the container orders the giver's write before the taker's. */
struct handouts {
    int64_t deadline; /* for new items */
    atomic_int out;
    char states[MOST_ITEMS];
};

static inline void handouts_begin(struct handouts *handouts, struct rng *rng)
{
    shake_set(rng_one_in(rng, 4) ? 0 : 8 << rng_below(rng, 8), rng_split(rng).state);
    memset(handouts->states, 0, sizeof handouts->states);
    handouts->out = 0;
    handouts->deadline = filch_now() + 20 * FILCH_MILLISECONDS;
}

static inline struct filch_item handouts_give(struct handouts *handouts, int number)
{
    handouts->states[number] = 'g';
    return numbered(number);
}

static inline int handouts_take(struct handouts *handouts, struct filch_item item)
{
    int number = number_of(item);
    REQUIRE(number >= 0 && number < MOST_ITEMS);
    REQUIRE_EQ(handouts->states[number], 'g');
    handouts->states[number] = 't';
    atomic_fetch_add_explicit(&handouts->out, 1, memory_order_relaxed);
    return number;
}

static inline void handouts_check(const struct handouts *handouts, int given)
{
    REQUIRE_EQ(handouts->out, given);
    REQUIRE(!memchr(handouts->states, 'g', sizeof handouts->states));
}

#endif
