/* Gates and latches on a futex, so that a zeroed one is ready for use. */
#include "support/sync.h"

#include "support/check.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct timespec to_timespec(int64_t time)
{
    return (struct timespec){.tv_sec = time / FILCH_SECONDS, .tv_nsec = time % FILCH_SECONDS};
}

static void wait_until_open(struct gate *gate)
{
    const struct timespec patience = to_timespec(PATIENCE);
    while (!atomic_load(&gate->open)) {
        long slept = syscall(SYS_futex, &gate->open, FUTEX_WAIT_PRIVATE, 0, &patience, NULL, 0);
        bool gate_opens_in_time = slept == 0 || errno != ETIMEDOUT;
        REQUIRE(gate_opens_in_time);
    }
}

void gate_pass(struct gate *gate)
{
    atomic_fetch_add(&gate->arrivals, 1);
    wait_until_open(gate);
}

void *gate_hold(void *gate)
{
    gate_pass(gate);
    return gate;
}

void gate_pass_callback(void *gate)
{
    gate_pass(gate);
}

void gate_await_arrivals(struct gate *gate, int count)
{
    AWAIT(atomic_load(&gate->arrivals) >= count);
}

void gate_open(struct gate *gate)
{
    atomic_store(&gate->open, 1);
    syscall(SYS_futex, &gate->open, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void *latch_meet(void *latch)
{
    struct latch *self = latch;
    if (atomic_fetch_add(&self->gate.arrivals, 1) + 1 == self->parties)
        gate_open(&self->gate);
    wait_until_open(&self->gate);
    return latch;
}

void sleep_for(int64_t time)
{
    struct timespec left = to_timespec(time);
    while (nanosleep(&left, &left) != 0)
        REQUIRE_EQ(errno, EINTR);
}

void spin_for(int64_t time)
{
    int64_t end = filch_now() + time;
    while (filch_now() < end)
        continue;
}
