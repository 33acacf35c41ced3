/* runtime/timer_heap.h: timers in order of due time, and then of sequence. For one thread. */
#ifndef FILCH_RUNTIME_TIMER_HEAP_H
#define FILCH_RUNTIME_TIMER_HEAP_H

#include "runtime/box.h"

#define FILCH_NOT_IN_HEAP SIZE_MAX

/* Empty when zeroed. */
struct filch_timer_heap {
    struct filch_heap_node *nodes;
    size_t count;
    size_t capacity;
};

/* Makes sure of room for one push. False if there is no memory. */
bool filch_heap_reserve(struct filch_timer_heap *heap);
void filch_heap_push(struct filch_timer_heap *heap, filch_future *timer);

/* Does nothing if the timer is not in the heap. */
void filch_heap_remove(struct filch_timer_heap *heap, filch_future *timer);

/* FILCH_FOREVER and NULL if the heap is empty. */
int64_t filch_heap_next_due(const struct filch_timer_heap *heap);
filch_future *filch_heap_pop(struct filch_timer_heap *heap);

void filch_heap_destroy(struct filch_timer_heap *heap);

#endif
