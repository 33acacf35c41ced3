/* Checks that work on any thread and need no test framework. A failure aborts the process. */
#ifndef SUPPORT_CHECK_H
#define SUPPORT_CHECK_H

#include <filch/filch.h>

/* How long any awaited event may take. It only turns a hang into a message. */
#define PATIENCE (20 * FILCH_SECONDS)
/* A timeout that a test lets run out on purpose. */
#define MOMENT (10 * FILCH_MILLISECONDS)

#define REQUIRE(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
#define REQUIRE_EQ(actual, expected) \
    check_equal((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)

/* Polls until the condition holds, and fails once PATIENCE has run out. */
#define AWAIT(condition)                                                                       \
    for (int64_t await_start = filch_now();                                                    \
         check_pending((condition), await_start, "awaiting " #condition, __FILE__, __LINE__);) \
    continue

_Noreturn void check_failed(const char *what, const char *file, int line);
void check_equal(long long actual, long long expected, const char *what, const char *file,
                 int line);
/* Returns whether the wait goes on, after a pause if it does. */
bool check_pending(bool holds, int64_t start, const char *what, const char *file, int line);

#endif
