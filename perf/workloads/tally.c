/* Counts finished tasks, and sums a value from each, in one slot per thread.
 *
 * Only its thread writes a slot. When the thread exits, another may take the slot and count on. */
#include "workload.h"

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    MAX_THREADS = 1 << 15
};

struct slot {
    _Alignas(LINE_PAIR) _Atomic uint64_t count;
    _Atomic uint64_t sum;
    atomic_bool taken;
};

struct total {
    uint64_t count, sum;
};

static struct slot slots[MAX_THREADS];
static atomic_size_t slots_used;
static struct total at_reset;
static _Thread_local struct slot *own_slot;
static pthread_key_t exit_key;

static void release_slot(void *slot)
{
    atomic_store(&((struct slot *)slot)->taken, false);
}

__attribute__((constructor)) static void create_exit_key(void)
{
    REQUIRE(pthread_key_create(&exit_key, release_slot) == 0, "no thread-specific key is left");
}

__attribute__((noinline)) static struct slot *take_slot(void)
{
    size_t index = 0;

    while (atomic_load(&slots[index].taken) || atomic_exchange(&slots[index].taken, true))
        REQUIRE(++index < MAX_THREADS, "more than %d threads run tasks", MAX_THREADS);
    size_t used = atomic_load(&slots_used);
    while (used <= index && !atomic_compare_exchange_weak(&slots_used, &used, index + 1))
        continue;
    pthread_setspecific(exit_key, &slots[index]);
    return own_slot = &slots[index];
}

void tally_add(uint64_t value)
{
    struct slot *slot = own_slot ? own_slot : take_slot();
    uint64_t sum = atomic_load_explicit(&slot->sum, memory_order_relaxed);
    uint64_t count = atomic_load_explicit(&slot->count, memory_order_relaxed);

    atomic_store_explicit(&slot->sum, sum + value, memory_order_relaxed);
    /* Release: whoever sees the count sees the sum, and all that the task wrote. */
    atomic_store_explicit(&slot->count, count + 1, memory_order_release);
}

void *numbered_task(void *number)
{
    churn(from_arg(number), trial.steps);
    tally_add(from_arg(number));
    return number;
}

static struct total total_ever(void)
{
    struct total total = {0};

    for (size_t i = 0, used = atomic_load(&slots_used); i < used; i++) {
        total.count += atomic_load(&slots[i].count);
        total.sum += atomic_load(&slots[i].sum);
    }
    return total;
}

void tally_reset(void)
{
    at_reset = total_ever();
}

uint64_t tally_count(void)
{
    return total_ever().count - at_reset.count;
}

/* Not every pool can wait for its tasks, so all are watched in the same way: closely at first,
 * which suits a short burst, and then without taking a core from the workers. */
void tally_await(uint64_t count)
{
    int64_t patience = now() + 100 * US;

    while (tally_count() < count) {
        if (now() < patience)
            sched_yield();
        else
            sleep_for(50 * US);
    }
}

void tally_check(uint64_t count, uint64_t sum)
{
    REQUIRE(tally_count() == count, "%" PRIu64 " tasks ran, not %" PRIu64, tally_count(), count);
    REQUIRE(total_ever().sum - at_reset.sum == sum, "the tasks' checksum is wrong");
}

void tally_check_numbered(uint64_t count)
{
    tally_check(count, count % 2 ? (count - 1) / 2 * count : count / 2 * (count - 1));
}
