/* What the examples share: they give up on an error that they do not expect. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <filch/filch.h>

#include <err.h>
#include <errno.h>
#include <stdlib.h>

/* Exits with a message if a filch call returns an error, and otherwise gives what it returned. */
#define MUST(call) must((call), #call)

static inline int must(int code, const char *call)
{
    if (code < 0)
        errx(1, "%s: %s", call, filch_strerror(code));
    return code;
}

/* calloc, or exit. */
static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        errx(1, "out of memory");
    return memory;
}

/* The program's only argument, a positive number, or fallback if there is none. */
static inline int number_argument(int argc, char **argv, const char *meaning, int fallback)
{
    if (argc < 2)
        return fallback;
    char *end;
    long number = strtol(argv[1], &end, 10);
    if (argc > 2 || *end || number < 1 || number > 1000000000)
        errx(2, "expected at most one argument: %s, from 1 to 1000000000", meaning);
    return (int)number;
}

#endif
