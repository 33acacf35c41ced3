/* tests/model/checker/host.c: the kernel, pthreads and liburcu, as the library meets them.
 *
 * It replaces deques/platform.c, runtime/os/ and runtime/blocks.c. Each stand-in promises no more
 * than its manual: a futex orders no memory, and may return for no reason.
 */
#include "tests/model/checker/checker.h"

#include "deques/platform.h"
#include "runtime/blocks.h"
#include "runtime/os/os.h"

#include <urcu/urcu-bp.h>

static struct host {
    int start_failure_odds; /* 0 for never */
    bool lacks_membarrier;
    int readers[2]; /* in a read section, by the parity of the grace period that they began in */
    int periods;
    uint64_t late_readers; /* a bit per thread: the parity */
    struct relacy_edge *period_began;
    struct relacy_edge *section_ended;
} host;

void model_host_reset(void)
{
    host = (struct host){.lacks_membarrier = model_one_in(16)};
}

/* ---- deques/platform.h ---- */

void filch_pause(unsigned count)
{
    (void)count;
    model_yield();
}

void filch_yield(void)
{
    model_yield();
}

void filch_back_off(void)
{
    model_yield();
}

void *filch_pages_map(size_t size)
{
    void *slots = model_calloc(1, size);
    model_demand_ordered_stores(slots); /* a late store would spoil the segment's next use */
    return slots;
}

void filch_pages_discard(void *pages, size_t size)
{
    _Atomic(uintptr_t) *words = pages;
    for (size_t i = 0; i < size / sizeof *words; i++)
        atom_store(&words[i], 0, relaxed);
}

void filch_pages_unmap(void *pages, size_t size)
{
    (void)size;
    model_free(pages);
}

void filch_heavy_fence(void)
{
    CHECK(!host.lacks_membarrier);
    model_fence(MODEL_SITE(MODEL_HEAVY_FENCE, "", MODEL_SEQ_CST));
}

bool filch_heavy_fence_works(void)
{
    return !host.lacks_membarrier;
}

bool filch_heavy_fence_is_permitted(void)
{
    return !host.lacks_membarrier;
}

/* ---- liburcu, for one collector at a time ---- */

void urcu_bp_register_thread(void)
{
}

void urcu_bp_read_lock(void)
{
    uint64_t parity = (uint64_t)host.periods % 2;
    host.late_readers = (host.late_readers & ~(UINT64_C(1) << model_self())) | parity
                                                                                   << model_self();
    host.readers[parity]++;
    relacy_acquire(host.period_began);
}

void urcu_bp_read_unlock(void)
{
    relacy_release(&host.section_ended);
    host.readers[host.late_readers >> model_self() & 1]--;
    model_wake(host.readers);
}

void urcu_bp_synchronize_rcu(void)
{
    relacy_release(&host.period_began);
    const int *earlier_readers = &host.readers[host.periods++ % 2];
    while (*earlier_readers)
        model_block(host.readers, FILCH_FOREVER);
    relacy_acquire(host.section_ended);
}

/* ---- runtime/blocks.h: nothing is recycled, so that a late use is seen ---- */

void *filch_block_obtain(void)
{
    return model_malloc(FILCH_BLOCK_USABLE);
}

void filch_block_recycle(void *memory)
{
    model_free(memory);
}

bool filch_blocks_want_trim(void)
{
    return false;
}

void filch_blocks_trim(void)
{
}

/* ---- runtime/os/os.h ---- */

int filch_cpu_count(void)
{
    return 2;
}

int64_t filch_coarse_now(void)
{
    return filch_now() - filch_now() % (4 * FILCH_MILLISECONDS);
}

void filch_futex_wait(_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline)
{
    model_step(MODEL_SITE(MODEL_LOAD, "futex wait", MODEL_RELAXED));
    model_note_atomic_use(word);
    if (model_newest(word, sizeof *word) == expected && !model_one_in(16))
        model_block(word, deadline);
}

void filch_futex_wake(_Atomic(uint32_t) *word)
{
    model_step(MODEL_SITE(MODEL_LOAD, "futex wake", MODEL_RELAXED));
    model_wake(word);
}

void model_fail_starts(int odds)
{
    host.start_failure_odds = odds;
}

bool filch_os_start_thread(const filch_thread_factory *factory, filch_fn start, void *arg)
{
    (void)factory;
    if (!model_can_spawn() || (host.start_failure_odds && model_one_in(host.start_failure_odds)))
        return false;
    model_spawn(start, arg);
    return true;
}

void filch_os_name_thread(const char *stem, const char *ending)
{
    (void)stem;
    (void)ending;
}

void filch_os_wake_punctually(bool exact)
{
    (void)exact;
}

void filch_os_end_thread(void)
{
    model_fail("fork() is not modelled");
}

int filch_bell_open(void)
{
    return -EMFILE;
}

void filch_bell_ring(int bell)
{
    model_fail("descriptor %d was never opened", bell);
}

void filch_bell_close(int bell)
{
    filch_bell_ring(bell);
}

/* ---- pthreads, under the names that CMakeLists.txt gives them ---- */

pthread_t model_pthread_self(void);
int model_pthread_join(pthread_t thread, void **result);

pthread_t model_pthread_self(void)
{
    return (pthread_t)model_self();
}

int model_pthread_join(pthread_t thread, void **result)
{
    CHECK(!result);
    model_join((int)thread);
    return 0;
}

int model_pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void));

int model_pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    (void)prepare;
    (void)parent;
    (void)child;
    return 0;
}
