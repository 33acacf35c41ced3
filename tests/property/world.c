/* Keeps the record, and holds the pool's hooks, futures and counters against it. */
#include "property/world.h"

static _Thread_local char thread_mark;

/* ---- Tickets ---- */

struct ticket *ticket_take(struct world *world, struct rng *rng, int depth)
{
    int index = COUNT(world->used, 1);
    if (index >= MOST_TICKETS)
        return NULL;
    COUNT(world->unsettled, 1);
    struct ticket *ticket = &world->tickets[index];
    ticket->rng = rng_split(rng);
    ticket->depth = depth;
    ticket->fails = rng_one_in(rng, 12);
    return ticket;
}

static int tickets_used(const struct world *world)
{
    int used = PEEK(world->used);
    return used < MOST_TICKETS ? used : MOST_TICKETS;
}

struct ticket *ticket_pick(struct world *world, struct rng *rng)
{
    int index = tickets_used(world) - 1 - rng_below(rng, 1 << rng_below(rng, 7));
    return index >= 0 ? &world->tickets[index] : NULL;
}

static void ticket_drop(void *ticket)
{
    REQUIRE(((struct ticket *)ticket)->has_own_drop);
    ticket_settle(ticket, DROPPED);
}

filch_task ticket_task(struct ticket *ticket)
{
    ticket->has_own_drop = rng_one_in(&ticket->rng, 2);
    return (filch_task){ticket_run, ticket, ticket->has_own_drop ? ticket_drop : NULL};
}

void ticket_settle(struct ticket *ticket, enum fate fate)
{
    struct world *world = ticket->world;
    enum fate earlier_fate = atomic_exchange_explicit(&ticket->fate, fate, memory_order_relaxed);
    REQUIRE_EQ(earlier_fate, NO_FATE);
    if (!ticket->last_run)
        REQUIRE_EQ(ticket->runs, fate == RAN);
    COUNT(world->dropped, fate == DROPPED);
    COUNT(world->unsettled, -1);
}

void ticket_submitting(struct ticket *ticket)
{
    atomic_store_explicit(&ticket->submitter, &thread_mark, memory_order_relaxed);
}

bool ticket_submitted(struct ticket *ticket, int code)
{
    atomic_store_explicit(&ticket->submitter, NULL, memory_order_relaxed);
    bool admitted = world_admitted(ticket->world, code);
    if (!admitted)
        ticket_settle(ticket, REFUSED);
    return admitted;
}

bool ticket_runs_on_worker(const struct ticket *ticket)
{
    return filch_current_pool() == ticket->world->pool && PEEK(ticket->submitter) != &thread_mark;
}

void ticket_check_future(struct ticket *ticket, filch_future *future)
{
    void *result = NULL;
    int code = filch_future_get(future, 0, &result);
    enum fate fate = PEEK(ticket->fate);
    REQUIRE(filch_future_arg(future) == ticket);
    if (code == -ECANCELED) {
        REQUIRE_EQ(filch_future_outcome(future), FILCH_CANCELLED);
        /* A task that is handed back meets its fate once that call has returned. */
        REQUIRE(fate != NO_FATE || ticket->wanted_back || ticket->world->wants_all_back);
        return;
    }
    REQUIRE_EQ(PEEK(ticket->cancels), 0);
    REQUIRE_EQ(fate, ticket->last_run ? DROPPED : RAN);
    REQUIRE_EQ(ticket->runs, ticket->last_run ? ticket->last_run : 1);
    REQUIRE_EQ(ticket->hook_depth, 0);
    if (ticket->fails) {
        REQUIRE_EQ(code, FILCH_EFAILED);
        REQUIRE_EQ(filch_last_failure(), TASK_ERROR);
        REQUIRE_EQ(filch_future_outcome(future), FILCH_FAILED);
    } else {
        REQUIRE_EQ(code, 0);
        REQUIRE(result == ticket);
        REQUIRE_EQ(filch_future_outcome(future), FILCH_SUCCEEDED);
    }
}

/* ---- Hooks ---- */

static void before_execute(filch_task task, void *world)
{
    struct ticket *ticket = task.arg;
    REQUIRE(task.fn == ticket_run && ticket->world == world && ticket_runs_on_worker(ticket));
    REQUIRE_EQ(ticket->hook_depth++, 0);
}

static void after_execute(filch_task task, int error, void *world)
{
    struct ticket *ticket = task.arg;
    REQUIRE(task.fn == ticket_run && ticket->world == world);
    REQUIRE_EQ(ticket->hook_depth--, 1);
    REQUIRE_EQ(error, ticket->fails && ticket->runs >= ticket->last_run ? TASK_ERROR : 0);
}

static void on_drop(filch_task task, void *world)
{
    struct ticket *ticket = task.arg;
    REQUIRE(task.fn == ticket_run && ticket->world == world && !ticket->has_own_drop);
    ticket_settle(ticket, DROPPED);
}

static void terminated(void *ctx)
{
    struct world *world = ctx;
    REQUIRE_EQ(filch_pool_state(world->pool), FILCH_TIDYING);
    REQUIRE_EQ(world->threads.exited, world->threads.started);
    COUNT(world->terminations, 1);
}

/* ---- The world ---- */

static bool is_fault(const struct world *world, int code)
{
    return world->has_faults && (code == -ENOMEM || code == -EAGAIN || code == -EMFILE);
}

