/* Each thread keeps a ledger of its own, so that counting adds little traffic between the CPUs.
 * Which lines were shared is worked out afterwards. */
#include "perf/counts/ledger.h"

#include "basics.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_SIZE = 64,
    FIRST_CAPACITY = 1024,
    WRITER_BITS = 16,
    WRITER_SLOTS = 1 << 20
};

/* One thread's use of one line. */
struct use {
    uintptr_t line; /* its address over LINE_SIZE; 0 in an empty place */
    uint32_t rmws, stores;
    const char *site; /* of the last RMW */
};

struct ledger {
    struct ledger *next;
    unsigned id;
    struct use *uses; /* a hash table */
    size_t used, capacity;
    uint64_t of[KINDS_OF_COUNT];
};

static _Alignas(LINE_PAIR) atomic_bool window_is_open;
static _Atomic(struct ledger *) ledgers;
static atomic_uint last_id;
static _Thread_local struct ledger *own;

/* A line and its last writer's id, stored only when that changes. A collision can hide a move. */
static _Alignas(LINE_PAIR) _Atomic uint64_t last_writers[WRITER_SLOTS];

/* Keeps runs of 16 lines together, which spares a stream of tasks most of its cache misses. */
static size_t hash(uintptr_t line)
{
    return (size_t)((line / 16 * UINT64_C(0x9e3779b97f4a7c15)) >> 32) + line % 16;
}

static struct use *place_of(const struct ledger *ledger, uintptr_t line)
{
    for (size_t i = hash(line);; i += 17) {
        struct use *use = &ledger->uses[i & (ledger->capacity - 1)];

        if (use->line == line || !use->line)
            return use;
    }
}

static void grow(struct ledger *ledger)
{
    struct use *old = ledger->uses;
    size_t old_capacity = ledger->capacity;

    ledger->capacity = old ? 4 * old_capacity : FIRST_CAPACITY;
    ledger->uses = allocate(ledger->capacity, sizeof *old);
    for (size_t i = 0; old && i < old_capacity; i++)
        if (old[i].line)
            *place_of(ledger, old[i].line) = old[i];
    free(old);
}

static struct use *use_of(struct ledger *ledger, uintptr_t line)
{
    if (2 * ledger->used >= ledger->capacity)
        grow(ledger);
    struct use *use = place_of(ledger, line);
    ledger->used += !use->line;
    use->line = line;
    return use;
}

/* NULL while the window is closed. */
static struct ledger *open_ledger(void)
{
    if (!atomic_load_explicit(&window_is_open, memory_order_acquire))
        return NULL;
    if (!own) {
        own = allocate(1, sizeof *own);
        own->id = atomic_fetch_add(&last_id, 1) + 1;
        own->next = atomic_exchange(&ledgers, own);
    }
    return own;
}

static bool takes_line_over(const struct ledger *ledger, uintptr_t line)
{
    _Atomic uint64_t *slot = &last_writers[hash(line) % WRITER_SLOTS];
    uint64_t mark = (uint64_t)line << WRITER_BITS | ledger->id;
    uint64_t last = atomic_load_explicit(slot, memory_order_relaxed);

    if (last == mark)
        return false;
    atomic_store_explicit(slot, mark, memory_order_relaxed);
    return last >> WRITER_BITS == line;
}

void *note_access(const void *address, enum access access, const char *site)
{
    struct ledger *ledger = open_ledger();

    if (!ledger)
        return (void *)address;
    struct use *use = use_of(ledger, (uintptr_t)address / LINE_SIZE);
    if (access == LOAD)
        return (void *)address;
    if (access == RMW) {
        use->rmws++;
        use->site = site;
    } else {
        use->stores++;
    }
    ledger->of[FULL_FENCES] += access != STORE;
    ledger->of[LINE_MOVES] += takes_line_over(ledger, use->line);
    return (void *)address;
}

void note_call(enum count call)
{
    struct ledger *ledger = open_ledger();

    if (ledger)
        ledger->of[call]++;
}

void open_window(void)
{
    memset(last_writers, 0, sizeof last_writers);
    atomic_store(&last_id, 0);
    atomic_store(&window_is_open, true);
}

void close_window(void)
{
    atomic_store(&window_is_open, false);
}

/* ---- Adding up ---- */

/* By line, and then with the thread that made the most RMWs first. */
static int by_line(const void *left, const void *right)
{
    const struct use *a = left;
    const struct use *b = right;

    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a->rmws < b->rmws) - (a->rmws > b->rmws);
}

static void add_shared_line(struct counts *counts, const struct use *uses, size_t threads)
{
    uint64_t rmws = 0;
    unsigned writers = 0;

    for (size_t i = 0; i < threads; i++) {
        rmws += uses[i].rmws;
        writers += uses[i].rmws || uses[i].stores;
        counts->of[SHARED_STORES] += uses[i].stores;
    }
    counts->of[SHARED_RMWS] += rmws;
    if (writers > 1 && rmws > counts->of[HOTTEST_RMWS]) {
        counts->of[HOTTEST_RMWS] = rmws;
        counts->hottest_site = uses[0].site;
        counts->hottest_share = uses[0].rmws / (double)rmws;
    }
}

static void add_shared_lines(struct counts *counts, struct use *uses, size_t total)
{
    qsort(uses, total, sizeof *uses, by_line);
    for (size_t first = 0, end = 0; first < total; first = end) {
        while (end < total && uses[end].line == uses[first].line)
            end++;
        if (end - first > 1)
            add_shared_line(counts, uses + first, end - first);
    }
}

struct counts collect_counts(void)
{
    struct counts counts = {0};
    struct ledger *first = atomic_exchange(&ledgers, NULL);
    size_t total = 0;

    for (const struct ledger *ledger = first; ledger; ledger = ledger->next)
        total += ledger->used;
    struct use *uses = allocate(total, sizeof *uses);
    struct use *out = uses;
    for (struct ledger *ledger = first, *next; ledger; ledger = next) {
        for (size_t i = 0; i < ledger->capacity; i++)
            if (ledger->uses[i].line)
                *out++ = ledger->uses[i];
        for (size_t kind = 0; kind < KINDS_OF_COUNT; kind++)
            counts.of[kind] += ledger->of[kind];
        next = ledger->next;
        free(ledger->uses);
        free(ledger);
    }
    own = NULL;
    add_shared_lines(&counts, uses, total);
    free(uses);
    return counts;
}
