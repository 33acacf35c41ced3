/* The wrappers that CMakeLists.txt names. The library makes no other such call. */
#include "faults/intercept.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

static _Thread_local volatile sig_atomic_t inside;
static atomic_long outstanding;

bool intercept_is_inside(void)
{
    return inside;
}

long intercept_outstanding(void)
{
    return outstanding;
}

static bool enter(enum resource resource, int error)
{
    if (intercept_denies(resource)) {
        errno = error;
        return false;
    }
    inside = true;
    return true;
}

static void leave(int obtained)
{
    inside = false;
    atomic_fetch_add_explicit(&outstanding, obtained, memory_order_relaxed);
}

static void *leave_with(void *block)
{
    leave(block != NULL);
    return block;
}

WRAP(void *, malloc, size_t size)
{
    return enter(MEMORY, ENOMEM) ? leave_with(__real_malloc(size)) : NULL;
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return enter(MEMORY, ENOMEM) ? leave_with(__real_calloc(count, size)) : NULL;
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
    return enter(MEMORY, ENOMEM) ? leave_with(__real_aligned_alloc(alignment, size)) : NULL;
}

WRAP(int, posix_memalign, void **block, size_t alignment, size_t size)
{
    if (!enter(MEMORY, ENOMEM))
        return ENOMEM;
    int error = __real_posix_memalign(block, alignment, size);
    leave(!error);
    return error;
}

WRAP(void *, realloc, void *old, size_t size)
{
    if (!enter(MEMORY, ENOMEM))
        return NULL;
    void *block = __real_realloc(old, size);
    leave(block && !old);
    return block;
}

WRAP(void, free, void *block)
{
    inside = true;
    __real_free(block);
    leave(-(block != NULL));
}

WRAP(int, malloc_trim, size_t pad)
{
    inside = true;
    int trimmed = __real_malloc_trim(pad);
    leave(0);
    return trimmed;
}

WRAP(void *, mmap, void *at, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (!enter(MEMORY, ENOMEM))
        return MAP_FAILED;
    void *pages = __real_mmap(at, size, protection, flags, fd, offset);
    leave(pages != MAP_FAILED);
    return pages;
}

WRAP(int, munmap, void *pages, size_t size)
{
    leave(-1);
    return __real_munmap(pages, size);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attr, void *(*start)(void *),
     void *arg)
{
    if (!enter(THREAD, EAGAIN))
        return EAGAIN;
    int error = __real_pthread_create(thread, attr, start, arg);
    leave(0);
    return error;
}

WRAP(int, eventfd, unsigned value, int flags)
{
    if (!enter(DESCRIPTOR, EMFILE))
        return -1;
    leave(0);
    return __real_eventfd(value, flags);
}
