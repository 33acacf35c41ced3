/* runtime/loop.c: parallel loops and reductions, by halving the range.
 *
 * A range is halved while both halves have at least `leaf` items, which fixes the pieces and the
 * order of combining. The upper half is forked if both have at least `chunk`, which only decides
 * who runs what. With a grain of 0, pace.h chooses the chunk.
 */
#include <filch/fork.h>
#include <filch/parallel.h>

#include "runtime/os/os.h"
#include "runtime/pace.h"
#include "runtime/pool.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALL_ACCUMULATOR = 128,
    PROBE_SHARE = 32,
    FEWEST_REDUCED_PIECES = 32,
    MOST_REDUCED_PIECES = 4096
};

struct loop {
    filch_pool *pool;
    size_t begin;
    size_t end;
    size_t grain;
    void (*body)(size_t begin, size_t end, void *ctx);
    void *ctx;

    /* A reduction has these instead of body. */
    void (*fold)(size_t begin, size_t end, void *acc, void *ctx);
    void (*combine)(void *left, const void *right, void *ctx);
    void *identity; /* and at the very end, the result */
    size_t size;
    _Atomic(bool) out_of_memory; /* relaxed: the joins order it */

    size_t leaf;
    size_t chunk;
    int64_t probe_tick; /* while not 0, the loop is thought too short to share */
};

struct range {
    struct loop *loop;
    size_t begin;
    size_t end;
    void *acc;
    int64_t time; /* spent in the body, if the grain is 0 */
};

struct accumulator {
    alignas(64) char small[SMALL_ACCUMULATOR];
};

static uintptr_t body_of(const struct loop *loop)
{
    return loop->body ? (uintptr_t)loop->body : (uintptr_t)loop->fold;
}

static bool has_failed(const struct loop *loop)
{
    return atom_load(&filch_self.scope->error, relaxed) || atom_load(&loop->out_of_memory, relaxed);
}

static void choose_chunk(struct loop *loop)
{
    int workers = filch_ctl_max(atom_load(&loop->pool->ctl, relaxed));
    workers = workers < loop->pool->cpus * 4 ? workers : loop->pool->cpus * 4;
    loop->chunk = filch_pace_chunk(body_of(loop), loop->end - loop->begin, workers);
}

/* A body may be far slower than it was. If the clock has ticked during a short loop's first
 * piece, the rest is split as finely as an unknown loop would be. */
static bool probe_was_slow(struct loop *loop)
{
    bool slow = filch_coarse_now() != loop->probe_tick;
    loop->probe_tick = 0;
    if (slow) {
        filch_pace_forget(body_of(loop));
        choose_chunk(loop);
    }
    return slow;
}

static void *open_accumulator(struct loop *loop, struct accumulator *storage)
{
    if (loop->size <= sizeof storage->small)
        return storage->small;
    void *large = NULL;
    if (posix_memalign(&large, alignof(struct accumulator), loop->size))
        atom_store(&loop->out_of_memory, true, relaxed);
    return large;
}

static void close_accumulator(void *acc, struct accumulator *storage)
{
    if (acc != storage->small)
        free(acc);
}

static void run_piece(struct range *range)
{
    struct loop *loop = range->loop;
    if (loop->body) {
        loop->body(range->begin, range->end, loop->ctx);
        return;
    }
    assert(range->acc); /* without one, the loop has failed */
    memcpy(range->acc, loop->identity, loop->size);
    loop->fold(range->begin, range->end, range->acc, loop->ctx);
    if (unlikely(loop->probe_tick))
        probe_was_slow(loop);
}

static void *run_range(void *arg);

static void run_halves(struct range *range, filch_fn run_half, bool forks)
{
    struct loop *loop = range->loop;
    struct accumulator storage;
    size_t middle = range->begin + (range->end - range->begin) / 2;
    struct range lower = {loop, range->begin, middle, range->acc, 0};
    struct range upper = {loop, middle, range->end, open_accumulator(loop, &storage), 0};
    filch_job job;
    if (forks)
        filch_fork(&job, run_half, &upper);
    run_half(&lower);
    if (forks)
        filch_join(&job);
    else
        run_half(&upper);
    if (loop->combine && !has_failed(loop))
        loop->combine(range->acc, upper.acc, loop->ctx);
    close_accumulator(upper.acc, &storage);
    range->time = lower.time + upper.time;
}

static bool halves_have(const struct range *range, size_t items)
{
    return (range->end - range->begin) / 2 >= items;
}

