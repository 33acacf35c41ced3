/* deques/platform.c: the Linux side of platform.h. */
#include "deques/platform.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void filch_pause(unsigned count)
{
    while (count--) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");
#else
        __asm__ volatile("");
#endif
    }
}

void filch_yield(void)
{
    sched_yield();
}

enum {
    SAME_FIGHT = 1000, /* ns between losses */
    ROUNDS_BEFORE_YIELDING = 3
};

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

void filch_back_off(void)
{
    static FILCH_THREAD_LOCAL int64_t last_ended;
    static FILCH_THREAD_LOCAL unsigned round;
    if (now() - last_ended > SAME_FIGHT)
        round = 0;
    filch_pause(4U << 2 * round);
    if (round < ROUNDS_BEFORE_YIELDING)
        round++;
    else
        filch_yield();
    last_ended = now();
}

/* A few blocks stay mapped here, which saves a short-lived queue its page faults. */
static _Atomic(void *) kept_pages[16];

static void *swap_kept(void *pages)
{
    for (size_t i = 0; i < sizeof kept_pages / sizeof *kept_pages; i++) {
        void *kept = atom_load(&kept_pages[i], relaxed);
        /* ORDER(kept): their last use comes before their next. */
        if (!kept != !pages && atom_cas(&kept_pages[i], &kept, pages, acq_rel))
            return kept;
    }
    return pages;
}

void *filch_pages_map(size_t size)
{
    void *pages = swap_kept(NULL);
    if (!pages)
        pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
                     -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void filch_pages_discard(void *pages, size_t size)
{
    madvise(pages, size, MADV_DONTNEED);
}

void filch_pages_unmap(void *pages, size_t size)
{
    if (swap_kept(pages))
        munmap(pages, size);
}

enum support {
    UNKNOWN,
    WORKS,
    ABSENT
};

/* Relaxed: the kernel holds the state that this only remembers. */
static _Atomic(int) support;

static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

bool filch_heavy_fence_works(void)
{
    int known = atom_load(&support, relaxed);
    if (known == UNKNOWN) {
        bool registered = membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
        atom_cas(&support, &known, registered ? WORKS : ABSENT, relaxed);
    }
    return atom_load(&support, relaxed) == WORKS;
}

void filch_heavy_fence(void)
{
    if (membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED))
        return;
    /* Some thread already relies on the fence. No more will, and this one is waited out: a store
     * leaves its buffer within microseconds, and any timer tick is a full fence. */
    atom_store(&support, ABSENT, relaxed);
    struct timespec left = {.tv_nsec = 20000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

bool filch_heavy_fence_is_permitted(void)
{
    return filch_heavy_fence_works() && membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}
