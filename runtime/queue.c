/* runtime/queue.c: the bound's slow paths. */
#include "runtime/queue.h"

#include <filch/config.h>

#include "runtime/event.h"

#define ENDLESS (INT64_C(1) << 61)
#define NOBODY_WAITS INT64_MAX

/* Dead entries hold memory until their turn comes, so too many of them fill the queue. */
enum {
    DEAD_ALWAYS_ALLOWED = 65536
};

void filch_queue_init(struct filch_queue *queue, size_t capacity)
{
    filch_injector_init(&queue->entries);
    queue->bounded = capacity != FILCH_UNBOUNDED;
    queue->hands_off = capacity == FILCH_HANDOFF;
    atom_store(&queue->freed, 0, relaxed);
    atom_store(&queue->dead, 0, relaxed);
    atom_store(&queue->backlog_noted, 0, relaxed);
    atom_store(&queue->wake_at, NOBODY_WAITS, relaxed);
    filch_queue_set_capacity(queue, capacity);
}

void filch_queue_set_capacity(struct filch_queue *queue, size_t capacity)
{
    /* ORDER(room) */
    atom_store(&queue->capacity, capacity < ENDLESS ? (int64_t)capacity : ENDLESS, seq_cst);
    atom_store(&queue->known_freed, 0, relaxed);
    filch_queue_wake_submitters(queue);
}

/* The first position that does not fit. All three loads are ORDER(room). */
static int64_t find_limit(const struct filch_queue *queue, int64_t tail, int64_t *capacity)
{
    *capacity = atom_load(&queue->capacity, seq_cst);
    int64_t limit = atom_load(&queue->freed, seq_cst) + *capacity;
    int64_t dead_allowed = *capacity > DEAD_ALWAYS_ALLOWED ? *capacity : DEAD_ALWAYS_ALLOWED;
    int64_t dead_limit = tail + dead_allowed + 1 - atom_load(&queue->dead, seq_cst);
    return limit < dead_limit ? limit : dead_limit;
}

int64_t filch_queue_live(const struct filch_queue *queue)
{
    return (int64_t)filch_injector_length(&queue->entries) - atom_load(&queue->dead, relaxed);
}

int64_t filch_queue_room(const struct filch_queue *queue)
{
    int64_t tail = (int64_t)filch_injector_tail(&queue->entries);
    int64_t capacity;
    return find_limit(queue, tail, &capacity) - tail;
}

int filch_queue_reserve(struct filch_queue *queue, int withheld, struct filch_place *place)
{
    for (;;) {
        int64_t tail = (int64_t)filch_injector_tail(&queue->entries);
        int64_t capacity;
        int64_t limit = find_limit(queue, tail, &capacity) - withheld;
        /* In a hand-off queue freed can fall, so an old value is no safe guess. */
        if (!queue->hands_off && limit > capacity && limit > tail)
            atom_store(&queue->known_freed, limit - capacity, relaxed);
        int error = filch_injector_reserve(&queue->entries, limit > 0 ? (uint64_t)limit : 0, place);
        /* Only a tail that was read before freed shows that the queue really was full. */
        if (error != -EAGAIN || tail >= limit)
            return error;
    }
}

void filch_queue_wake_at_room(struct filch_queue *queue, int64_t room)
{
    int64_t tail = (int64_t)filch_injector_tail(&queue->entries);
    int64_t wanted = tail + room - atom_load(&queue->capacity, relaxed);
    int64_t wake_at = atom_load(&queue->wake_at, seq_cst); /* ORDER(room) */
    while (wanted < wake_at && !atom_cas(&queue->wake_at, &wake_at, wanted, seq_cst))
        continue;
}

void filch_queue_wake_submitters(struct filch_queue *queue)
{
    atom_store(&queue->wake_at, NOBODY_WAITS, seq_cst); /* ORDER(room), ORDER(event) */
    filch_event_notify(queue);
}

void filch_queue_count_dead(struct filch_queue *queue, int64_t change)
{
    /* ORDER(room) */
    if (atom_add(&queue->dead, change, seq_cst) > DEAD_ALWAYS_ALLOWED && change < 0 &&
        atom_load(&queue->wake_at, seq_cst) != NOBODY_WAITS)
        filch_queue_wake_submitters(queue);
}
