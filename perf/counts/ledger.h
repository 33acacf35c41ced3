/* Counts what the library does to cache lines, and asks of the kernel, during a window of time. */
#ifndef COUNTS_LEDGER_H
#define COUNTS_LEDGER_H

#include <stdint.h>

enum access {
    LOAD,
    STORE,
    FENCED_STORE,
    RMW /* a failed compare-and-swap too, as it takes the line all the same */
};

/* A line is shared if two threads touch it during the window. */
enum count {
    SHARED_RMWS,
    SHARED_STORES,
    HOTTEST_RMWS, /* the most on any one line that two threads write */
    LINE_MOVES,   /* writes to a line that another thread wrote last */
    FULL_FENCES,  /* RMWs and seq_cst stores, on any line */
    STEALS,       /* left to the caller: the pool counts these itself */
    MEMBARRIERS,
    FUTEXES,
    YIELDS,
    MAPPINGS, /* mmap, munmap and madvise */
    KINDS_OF_COUNT
};

struct counts {
    uint64_t of[KINDS_OF_COUNT];
    const char *hottest_site; /* FILE:LINE of an RMW on the hottest line, or NULL */
    double hottest_share;     /* of its RMWs, by the thread that made the most */
};

void open_window(void);
void close_window(void);

/* Adds up the window and forgets it. Every other thread that it saw must have left the library. */
struct counts collect_counts(void);

/* Returns the address. */
void *note_access(const void *address, enum access access, const char *site);
void note_call(enum count call);

#endif
