/* What the Criterion tests include. The support library itself does not use this file. */
#ifndef SUPPORT_UNIT_H
#define SUPPORT_UNIT_H

#include "support/support.h"

#include <criterion/criterion.h>

/* The timeout only catches hangs. It exceeds PATIENCE, whose message says more. */
#define SUITE(name) TestSuite(name, .timeout = 40)

/* One body, which sees `scheduling`, as two tests: one for each discipline. */
#define TestOnBoth(suite, name)                                   \
    static void suite##_##name##_on(filch_scheduling scheduling); \
    Test(suite, name##_fifo)                                      \
    {                                                             \
        suite##_##name##_on(FILCH_FIFO);                          \
    }                                                             \
    Test(suite, name##_stealing)                                  \
    {                                                             \
        suite##_##name##_on(FILCH_STEALING);                      \
    }                                                             \
    static void suite##_##name##_on(filch_scheduling scheduling)

#endif
