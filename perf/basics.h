/* What the driver and the workloads share: the clock, busy work and a few helpers. */
#ifndef PERF_BASICS_H
#define PERF_BASICS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

#define US INT64_C(1000)
#define MS (1000 * US)
#define SECOND (1000 * MS)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Two cache lines, since processors fetch them in pairs. */
#define LINE_PAIR 128

/* Prints the message and ends the process with status 1. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : die(__VA_ARGS__))

void *allocate(size_t count, size_t size); /* zeroed; never NULL */
bool same(const char *a, const char *b);
bool parse_count(const char *text, size_t *count); /* decimal digits and nothing else */

pthread_t *start_threads(size_t count, void *(*run)(void *), void *arg);
void join_threads(pthread_t *threads, size_t count); /* also frees the array */

int64_t read_clock(clockid_t clock);
int64_t now(void);
void sleep_for(int64_t time);

/* Sorts values, and returns the one that this fraction of them do not exceed. */
double percentile(double *values, size_t count, double fraction);

/* Busy work: a chain of dependent steps that no compiler can shorten. Unlike watching the clock,
 * it makes no progress while its thread is preempted. The Java and Rust runners have its twin. */
static inline uint64_t churn(uint64_t value, size_t steps)
{
    for (size_t i = 0; i < steps; i++) {
        value = (value ^ (value >> 29)) * UINT64_C(0x9e3779b97f4a7c15);
        __asm__ volatile("" : "+r"(value));
    }
    return value;
}

#ifdef __cplusplus
}
#endif
#endif
