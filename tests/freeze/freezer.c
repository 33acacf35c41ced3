/* The handler talks through pipes, as it may call only what is async-signal-safe. */
#include "freeze/freezer.h"

#include "faults/intercept.h"
#include "support/support.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    READ_END,
    WRITE_END
};

enum news {
    DECLINED,
    FROZEN,
    THAWED,
    GAVE_UP
};

enum {
    LARGEST_PROGRAM = 1 << 22
};

/* The linker's bounds of this program's own code, which includes the pools. */
extern const char __executable_start[], etext[];

static int news[2], thaws[2];
static int longest_ms, frozen;
static atomic_uint freezes, in_own_code, places, in_system;
static atomic_bool is_place[LARGEST_PROGRAM];

bool intercept_denies(enum resource resource)
{
    (void)resource;
    return false;
}

static uintptr_t instruction_of(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return (uintptr_t)context->uc_mcontext.pc;
#else
#error "Say where this architecture keeps its program counter."
#endif
}

static bool accepts(uintptr_t instruction)
{
    uintptr_t offset = instruction - (uintptr_t)__executable_start;
    bool is_own = offset < (uintptr_t)etext - (uintptr_t)__executable_start;
    if (intercept_is_inside() || (!is_own && in_system++ % 16))
        return false;
    freezes++;
    in_own_code += is_own;
    places += is_own && !atomic_exchange(&is_place[offset % LARGEST_PROGRAM], true);
    return true;
}

static void tell(enum news what)
{
    (void)!write(news[WRITE_END], &(char){(char)what}, 1);
}

static enum news hear(int fd)
{
    char what = 0;
    REQUIRE_EQ(read(fd, &what, 1), 1);
    return (enum news)what;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    int saved = errno;
    if (accepts(instruction_of(context))) {
        tell(FROZEN);
        struct pollfd thaw = {.fd = thaws[READ_END], .events = POLLIN};
        tell(poll(&thaw, 1, longest_ms) == 1 ? THAWED : GAVE_UP);
    } else {
        tell(DECLINED);
    }
    errno = saved;
}

void freezer_set_up(int64_t longest)
{
    longest_ms = (int)(longest / FILCH_MILLISECONDS);
    if (news[WRITE_END])
        return;
    REQUIRE(pipe(news) == 0 && pipe(thaws) == 0);
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    REQUIRE_EQ(sigaction(SIGUSR1, &action, NULL), 0);
}

pthread_t freezer_enrol(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    REQUIRE_EQ(pthread_sigmask(SIG_UNBLOCK, &set, NULL), 0);
    return pthread_self();
}

static bool has_given_up;

bool freeze(pthread_t thread)
{
    REQUIRE_EQ(pthread_kill(thread, SIGUSR1), 0);
    enum news what;
    for (; (what = hear(news[READ_END])) == GAVE_UP; frozen--)
        has_given_up = true;
    frozen += what == FROZEN;
    return what == FROZEN;
}

/* One byte thaws them all, as none of them reads it. */
bool thaw_all(void)
{
    bool in_time = !has_given_up;
    has_given_up = false;
    REQUIRE_EQ(write(thaws[WRITE_END], "", 1), 1);
    for (; frozen > 0; frozen--)
        in_time &= hear(news[READ_END]) == THAWED;
    hear(thaws[READ_END]);
    return in_time;
}

void freezer_report(void)
{
    (void)printf("%u freezes; %u of them outside the C library, at %u different instructions\n",
                 freezes, in_own_code, places);
}
