/* Numbered items, whose two words must agree, so that a torn or stale one shows. */
#ifndef TESTS_DEQUES_ITEMS_H
#define TESTS_DEQUES_ITEMS_H

#include "deques/item.h"
#include "support/check.h"

enum {
    FIRST_KEY = 2
};

static inline struct filch_item numbered(int number)
{
    return (struct filch_item){FIRST_KEY + (uintptr_t)number, ~(uintptr_t)number};
}

static inline int number_of(struct filch_item item)
{
    REQUIRE_EQ(item.key - FIRST_KEY, ~item.value);
    return (int)~item.value;
}

#endif
