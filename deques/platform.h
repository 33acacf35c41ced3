/* deques/platform.h: what the containers need of the processor and the kernel. */
#ifndef FILCH_DEQUES_PLATFORM_H
#define FILCH_DEQUES_PLATFORM_H

#include "deques/atomics.h"

/* Idles for some tens of nanoseconds per count, touching no memory. */
void filch_pause(unsigned count);
void filch_yield(void);

/* Starts to fetch a cache line for writing. The address need not be valid. */
FILCH_INLINE void filch_prefetch_to_write(uintptr_t address)
{
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(address)); /* the builtin needs a flag for this */
#else
    __builtin_prefetch((const void *)address, 1);
#endif
}

/* Pages, always of the same size, or NULL. Once discarded they take no memory, but can be read. */
void *filch_pages_map(size_t size);
void filch_pages_discard(void *pages, size_t size);
void filch_pages_unmap(void *pages, size_t size);

/* An asymmetric fence. A light one and a heavy one order as two full fences would, yet the light
 * one costs nothing. Rely on the pair only once filch_heavy_fence_works() has said so. */
#define filch_light_fence() atomic_signal_fence(memory_order_seq_cst)
void filch_heavy_fence(void);
bool filch_heavy_fence_works(void);

/* Tries the heavy fence: a seccomp filter can take it away at any time. */
bool filch_heavy_fence_is_permitted(void);

/* Call after losing a race. It waits for longer the sooner the thread loses again, as one thread
 * that keeps a cache line gets far more done than two that take turns. */
void filch_back_off(void);

#endif
