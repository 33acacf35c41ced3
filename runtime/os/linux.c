/* runtime/os/linux.c: os.h on Linux. */
#include "runtime/os/os.h"

#include <limits.h>
#include <linux/futex.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    DEFAULT_STACK_SIZE = 8 << 20,
    NAME_SIZE = 16
};

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * FILCH_SECONDS + now.tv_nsec;
}

int64_t filch_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t filch_coarse_now(void)
{
    return read_clock(CLOCK_MONOTONIC_COARSE);
}

void filch_futex_wait(_Atomic(uint32_t) *word, uint32_t expected, int64_t deadline)
{
    /* Of the waiting operations, only this one takes an absolute time. */
    struct timespec until = {deadline / FILCH_SECONDS, deadline % FILCH_SECONDS};
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
            deadline == FILCH_FOREVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
}

void filch_futex_wake(_Atomic(uint32_t) *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

/* Faults stay unblocked: blocking one kills the process without running the host's handler. */
static void block_asynchronous_signals(sigset_t *previous)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, previous);
}

bool filch_os_start_thread(const filch_thread_factory *factory, filch_fn start, void *arg)
{
    size_t stack_size = factory->stack_size ? factory->stack_size : DEFAULT_STACK_SIZE;
    size_t smallest = (size_t)PTHREAD_STACK_MIN;
    pthread_attr_t attr;
    if (pthread_attr_init(&attr))
        return false;
    int error = pthread_attr_setstacksize(&attr, stack_size < smallest ? smallest : stack_size);
    if (!error) {
        pthread_t thread;
        sigset_t mask;
        block_asynchronous_signals(&mask); /* the new thread inherits this */
        error = factory->create ? factory->create(&thread, &attr, start, arg, factory->ctx)
                                : pthread_create(&thread, &attr, start, arg);
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
    }
    pthread_attr_destroy(&attr);
    return !error;
}

static bool is_inside_utf8_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

void filch_os_name_thread(const char *stem, const char *ending)
{
    size_t kept = strnlen(stem, NAME_SIZE - 1 - strlen(ending));
    while (kept > 0 && is_inside_utf8_character(stem[kept]))
        kept--;
    char name[NAME_SIZE];
    if (snprintf(name, sizeof name, "%.*s%s", (int)kept, stem, ending) > 0)
        prctl(PR_SET_NAME, name);
}

void filch_os_wake_punctually(bool exact)
{
    prctl(PR_SET_TIMERSLACK, exact ? 1UL : 0UL);
}

_Noreturn void filch_os_end_thread(void)
{
    for (;;)
        syscall(SYS_exit, 0);
}

void filch_os_trim_heap(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

int filch_bell_open(void)
{
    int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return bell < 0 ? -errno : bell;
}

void filch_bell_ring(int bell)
{
    eventfd_write(bell, 1);
}

void filch_bell_silence(int bell)
{
    eventfd_t rings;
    eventfd_read(bell, &rings);
}

void filch_bell_close(int bell)
{
    close(bell);
}