static void *run_chunk(void *arg)
{
    struct range *range = arg;
    struct loop *loop = range->loop;
    if (has_failed(loop))
        return NULL;
    if (!halves_have(range, loop->leaf))
        run_piece(range);
    else if (halves_have(range, loop->chunk))
        run_range(range); /* the probe was slow */
    else
        run_halves(range, run_chunk, false);
    return NULL;
}

static void *run_range(void *arg)
{
    struct range *range = arg;
    struct loop *loop = range->loop;
    if (has_failed(loop))
        return NULL;
    if (halves_have(range, loop->chunk) && halves_have(range, loop->leaf)) {
        run_halves(range, run_range, true);
    } else if (loop->grain) {
        run_chunk(range);
    } else {
        int64_t start = filch_now();
        run_chunk(range);
        range->time = filch_now() - start;
    }
    return NULL;
}

static void run_from(struct loop *loop, size_t begin, void *acc)
{
    struct range range = {loop, begin, loop->end, acc, 0};
    run_range(&range);
    if (!loop->grain && !has_failed(loop))
        filch_pace_record(body_of(loop), loop->end - begin, range.time);
}

/* Returns where the loop has got to, which is its end unless it turned out slow. */
static size_t run_short_loop(struct loop *loop)
{
    size_t items = loop->end - loop->begin;
    size_t probe_end = loop->begin + (items + PROBE_SHARE - 1) / PROBE_SHARE;
    int64_t start = filch_pace_wants_sample(body_of(loop)) ? filch_now() : 0;
    loop->probe_tick = filch_coarse_now();
    loop->body(loop->begin, probe_end, loop->ctx);
    if (probe_was_slow(loop) || probe_end == loop->end || has_failed(loop))
        return probe_end;
    loop->body(probe_end, loop->end, loop->ctx);
    if (start)
        filch_pace_record(body_of(loop), items, filch_now() - start);
    return loop->end;
}

static void *run_for(void *arg)
{
    struct loop *loop = arg;
    size_t begin = loop->begin;
    loop->chunk = loop->grain;
    if (begin < loop->end && !loop->grain) {
        choose_chunk(loop);
        if (loop->chunk == SIZE_MAX)
            begin = run_short_loop(loop);
    }
    loop->leaf = loop->chunk;
    if (begin < loop->end)
        run_from(loop, begin, NULL);
    return NULL;
}

/* The number of pieces grows as the square root of the items: enough to share out slow items,
 * and few enough not to weigh on quick ones. It must depend on nothing else. */
static size_t choose_leaf(size_t items)
{
    size_t pieces = FEWEST_REDUCED_PIECES;
    while (pieces < MOST_REDUCED_PIECES && 16 * pieces * pieces <= items)
        pieces *= 2;
    return items > pieces ? items / pieces : 1;
}

static void *run_reduce(void *arg)
{
    struct loop *loop = arg;
    if (loop->begin == loop->end)
        return NULL;
    loop->leaf = loop->chunk = loop->grain;
    if (!loop->grain) {
        loop->leaf = choose_leaf(loop->end - loop->begin);
        choose_chunk(loop);
        loop->probe_tick = loop->chunk == SIZE_MAX ? filch_coarse_now() : 0;
    }
    struct accumulator storage;
    void *result = open_accumulator(loop, &storage);
    run_from(loop, loop->begin, result);
    if (result && !has_failed(loop))
        memcpy(loop->identity, result, loop->size);
    close_accumulator(result, &storage);
    return NULL;
}

int filch_parallel_for(filch_pool *pool, size_t begin, size_t end, size_t grain,
                       void (*body)(size_t begin, size_t end, void *ctx), void *ctx)
{
    if (!body || begin > end)
        return -EINVAL;
    struct loop loop = {
        .pool = pool, .begin = begin, .end = end, .grain = grain, .body = body, .ctx = ctx};
    return filch_invoke(pool, run_for, &loop, NULL);
}

int filch_parallel_reduce(filch_pool *pool, size_t begin, size_t end, size_t grain, void *acc,
                          size_t size, void (*body)(size_t begin, size_t end, void *acc, void *ctx),
                          void (*combine)(void *left, const void *right, void *ctx), void *ctx)
{
    if (!acc || !size || !body || !combine || begin > end)
        return -EINVAL;
    struct loop loop = {.pool = pool,
                        .begin = begin,
                        .end = end,
                        .grain = grain,
                        .ctx = ctx,
                        .fold = body,
                        .combine = combine,
                        .identity = acc,
                        .size = size};
    int error = filch_invoke(pool, run_reduce, &loop, NULL);
    return !error && atom_load(&loop.out_of_memory, relaxed) ? -ENOMEM : error;
}
