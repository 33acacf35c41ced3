/* Reports a failed check, and paces the polling of AWAIT. */
#include "support/check.h"

#include "support/sync.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

void check_failed(const char *what, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    abort();
}

void check_equal(long long actual, long long expected, const char *what, const char *file, int line)
{
    if (actual == expected)
        return;
    char message[256];
    (void)snprintf(message, sizeof message, "%s is %lld, not %lld", what, actual, expected);
    check_failed(message, file, line);
}

bool check_pending(bool holds, int64_t start, const char *what, const char *file, int line)
{
    if (holds)
        return false;
    int64_t waited = filch_now() - start;
    if (waited > PATIENCE)
        check_failed(what, file, line);
    if (waited < 100 * FILCH_MICROSECONDS)
        sched_yield();
    else
        sleep_for(100 * FILCH_MICROSECONDS);
    return true;
}
