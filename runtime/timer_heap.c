/* runtime/timer_heap.c: a binary heap. Each timer knows its index, so that it can be removed. */
#include "runtime/timer_heap.h"

#include <stdlib.h>

enum {
    SMALLEST_CAPACITY = 64
};

struct filch_heap_node {
    int64_t due; /* a copy, so that comparing seldom touches the timers */
    filch_future *timer;
};

static bool precedes(struct filch_heap_node a, struct filch_heap_node b)
{
    return a.due != b.due ? a.due < b.due : a.timer->sequence < b.timer->sequence;
}

static void place(struct filch_timer_heap *heap, size_t index, struct filch_heap_node node)
{
    heap->nodes[index] = node;
    node.timer->heap_index = index;
}

/* Puts node into the gap at index, or wherever above or below it belongs. */
static void fill_gap(struct filch_timer_heap *heap, size_t index, struct filch_heap_node node)
{
    for (; index > 0 && precedes(node, heap->nodes[(index - 1) / 2]); index = (index - 1) / 2)
        place(heap, index, heap->nodes[(index - 1) / 2]);
    for (size_t child; (child = 2 * index + 1) < heap->count; index = child) {
        child += child + 1 < heap->count && precedes(heap->nodes[child + 1], heap->nodes[child]);
        if (!precedes(heap->nodes[child], node))
            break;
        place(heap, index, heap->nodes[child]);
    }
    place(heap, index, node);
}

static bool resize(struct filch_timer_heap *heap, size_t capacity)
{
    struct filch_heap_node *nodes = realloc(heap->nodes, capacity * sizeof *nodes);
    if (nodes) {
        heap->nodes = nodes;
        heap->capacity = capacity;
    }
    return nodes;
}

bool filch_heap_reserve(struct filch_timer_heap *heap)
{
    return heap->count < heap->capacity ||
           resize(heap, heap->capacity ? 2 * heap->capacity : SMALLEST_CAPACITY);
}

void filch_heap_push(struct filch_timer_heap *heap, filch_future *timer)
{
    struct filch_heap_node node = {atom_load(&timer->due, relaxed), timer};
    fill_gap(heap, heap->count++, node);
}

void filch_heap_remove(struct filch_timer_heap *heap, filch_future *timer)
{
    size_t index = timer->heap_index;
    if (index == FILCH_NOT_IN_HEAP)
        return;
    timer->heap_index = FILCH_NOT_IN_HEAP;
    if (index < --heap->count)
        fill_gap(heap, index, heap->nodes[heap->count]);
    if (heap->capacity > SMALLEST_CAPACITY && heap->count < heap->capacity / 4)
        resize(heap, heap->capacity / 2);
}

int64_t filch_heap_next_due(const struct filch_timer_heap *heap)
{
    return heap->count ? heap->nodes[0].due : FILCH_FOREVER;
}

filch_future *filch_heap_pop(struct filch_timer_heap *heap)
{
    if (!heap->count)
        return NULL;
    filch_future *timer = heap->nodes[0].timer;
    filch_heap_remove(heap, timer);
    return timer;
}

void filch_heap_destroy(struct filch_timer_heap *heap)
{
    free(heap->nodes);
}
