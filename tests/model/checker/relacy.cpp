/* tests/model/checker/relacy.cpp: the only file that sees Relacy.
 *
 * It uses the layer beneath rl::atomic and rl::var. Those need constructors, which memory from
 * calloc() never gets, and would change the size of every structure in the library.
 *
 * Relacy takes the order of execution for the total order of seq_cst operations, so a seq_cst load
 * never misses a seq_cst store that has run. C11 lets it, unless a later seq_cst operation happens
 * before the load. So seq_cst stores are numbered here, and a spare entry of each vector clock
 * carries the highest number that its thread must come after.
 */
#include "tests/model/checker/relacy.h"

#include <climits>

/* Relacy remembers three stores to an object, too few for two pops of a deque. */
#define atomic_history_size default_history_size
#include <relacy/base.hpp>
#undef atomic_history_size
namespace rl
{
const size_t atomic_history_size = 6;
}

#include <relacy/relacy.hpp>

#undef new

enum {
    TOTAL_ORDER = MODEL_THREADS, /* the spare entry */
    CLOCK_WIDTH
};

struct relacy_atomic {
    rl::atomic_data_impl<CLOCK_WIDTH> stores;
    uint64_t values[rl::atomic_history_size];
    rl::timestamp_t numbers[rl::atomic_history_size]; /* of the last seq_cst store up to each */
};

struct relacy_plain : rl::var_data_impl<CLOCK_WIDTH> {
};

struct relacy_edge : rl::sync_var<CLOCK_WIDTH> {
};

namespace
{

const relacy_driver *driver;
int chosen_thread;
rl::timestamp_t last_number;

alignas(64) char arena[1 << 24];
size_t arena_used;

template <typename T> T *create()
{
    if (arena_used + sizeof(T) > sizeof arena)
        abort();
    void *memory = memset(arena + arena_used, 0, sizeof(T));
    arena_used += sizeof(T);
    return new (memory) T;
}

rl::thread_info_base &self()
{
    return *rl::ctx().threadx_;
}

/* Leaves every choice to the driver. */
class driven : public rl::scheduler<driven, rl::scheduler_thread_info, CLOCK_WIDTH>
{
  public:
    struct task_t {
    };
    using scheduler::scheduler;

    rl::thread_id_t iteration_begin_impl()
    {
        arena_used = 0;
        last_number = 1; /* where Relacy starts every clock */
        goes_on = driver->begin_run();
        return 0;
    }

    bool iteration_end_impl() const
    {
        return !goes_on;
    }

    rl::thread_id_t schedule_impl(rl::unpark_reason & /*reason*/, unsigned /*yield*/)
    {
        bool has_ended = threads_[chosen_thread].state_ == rl::thread_state_finished;
        return has_ended ? running_threads[0] : chosen_thread;
    }

    static unsigned rand_impl(unsigned /*limit*/, rl::sched_type type)
    {
        return type == rl::sched_type_atomic_load && driver->reads_older();
    }

    static rl::iteration_t iteration_count_impl()
    {
        return UINT64_MAX;
    }

    void get_state_impl(std::ostream & /*stream*/)
    {
    }

    void set_state_impl(std::istream & /*stream*/)
    {
    }

    void on_thread_block(rl::thread_id_t /*thread*/, bool /*yield*/)
    {
    }

