/* runtime/distance.c: three rules, each kept because filch-perf shows it. */
#include "runtime/distance.h"

#include "runtime/os/os.h"

enum {
    LONGEST_FILLING_PAUSE = 128,
    CLEARANCE = 384, /* slots */
    CLEARING_PAUSE = 64,
    WORTH_STEALING = FILCH_MICROSECONDS,
    LONGEST_SHYNESS = 248
};

/* The pause is longer the more tasks the worker has just run. So it grows only while they arrive
 * faster than it pauses, and a lone task waits for none. */
void filch_let_queue_fill(struct filch_distance *distance, uint64_t tasks)
{
    uint64_t streak = tasks - distance->tasks_when_dry;
    distance->tasks_when_dry = tasks;
    if (streak > 1)
        filch_pause(2 * streak < LONGEST_FILLING_PAUSE ? 2 * (unsigned)streak
                                                       : LONGEST_FILLING_PAUSE);
}

/* A worker just behind a fast producer prefetches the lines that the producer is about to write,
 * and both slow down. So it drops back, for as long as the producer keeps going. A burst of futures
 * would only end later for it. */
void filch_keep_clear_of_producer(struct filch_distance *distance, struct filch_injector *queue)
{
    uint64_t head = filch_injector_head(queue);
    bool is_streaming = head - distance->head_when_seen >= CLEARANCE / 4 && !distance->ran_box;
    distance->head_when_seen = head;
    distance->ran_box = false;
    if (!is_streaming || filch_injector_peek(queue, CLEARANCE))
        return;
    uint64_t tail = filch_injector_tail(queue);
    for (uint64_t gain = CLEARANCE; gain >= CLEARANCE / 16 && tail - head < 2 * CLEARANCE;) {
        filch_pause(CLEARING_PAUSE);
        gain = filch_injector_tail(queue) - tail;
        tail += gain;
    }
}

void filch_note_victim(struct filch_distance *distance, const void *victim, int64_t pushes)
{
    bool is_adding = victim == distance->victim && pushes > distance->victim_pushes;
    distance->victim = victim;
    distance->victim_pushes = pushes;
    distance->stolen_at = is_adding ? filch_now() : 0;
}

/* A steal costs a busy victim some cache misses. If the loot was not worth those, the thief stays
 * away for longer each time, until the victim has enough to share in bulk. */
void filch_keep_clear_of_victim(struct filch_distance *distance, bool loot_brought_more)
{
    if (!distance->stolen_at || loot_brought_more ||
        filch_now() - distance->stolen_at > WORTH_STEALING)
        distance->shyness = 0;
    else if (distance->shyness < LONGEST_SHYNESS)
        distance->shyness = 2 * distance->shyness + 8;
    filch_pause(distance->shyness);
}
