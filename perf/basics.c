/* The helpers of basics.h. */
#include "basics.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void die(const char *format, ...)
{
    va_list arguments;

    fflush(stdout);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _Exit(EXIT_FAILURE); /* exit() would run destructors under a live pool */
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);

    REQUIRE(memory, "no memory for %zu items of %zu bytes", count, size);
    return memory;
}

bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool parse_count(const char *text, size_t *count)
{
    char *end;

    errno = 0;
    *count = strtoul(text, &end, 10);
    return isdigit((unsigned char)*text) && *end == '\0' && errno == 0;
}

pthread_t *start_threads(size_t count, void *(*run)(void *), void *arg)
{
    pthread_t *threads = allocate(count, sizeof *threads);

    for (size_t i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, run, arg) == 0, "cannot start a thread");
    return threads;
}

void join_threads(pthread_t *threads, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

int64_t read_clock(clockid_t clock)
{
    struct timespec time = {0};

    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

int64_t now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void sleep_for(int64_t time)
{
    nanosleep(&(struct timespec){.tv_sec = time / SECOND, .tv_nsec = time % SECOND}, NULL);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

double percentile(double *values, size_t count, double fraction)
{
    size_t rank = (size_t)ceil(fraction * (double)count);

    qsort(values, count, sizeof *values, ascending);
    return values[rank ? rank - 1 : 0];
}