  private:
    bool goes_on = false;
};

struct fibers : rl::test_suite<fibers, CLOCK_WIDTH> {
    static void thread(unsigned index)
    {
        if (index != TOTAL_ORDER)
            driver->thread(static_cast<int>(index));
    }
};

unsigned update(rl::atomic_data *stores, model_order order)
{
    bool aba = false;
    switch (order) {
    case MODEL_RELAXED:
        return self().atomic_rmw_relaxed(stores, aba);
    case MODEL_ACQUIRE:
        return self().atomic_rmw_acquire(stores, aba);
    case MODEL_RELEASE:
        return self().atomic_rmw_release(stores, aba);
    default:
        return self().atomic_rmw_acq_rel(stores, aba);
    }
}

/* Relacy lets a thread's relaxed store continue its own release sequence, as C11 did. C23 and
 * C++20 withdrew that, so the library must not rely on it. */
unsigned store_relaxed(relacy_atomic *atomic)
{
    unsigned index = self().atomic_store_relaxed(&atomic->stores);
    for (rl::timestamp_t &time : atomic->stores.history_[index].acq_rel_order_)
        time = 0;
    return index;
}

rl::timestamp_t &place_in_total_order()
{
    return self().acq_rel_order_[TOTAL_ORDER];
}

unsigned load_seq_cst(relacy_atomic *atomic)
{
    for (size_t i = 0; i < rl::atomic_history_size; i++) {
        size_t previous = (i + rl::atomic_history_size - 1) % rl::atomic_history_size;
        atomic->stores.history_[i].seq_cst_ = atomic->numbers[i] != atomic->numbers[previous] &&
                                              atomic->numbers[i] <= place_in_total_order();
    }
    unsigned index = self().atomic_load_seq_cst(&atomic->stores);
    place_in_total_order() = std::max(place_in_total_order(), atomic->numbers[index]);
    return index;
}

/* Call before a store, for its entry in numbers. */
rl::timestamp_t number_store(const relacy_atomic *atomic, model_order order)
{
    if (order != MODEL_SEQ_CST)
        return atomic->numbers[atomic->stores.current_index_ % rl::atomic_history_size];
    return place_in_total_order() = ++last_number;
}

} // namespace

void relacy_simulate(const relacy_driver *new_driver)
{
    driver = new_driver;
    std::ostream nowhere(nullptr);
    rl::test_params params;
    params.progress_stream = &nowhere;
    params.execution_depth_limit = UINT_MAX;
    if (rl::run_test<fibers, driven>(params, nowhere, false) != rl::test_result_success)
        abort();
}

void relacy_switch_to(int thread)
{
    chosen_thread = thread;
    rl::ctx().sched();
}

relacy_atomic *relacy_atomic_create(uint64_t initial)
{
    auto *atomic = create<relacy_atomic>();
    unsigned index = self().atomic_init(&atomic->stores);
    atomic->values[index] = initial;
    /* Left at zero, these would say that every thread has yielded since it saw the value, after
     * which Relacy never shows it again. */
    for (rl::timestamp_t &time : atomic->stores.history_[index].first_seen_order_)
        time = SIZE_MAX;
    return atomic;
}

uint64_t relacy_newest(const relacy_atomic *atomic)
{
    return atomic->values[atomic->stores.current_index_ % rl::atomic_history_size];
}

uint64_t relacy_load(relacy_atomic *atomic, model_order order)
{
    rl::atomic_data *stores = &atomic->stores;
    return atomic->values[order == MODEL_RELAXED   ? self().atomic_load_relaxed(stores)
                          : order == MODEL_ACQUIRE ? self().atomic_load_acquire(stores)
                                                   : load_seq_cst(atomic)];
}

void relacy_store(relacy_atomic *atomic, uint64_t value, model_order order)
{
    rl::atomic_data *stores = &atomic->stores;
    rl::timestamp_t number = number_store(atomic, order);
    unsigned index =
        order == MODEL_RELAXED ? store_relaxed(atomic) : self().atomic_store_release(stores);
    atomic->values[index] = value;
    atomic->numbers[index] = number;
}

void relacy_update(relacy_atomic *atomic, uint64_t value, model_order order)
{
    rl::timestamp_t number = number_store(atomic, order);
    unsigned index = update(&atomic->stores, order);
    atomic->values[index] = value;
    atomic->numbers[index] = number;
}

relacy_plain *relacy_plain_create(void)
{
    return create<relacy_plain>();
}

bool relacy_read(relacy_plain *plain)
{
    return plain->relacy_plain::load(self());
}

bool relacy_write(relacy_plain *plain)
{
    return plain->relacy_plain::store(self());
}

void relacy_release(relacy_edge **edge)
{
    if (!*edge)
        *edge = create<relacy_edge>();
    (*edge)->release(&self());
}

void relacy_acquire(relacy_edge *edge)
{
    if (edge)
        edge->acquire(&self());
}
