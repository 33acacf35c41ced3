/* Enters the library's system calls in the ledger. The linker's --wrap sends them here. */
#include "perf/counts/ledger.h"

#include <sched.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name
WRAPPED(syscall);
WRAPPED(sched_yield);
WRAPPED(mmap);
WRAPPED(munmap);
WRAPPED(madvise);

/* Like syscall() itself, this passes on six arguments, however many there are. */
long __wrap_syscall(long number, ...)
{
    long words[6];
    va_list arguments;

    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_futex || number == SYS_membarrier)
        note_call(number == SYS_futex ? FUTEXES : MEMBARRIERS);
    return __real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

int __wrap_sched_yield(void)
{
    note_call(YIELDS);
    return __real_sched_yield();
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    note_call(MAPPINGS);
    return __real_mmap(address, size, protection, flags, file, offset);
}

int __wrap_munmap(void *address, size_t size)
{
    note_call(MAPPINGS);
    return __real_munmap(address, size);
}

int __wrap_madvise(void *address, size_t size, int advice)
{
    note_call(MAPPINGS);
    return __real_madvise(address, size, advice);
}
