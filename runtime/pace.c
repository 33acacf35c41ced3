/* runtime/pace.c: a small memory of loop bodies.
 *
 * Splitting a slow loop too little costs far more than splitting a quick one too much. So a body
 * is slow until shown otherwise, and its estimate rises at once but falls by steps.
 */
#include "runtime/pace.h"

#include <filch/base.h>

#include "runtime/event.h"

enum {
    BODY_BITS = 3,
    CHUNKS_PER_WORKER = 128,
    RUNS_PER_SAMPLE = 16,
    CHUNK_TIME = 2 * FILCH_MICROSECONDS,
    WORTH_SHARING = 5 * FILCH_MICROSECONDS
};

struct pace {
    uintptr_t body;
    float item_time;
    unsigned runs;
};

static FILCH_THREAD_LOCAL struct pace paces[1 << BODY_BITS];

static struct pace *pace_for(uintptr_t body)
{
    return &paces[filch_hash_address((const void *)body, BODY_BITS)];
}

size_t filch_pace_chunk(uintptr_t body, size_t items, int workers)
{
    const struct pace *pace = pace_for(body);
    size_t chunks = (size_t)workers * CHUNKS_PER_WORKER;
    if (pace->body == body) {
        float time = pace->item_time * (float)items;
        if (time < WORTH_SHARING)
            return SIZE_MAX;
        if (time < (float)chunks * CHUNK_TIME)
            chunks = (size_t)(time / CHUNK_TIME);
    }
    return items > chunks ? items / chunks : 1;
}

bool filch_pace_wants_sample(uintptr_t body)
{
    return pace_for(body)->runs++ % RUNS_PER_SAMPLE == 0;
}

void filch_pace_record(uintptr_t body, size_t items, int64_t time)
{
    struct pace *pace = pace_for(body);
    float measured = (float)time / (float)items;
    float least = pace->body == body ? pace->item_time / 4 : 0;
    pace->body = body;
    pace->item_time = measured > least ? measured : least;
}

void filch_pace_forget(uintptr_t body)
{
    pace_for(body)->body = 0;
}
