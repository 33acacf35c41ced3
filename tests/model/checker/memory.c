/* tests/model/checker/memory.c: the heap, and the check of every plain access.
 *
 * The code under test is compiled with -fsanitize=thread, for the call that this puts before each
 * access. The calls end here, not in ThreadSanitizer. Accesses are told apart by where they start.
 * The heap reuses nothing within a run, so that any use after free is seen.
 */
#include "tests/model/checker/checker.h"

#include "runtime/self.h"

#include <string.h>

enum {
    HEAP_SIZE = 1 << 20,
    GRAIN = 128, /* of allocations, and the largest alignment */
    SHADOW_BITS = 13,
    JUNK = 0xA5
};

struct allocation {
    struct relacy_plain *life; /* malloc and free write it; every access reads it */
    size_t size;
    bool freed;
    bool demands_order;
};

struct shadow {
    const void *at;
    uint64_t run; /* an entry of an earlier run is vacant */
    struct relacy_plain *accesses;
    struct relacy_plain *atomic_writes;
    struct relacy_atomic *history;
};

static alignas(GRAIN) char heap[HEAP_SIZE];
static struct allocation allocations[HEAP_SIZE / GRAIN]; /* by their first grain */
static struct allocation *owners[HEAP_SIZE / GRAIN];
static size_t grains_used;
static int live_allocations;
static bool leaks_allowed;

static struct shadow shadows[1 << SHADOW_BITS];
static size_t shadows_used;
static uint64_t run;

void model_memory_reset(void)
{
    run++;
    grains_used = shadows_used = 0;
    live_allocations = 0;
    leaks_allowed = false;
}

/* ---- The heap ---- */

void *model_malloc(size_t size)
{
    size_t first = grains_used;
    grains_used += size / GRAIN + 1;
    if (grains_used > HEAP_SIZE / GRAIN)
        model_fail("the model's heap is full");
    allocations[first] = (struct allocation){relacy_plain_create(), size, false, false};
    relacy_write(allocations[first].life);
    for (size_t grain = first; grain < grains_used; grain++)
        owners[grain] = &allocations[first];
    live_allocations++;
    return memset(heap + first * GRAIN, JUNK, size);
}

void *model_calloc(size_t count, size_t size)
{
    return memset(model_malloc(count * size), 0, count * size);
}

void *model_aligned_alloc(size_t alignment, size_t size)
{
    CHECK(alignment <= GRAIN);
    return model_malloc(size);
}

static struct allocation *owner_of(const void *at)
{
    size_t grain = ((uintptr_t)at - (uintptr_t)heap) / GRAIN;
    return grain < grains_used ? owners[grain] : NULL;
}

void *model_realloc(void *memory, size_t size)
{
    void *fresh = model_malloc(size);
    if (memory) {
        size_t old_size = owner_of(memory)->size;
        memcpy(fresh, memory, old_size < size ? old_size : size);
        model_free(memory);
    }
    return fresh;
}

void model_free(void *memory)
{
    if (!memory)
        return;
    struct allocation *allocation = owner_of(memory);
    model_trace(NULL, memory, 0, "freed");
    if (!allocation || allocation->freed)
        model_fail("%p is freed, but is not allocated", memory);
    if (!relacy_write(allocation->life))
        model_fail("freeing %p races with a use of it", memory);
    allocation->freed = true;
    live_allocations--;
}

void model_allow_leaks(void)
{
    leaks_allowed = true;
}

void model_check_for_leaks(void)
{
    if (live_allocations && !leaks_allowed)
        model_fail("%d allocations have leaked", live_allocations);
}

/* ---- Accesses ---- */

static struct shadow *shadow_of(const void *at)
{
    size_t index = filch_hash_address(at, SHADOW_BITS);
    while (shadows[index].run == run && shadows[index].at != at)
        index = (index + 1) % (1 << SHADOW_BITS);
    if (shadows[index].run != run) {
        if (++shadows_used == 1 << SHADOW_BITS)
            model_fail("the run touches too many addresses");
        shadows[index] = (struct shadow){at, run, relacy_plain_create(), NULL, NULL};
    }
    return &shadows[index];
}

struct relacy_atomic **model_history(const void *at)
{
    return &shadow_of(at)->history;
}

static void note(const void *at, bool writes, const void *caller)
{
    if ((uintptr_t)at - (uintptr_t)&filch_self < sizeof filch_self)
        return; /* each thread has its own: see scheduler.c */
    const struct allocation *allocation = owner_of(at);
    if (allocation && allocation->freed)
        model_fail("%p is used after free, by the code at %p", at, caller);
    if (allocation && !relacy_read(allocation->life))
        model_fail("a use of %p races with its allocation, by the code at %p", at, caller);
    struct shadow *shadow = shadow_of(at);
    if (!(writes ? relacy_write(shadow->accesses) : relacy_read(shadow->accesses)))
        model_fail("a %s of %p races, by the code at %p", writes ? "write" : "read", at, caller);
    if (writes)
        shadow->history = NULL; /* if it is atomic, it has been initialised anew */
}

void model_note_atomic_use(const void *at)
{
    note(at, false, NULL);
}

void model_demand_ordered_stores(void *memory)
{
    owner_of(memory)->demands_order = true;
}

void model_note_atomic_write(const void *at, bool is_store)
{
    const struct allocation *allocation = owner_of(at);
    if (!allocation || !allocation->demands_order)
        return;
    struct shadow *shadow = shadow_of(at);
    if (!shadow->atomic_writes)
        shadow->atomic_writes = relacy_plain_create();
    if (!(is_store ? relacy_write(shadow->atomic_writes) : relacy_read(shadow->atomic_writes)))
        model_fail("two atomic writes to %p could land in either order", at);
}

static void note_range(const char *at, size_t size, bool writes, const void *caller)
{
    for (size_t offset = 0; offset < size; offset += sizeof(void *))
        note(at + offset, writes, caller);
}

#define HOOK(name, parameters, body) \
    void __tsan_##name parameters;   \
    void __tsan_##name parameters    \
    {                                \
        body;                        \
    }

#define CALLER __builtin_return_address(0)
#define ACCESS_HOOKS(prefix, size)                                                  \
    HOOK(prefix##read##size, (const void *at), note_range(at, size, false, CALLER)) \
    HOOK(prefix##write##size, (const void *at), note_range(at, size, true, CALLER))

ACCESS_HOOKS(, 1)
ACCESS_HOOKS(, 2)
ACCESS_HOOKS(, 4)
ACCESS_HOOKS(, 8)
ACCESS_HOOKS(, 16)
ACCESS_HOOKS(unaligned_, 2)
ACCESS_HOOKS(unaligned_, 4)
ACCESS_HOOKS(unaligned_, 8)
ACCESS_HOOKS(unaligned_, 16)
HOOK(read_range, (const void *at, size_t size), note_range(at, size, false, CALLER))
HOOK(write_range, (const void *at, size_t size), note_range(at, size, true, CALLER))

/* These tell the checker nothing that it needs. */
HOOK(init, (void), )
HOOK(func_entry, (void *caller), (void)caller)
HOOK(func_exit, (void), )
HOOK(acquire, (void *at), (void)at)
HOOK(release, (void *at), (void)at)

/* Newer versions of clang call these in place of the C library's. */
#define COPY_HOOK(name, second_type)                                \
    void *__tsan_##name(void *to, second_type second, size_t size); \
    void *__tsan_##name(void *to, second_type second, size_t size)  \
    {                                                               \
        return name(to, second, size);                              \
    }

COPY_HOOK(memset, int)
COPY_HOOK(memcpy, const void *)
COPY_HOOK(memmove, const void *)
