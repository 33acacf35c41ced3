/* runtime/blocks.c: a magazine allocator (Bonwick and Adams, 2001) for one size of block.
 *
 * Each thread has two magazines. Full ones pass between threads through a depot of fixed size,
 * whose bays are only ever swapped, so there is no ABA. Blocks come from malloc a slab at a time.
 * Those that the depot has no room for are written off, and the last of a slab frees it.
 */
#include "runtime/blocks.h"

#include "deques/platform.h"
#include "runtime/os/os.h"

#include <stdlib.h>

enum {
    MAGAZINE_SIZE = 32, /* and blocks per slab */
    DEPOT_BAYS = 256,
    SLABS_WORTH_A_TRIM = 2048
};

#define NO_KEY ((pthread_key_t)-1)

struct block {
    alignas(64) struct block *next; /* while it is free */
    char rest[FILCH_BLOCK_USABLE - sizeof(struct block *)];
    struct slab *slab;
};

struct slab {
    _Atomic(unsigned) written_off;
};

struct cache {
    struct block *loaded;
    struct block *full;
    unsigned count; /* in loaded */
    bool registered;
};

static FILCH_THREAD_LOCAL struct cache cache;
static _Atomic(struct block *) depot[DEPOT_BAYS];
static _Atomic(unsigned) slabs_freed;
static _Atomic(pthread_key_t) exit_key = NO_KEY;

static struct block *create_slab(void)
{
    struct slab *slab = malloc(alignof(struct block) + MAGAZINE_SIZE * sizeof(struct block));
    if (!slab)
        return NULL;
    atomic_init(&slab->written_off, 0);
    size_t header = alignof(struct block) - (uintptr_t)slab % alignof(struct block);
    struct block *blocks = (struct block *)((char *)slab + header);
    for (int i = 0; i < MAGAZINE_SIZE; i++) {
        blocks[i].next = i + 1 < MAGAZINE_SIZE ? &blocks[i + 1] : NULL;
        blocks[i].slab = slab;
    }
    return blocks;
}

static void write_off(struct block *block)
{
    while (block) {
        struct slab *slab = block->slab;
        unsigned count = 0;
        for (; block && block->slab == slab; block = block->next)
            count++;
        /* ORDER(slab): every use of its blocks comes before the slab is freed. */
        if (atom_add(&slab->written_off, count, acq_rel) + count == MAGAZINE_SIZE) {
            free(slab);
            atom_add(&slabs_freed, 1, relaxed);
        }
    }
}

static void deposit(struct block *magazine)
{
    for (int i = 0; magazine && i < DEPOT_BAYS; i++) {
        /* ORDER(depot): the last uses of the blocks, and their links, come before the next. */
        if (!atom_load(&depot[i], relaxed))
            magazine = atom_swap(&depot[i], magazine, acq_rel);
    }
    write_off(magazine);
}

static struct block *withdraw(void)
{
    struct block *magazine = NULL;
    for (int i = 0; !magazine && i < DEPOT_BAYS; i++) {
        if (atom_load(&depot[i], relaxed))
            magazine = atom_swap(&depot[i], NULL, acquire); /* ORDER(depot) */
    }
    return magazine;
}

static void empty_cache(void *unused)
{
    (void)unused;
    deposit(cache.full);
    write_off(cache.loaded);
    cache = (struct cache){0};
}

/* Has this thread's cache emptied when it exits. */
FILCH_OUTLINE static void register_cache(void)
{
    /* ORDER(exit key): whoever sees the key sees that it has been created. */
    pthread_key_t key = atom_load(&exit_key, acquire);
    pthread_key_t fresh;
    if (key == NO_KEY && pthread_key_create(&fresh, empty_cache) == 0) {
        if (atom_cas(&exit_key, &key, fresh, acq_rel)) /* ORDER(exit key) */
            key = fresh;
        else
            pthread_key_delete(fresh);
    }
    cache.registered = key != NO_KEY && pthread_setspecific(key, &cache) == 0;
}

FILCH_OUTLINE static bool reload(void)
{
    if (!cache.registered)
        register_cache();
    struct block *magazine = cache.full ? cache.full : withdraw();
    cache.full = NULL;
    cache.loaded = magazine ? magazine : create_slab();
    cache.count = cache.loaded ? MAGAZINE_SIZE : 0;
    return cache.loaded;
}

FILCH_OUTLINE static void unload(void)
{
    deposit(cache.full);
    cache.full = cache.loaded;
    cache.loaded = NULL;
    cache.count = 0;
}

/* AddressSanitizer must see each block's life, so it gets them straight from malloc. */
#ifdef FILCH_ASAN
#define CACHING false
#else
#define CACHING true
#endif

void *filch_block_obtain(void)
{
    if (!CACHING)
        return aligned_alloc(alignof(struct block), sizeof(struct block));
    if (unlikely(!cache.loaded) && !reload())
        return NULL;
    struct block *block = cache.loaded;
    cache.loaded = block->next;
    cache.count--;
    filch_prefetch_to_write((uintptr_t)block->next);
    filch_prefetch_to_write((uintptr_t)block->next + sizeof *block / 2);
    return block;
}

void filch_block_recycle(void *memory)
{
    if (!CACHING) {
        free(memory);
        return;
    }
    if (unlikely(!cache.registered))
        register_cache();
    if (unlikely(cache.count == MAGAZINE_SIZE))
        unload();
    struct block *block = memory;
    block->next = cache.loaded;
    cache.loaded = block;
    cache.count++;
}

bool filch_blocks_want_trim(void)
{
    return atom_load(&slabs_freed, relaxed) >= SLABS_WORTH_A_TRIM;
}

void filch_blocks_trim(void)
{
    atom_store(&slabs_freed, 0, relaxed);
    for (struct block *magazine; (magazine = withdraw());)
        write_off(magazine);
    filch_os_trim_heap();
}