bool world_succeeded(const struct world *world, int code)
{
    if (!is_fault(world, code))
        REQUIRE_EQ(code, 0);
    return code == 0;
}

bool world_admitted(struct world *world, int code)
{
    if (code == -EINTR)
        REQUIRE(filch_interrupted());
    else if (code == -ESHUTDOWN)
        REQUIRE(world->is_closing);
    else if (code != -EAGAIN)
        return world_succeeded(world, code);
    COUNT(world->refused, 1);
    return false;
}

struct world *world_open(filch_config config, bool has_task_hooks, bool has_faults)
{
    /* Static, as an allocation could meet a fault. */
    static struct world world;
    world = (struct world){.has_faults = has_faults};
    for (int i = 0; i < MOST_TICKETS; i++)
        world.tickets[i].world = &world;
    config.threads = counting_factory(&world.threads);
    config.hooks = (filch_hooks){.before_execute = has_task_hooks ? before_execute : NULL,
                                 .after_execute = has_task_hooks ? after_execute : NULL,
                                 .on_drop = on_drop,
                                 .terminated = terminated,
                                 .ctx = &world};
    world.config = config;
    world.absorbs = config.policy != FILCH_BLOCK && config.policy != FILCH_ABORT;
    return world_succeeded(&world, filch_pool_create(&world.pool, &config)) ? &world : NULL;
}

static void check_counters(struct world *world, int timers)
{
    filch_stats stats = stats_of(world->pool);
    REQUIRE_EQ(stats.completed, world->completed);
    REQUIRE_EQ(stats.failed, world->failed);
    REQUIRE_EQ(stats.dropped, world->dropped);
    REQUIRE_EQ(stats.timers, timers);
    REQUIRE_EQ(stats.queued, timers);
    if (world->has_faults)
        return;
    int unreported = (int)stats.rejected - world->refused;
    REQUIRE(unreported >= 0 && (world->absorbs || unreported <= world->maybe_refused));
}

/* A far timer's future is in its ticket, whose other fields may be read only once that is seen. */
static filch_future *far_timer(struct ticket *ticket)
{
    filch_future *future = atomic_load(&ticket->future);
    return future && ticket->is_far && PEEK(ticket->fate) == NO_FATE ? future : NULL;
}

static int count_far_timers(struct world *world)
{
    int count = 0;
    for (int i = 0; i < tickets_used(world); i++)
        count += far_timer(&world->tickets[i]) != NULL;
    return count;
}

static bool is_at_rest(struct world *world)
{
    int unsettled = PEEK(world->unsettled);
    return unsettled == count_far_timers(world) && unsettled == PEEK(world->unsettled);
}

void world_rest(struct world *world)
{
    AWAIT(is_at_rest(world));
    REQUIRE_EQ(filch_wait_idle(world->pool, FILCH_FOREVER), 0);
    check_counters(world, count_far_timers(world));
    AWAIT(stats_of(world->pool).active_threads == 0);
}

void world_shut_down(struct world *world, struct rng *rng)
{
    world->is_closing = true;
    int way = rng_below(rng, 4);
    if (way == 0) {
        filch_task *pending = NULL;
        size_t count = 0;
        world->wants_all_back = true;
        world_succeeded(world, filch_shutdown_now(world->pool, &pending, &count));
        for (size_t i = 0; i < count; i++) {
            REQUIRE(pending[i].fn == ticket_run);
            ticket_settle(pending[i].arg, HANDED_BACK);
        }
        free(pending);
    } else if (way == 1) {
        REQUIRE_EQ(filch_shutdown_now(world->pool, NULL, NULL), 0);
    } else {
        REQUIRE_EQ(filch_shutdown(world->pool), 0);
    }
    REQUIRE(filch_pool_state(world->pool) >= (way < 2 ? FILCH_STOP : FILCH_SHUTDOWN));
}

static void check_ticket(struct ticket *ticket)
{
    REQUIRE(ticket->fate != NO_FATE);
    REQUIRE_EQ(ticket->callbacks, 0);
    REQUIRE_EQ(ticket->hook_depth, 0);
    REQUIRE(ticket->cancels <= 1);
    if (ticket->future) {
        ticket_check_future(ticket, ticket->future);
        filch_future_release(ticket->future);
    }
}

int world_close(struct world *world, struct rng *rng)
{
    world->is_closing = true;
    if (rng_one_in(rng, 2))
        world_shut_down(world, rng);
    /* This drops the far timers, whether it comes before the shutdown or after. */
    REQUIRE_EQ(filch_set_timer_shutdown_policy(world->pool, false, rng_one_in(rng, 2)), 0);
    if (rng_one_in(rng, 2)) {
        world_shut_down(world, rng);
        REQUIRE_EQ(filch_await_termination(world->pool, FILCH_FOREVER), 0);
        check_counters(world, 0);
        REQUIRE_EQ(stats_of(world->pool).threads, 0);
    }
    must_destroy(world->pool);
    REQUIRE_EQ(world->terminations, 1);
    REQUIRE_EQ(world->threads.exited, world->threads.started);
    REQUIRE(world->has_faults || world->threads.started == world->threads.created);
    for (int i = 0; i < tickets_used(world); i++)
        check_ticket(&world->tickets[i]);
    return tickets_used(world);
}
