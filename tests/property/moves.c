/* The moves: between them, every call of the API that acts on a pool. */
#include "property/world.h"

enum {
    MOST_AT_ONCE = 40
};

static int64_t short_time(struct rng *rng)
{
    return rng_time(rng, 400 * FILCH_MICROSECONDS);
}

/* ---- Futures ---- */

static void on_done(filch_future *future, void *arg)
{
    struct ticket *ticket = arg;
    ticket_check_future(ticket, future);
    REQUIRE(COUNT(ticket->callbacks, -1) > 0);
}

static void cancel(struct ticket *ticket, filch_future *future, bool interrupt)
{
    if (filch_future_cancel(future, interrupt))
        REQUIRE_EQ(COUNT(ticket->cancels, 1), 0);
}

static void get(struct ticket *ticket, filch_future *future, int64_t timeout)
{
    int64_t start = filch_now();
    int code = filch_future_get(future, timeout, NULL);
    if (code == -ETIMEDOUT)
        REQUIRE(filch_now() - start >= timeout);
    else if (code == -EINTR)
        REQUIRE(timeout != FILCH_FOREVER && filch_interrupted());
    else
        ticket_check_future(ticket, future);
}

/* Whatever any thread may do to any future, without risk of waiting for itself. */
static void poke(struct ticket *ticket, filch_future *future, struct rng *rng)
{
    int kind = rng_below(rng, 6);
    if (kind < 2) {
        cancel(ticket, future, kind);
    } else if (kind == 2 && !ticket->is_far) {
        world_succeeded(ticket->world, filch_future_cancel_after(future, short_time(rng)));
    } else if (kind == 3) {
        get(ticket, future, rng_one_in(rng, 2) ? 0 : short_time(rng));
    } else {
        COUNT(ticket->callbacks, 1);
        if (!world_succeeded(ticket->world, filch_future_on_done(future, on_done, ticket)))
            COUNT(ticket->callbacks, -1);
    }
}

static void use_new_future(struct ticket *ticket, filch_future *future, struct rng *rng)
{
    if (rng_one_in(rng, 3))
        poke(ticket, future, rng);
    if (!ticket->is_far && rng_one_in(rng, 5))
        get(ticket, future, FILCH_FOREVER);
    if (ticket->is_far || rng_one_in(rng, 2))
        atomic_store_explicit(&ticket->future, future, memory_order_release);
    else
        filch_future_release(future);
}

static void poke_any(struct world *world, struct rng *rng, int depth)
{
    (void)depth;
    struct ticket *ticket = ticket_pick(world, rng);
    filch_future *future =
        ticket ? atomic_load_explicit(&ticket->future, memory_order_acquire) : NULL;
    if (future)
        poke(ticket, future, rng);
}

/* ---- Submitting ---- */

static int submit_by_any_call(struct ticket *ticket, filch_future **future, struct rng *rng)
{
    filch_pool *pool = ticket->world->pool;
    int call = rng_below(rng, 4);
    if (call == 0)
        return filch_submit_task(pool, ticket_task(ticket), future);
    if (call == 1)
        return filch_offer(pool, ticket_task(ticket), short_time(rng), future);
    return future ? filch_submit(pool, ticket_run, ticket, future)
                  : filch_execute(pool, ticket_run, ticket);
}

static void submit_one(struct world *world, struct rng *rng, int depth)
{
    struct ticket *ticket = ticket_take(world, rng, depth);
    if (!ticket)
        return;
    filch_future *future = NULL;
    ticket_submitting(ticket);
    int code = submit_by_any_call(ticket, rng_one_in(rng, 2) ? &future : NULL, rng);
    if (ticket_submitted(ticket, code) && future)
        use_new_future(ticket, future, rng);
    else
        REQUIRE(!future);
}

/* Returns how many it made, which is at least 1 while there are tickets. */
static size_t make_tasks(struct world *world, struct rng *rng, int depth, filch_task *tasks)
{
    size_t wanted = 1 + (size_t)rng_below(rng, rng_one_in(rng, 4) ? MOST_AT_ONCE : 4);
    size_t count = 0;
    for (struct ticket *ticket; count < wanted && (ticket = ticket_take(world, rng, depth));)
        tasks[count++] = ticket_task(ticket);
    return count;
}

static void submit_batch(struct world *world, struct rng *rng, int depth)
{
    filch_task tasks[MOST_AT_ONCE];
    size_t count = make_tasks(world, rng, depth, tasks);
    for (size_t i = 0; i < count; i++)
        ticket_submitting(tasks[i].arg);
    size_t accepted = SIZE_MAX;
    int code = filch_execute_batch(world->pool, tasks, count, &accepted);
    REQUIRE(code ? accepted < count : accepted == count);
    for (size_t i = 0; i < count; i++) {
        if (i <= accepted)
            ticket_submitted(tasks[i].arg, i < accepted ? 0 : code);
        else
            ticket_settle(tasks[i].arg, REFUSED);
    }
}

static void interrupt_one(struct world *world, struct rng *rng, int depth)
{
    struct ticket *ticket = ticket_take(world, rng, depth);
    if (!ticket)
        return;
    ticket->awaits_interrupt = true;
    filch_future *future = NULL;
    if (!ticket_submitted(ticket, filch_offer(world->pool, ticket_task(ticket), 0, &future)))
        return;
    if (rng_one_in(rng, 2) ||
        !world_succeeded(world, filch_future_cancel_after(future, short_time(rng)))) {
        jitter(rng, 400 * FILCH_MICROSECONDS);
        cancel(ticket, future, true);
    }
    use_new_future(ticket, future, rng);
}

static void remove_any(struct world *world, struct rng *rng, int depth)
{
    (void)depth;
    struct ticket *ticket = ticket_pick(world, rng);
    if (!ticket)
        return;
    ticket->wanted_back = true;
    if (filch_remove(world->pool, ticket_run, ticket))
        ticket_settle(ticket, HANDED_BACK);
}

static void schedule(struct world *world, struct rng *rng, int depth)
{
    struct ticket *ticket = ticket_take(world, rng, depth);
    if (!ticket)
        return;
    int kind = rng_below(rng, 6);
    ticket->is_far = kind == 2;
    int64_t delay = ticket->is_far ? FILCH_HOURS : short_time(rng);
    ticket->due = filch_now() + delay;
    filch_future *future = NULL;
    filch_future **handle = ticket->is_far || !rng_one_in(rng, 3) ? &future : NULL;
    int code;
    if (kind < 2) {
        ticket->fails = true;
        ticket->last_run = 1 + rng_below(rng, 4);
        code = (kind ? filch_schedule_at_fixed_rate : filch_schedule_with_fixed_delay)(
            world->pool, delay, 1 + short_time(rng), ticket_run, ticket, handle);
    } else {
        code = filch_schedule(world->pool, delay, ticket_run, ticket, handle);
    }
    if (!ticket_submitted(ticket, code) || !future)
        return;
    REQUIRE(ticket->last_run || filch_future_delay(future) <= delay);
    /* A worker that waited for a series would keep it from running. */
    if (ticket->last_run && filch_current_pool())
        atomic_store_explicit(&ticket->future, future, memory_order_release);
    else
        use_new_future(ticket, future, rng);
}

/* ---- Many tasks at once ---- */

/* Returns whether each of them ran, and none failed. */
static bool require_ended(const struct world *world, const filch_task *tasks, size_t count)
{
    bool all_succeeded = true;
    for (size_t i = 0; i < count; i++) {
        const struct ticket *ticket = tasks[i].arg;
        enum fate fate = PEEK(ticket->fate);
        REQUIRE(fate != NO_FATE || ticket->wanted_back || world->wants_all_back);
        all_succeeded &= fate == REFUSED || (ticket->runs == 1 && !ticket->fails);
    }
    return all_succeeded;
}

static void run_group(struct world *world, struct rng *rng, int depth)
{
    filch_group *group = NULL;
    if (!world_succeeded(world, filch_group_create(&group, world->pool)))
        return;
    do {
        filch_task tasks[MOST_AT_ONCE];
        size_t count = make_tasks(world, rng, depth, tasks);
        bool cancels = rng_one_in(rng, 4);
        for (size_t i = 0; i < count; i++) {
            ticket_submitting(tasks[i].arg);
            int code = filch_group_run_task(group, tasks[i]);
            if (code == -ECANCELED)
                ticket_settle(tasks[i].arg, REFUSED);
            else
                ticket_submitted(tasks[i].arg, code);
        }
        if (cancels)
            filch_group_cancel(group);
        int code = filch_group_wait(group, rng_one_in(rng, 3) ? short_time(rng) : FILCH_FOREVER);
        if (code == -ETIMEDOUT)
            code = filch_group_wait(group, FILCH_FOREVER);
        bool all_succeeded = require_ended(world, tasks, count);
        REQUIRE(code == 0 || code == -ECANCELED || code == FILCH_EFAILED);
        REQUIRE_EQ(code == 0, all_succeeded && !cancels);
    } while (rng_one_in(rng, 3));
    filch_group_destroy(group);
}

static void invoke_all(struct world *world, struct rng *rng, int depth)
{
    filch_task tasks[MOST_AT_ONCE];
    filch_future *futures[MOST_AT_ONCE];
    size_t count = make_tasks(world, rng, depth, tasks);
    int64_t timeout = rng_one_in(rng, 3) ? short_time(rng) : FILCH_FOREVER;
    /* A wait for room that runs out is counted as a rejection, but not reported. */
    COUNT(world->maybe_refused, timeout != FILCH_FOREVER);
    bool admitted =
        world_admitted(world, filch_invoke_all(world->pool, tasks, count, timeout, futures));
    require_ended(world, tasks, count);
    for (size_t i = 0; admitted && i < count; i++) {
        ticket_check_future(tasks[i].arg, futures[i]);
        filch_future_release(futures[i]);
    }
}

static void invoke_any(struct world *world, struct rng *rng, int depth)
{
    filch_task tasks[MOST_AT_ONCE];
    size_t count = make_tasks(world, rng, depth, tasks);
    if (count == 0)
        return;
    void *result = NULL;
    int code = filch_invoke_any(world->pool, tasks, count, FILCH_FOREVER, &result);
    require_ended(world, tasks, count);
    COUNT(world->maybe_refused, code == 0); /* a success outranks a later task's refusal */
    const struct ticket *winner = result;
    if (code != FILCH_EFAILED && code != -ECANCELED && world_admitted(world, code))
        REQUIRE(winner && winner->runs == 1 && !winner->fails);
}

static void collect_completions(struct world *world, struct rng *rng, int depth)
{
    filch_completions *queue = NULL;
    if (!world_succeeded(world, filch_completions_create(&queue, world->pool)))
        return;
    int pending = 0;
    struct ticket *ticket;
    for (int left = rng_below(rng, 8); left && (ticket = ticket_take(world, rng, depth)); left--) {
        ticket_submitting(ticket);
        pending +=
            ticket_submitted(ticket, filch_completions_submit(queue, ticket_run, ticket, NULL));
    }
    int fd = rng_one_in(rng, 2) ? filch_completions_fd(queue) : 0;
    world_succeeded(world, fd < 0 ? fd : 0);
    for (; pending > 0 && !rng_one_in(rng, 10); pending--) {
        filch_future *future = NULL;
        REQUIRE(fd <= 0 || is_readable(fd, PATIENCE));
        REQUIRE_EQ(filch_completions_take(queue, FILCH_FOREVER, &future), 0);
        ticket_check_future(filch_future_arg(future), future);
        filch_future_release(future);
    }
    filch_future *surplus = NULL;
    if (pending == 0)
        REQUIRE_EQ(filch_completions_take(queue, 0, &surplus), -ETIMEDOUT);
    filch_completions_destroy(queue);
}

struct invocation {
    struct world *world;
    struct rng *rng;
};

static void *run_invocation(void *arg)
{
    struct invocation *call = arg;
    compute(call->world, call->rng);
    COUNT(call->world->completed, filch_current_pool() != NULL);
    return call;
}

static void invoke(struct world *world, struct rng *rng, int depth)
{
    (void)depth;
    struct invocation call = {world, rng};
    void *result = NULL;
    int code = filch_invoke(world->pool, run_invocation, &call, &result);
    if (code == -ECANCELED)
        COUNT(world->dropped, 1);
    else if (world_admitted(world, code))
        REQUIRE(result == &call);
}

/* ---- Settings and readings ---- */

static filch_policy abort_or_block(filch_pool *pool, filch_task task, void *world)
{
    REQUIRE(pool == ((struct world *)world)->pool && task.fn);
    return filch_now() / FILCH_MICROSECONDS % 2 ? FILCH_ABORT : FILCH_BLOCK;
}

static void set_policy(struct world *world, struct rng *rng)
{
    if (rng_one_in(rng, 3)) {
        world_succeeded(world, filch_set_rejection_handler(world->pool, abort_or_block, world));
        return;
    }
    /* Some worlds keep to the two policies whose rejections can be counted from outside. */
    int policies = world->absorbs ? FILCH_DISCARD_OLDEST + 1 : FILCH_ABORT + 1;
    REQUIRE_EQ(filch_set_policy(world->pool, (filch_policy)rng_below(rng, policies)), 0);
}

static void retune(struct world *world, struct rng *rng, int depth)
{
    (void)depth;
    filch_pool *pool = world->pool;
    size_t capacity = world->config.queue_capacity;
    int core = rng_below(rng, 4);
    int kind = rng_below(rng, 8);
    if (kind < 2)
        REQUIRE_EQ(filch_resize(pool, core, core + !core + rng_below(rng, 3)), 0);
    else if (kind == 2)
        REQUIRE_EQ(filch_set_keep_alive(pool, 1 + short_time(rng)), 0);
    else if (kind == 3)
        REQUIRE_EQ(filch_set_core_timeout(pool, core % 2), 0);
    else if (kind == 4)
        REQUIRE(filch_prestart(pool, core) <= core);
    else if (kind == 5)
        set_policy(world, rng);
    else if (kind == 6)
        REQUIRE_EQ(
            filch_set_timer_shutdown_policy(pool, !filch_current_pool() && core / 2, core % 2), 0);
    else
        REQUIRE_EQ(filch_set_queue_capacity(pool, (size_t)1 << rng_below(rng, 12)),
                   capacity == FILCH_HANDOFF || capacity == FILCH_UNBOUNDED ? -EINVAL : 0);
}

static void observe(struct world *world, struct rng *rng, int depth)
{
    (void)depth;
    filch_state state = filch_pool_state(world->pool);
    filch_stats before = stats_of(world->pool);
    filch_worker_stats workers[4];
    REQUIRE(filch_pool_worker_stats(world->pool, workers, COUNT_OF(workers)) >= 0);
    int code = filch_wait_idle(world->pool, short_time(rng));
    REQUIRE(code == 0 || code == -ETIMEDOUT || code == -EDEADLK);
    filch_stats after = stats_of(world->pool);
    REQUIRE(filch_pool_state(world->pool) >= state);
    REQUIRE(after.completed >= before.completed && after.rejected >= before.rejected);
    REQUIRE(after.failed >= before.failed && after.dropped >= before.dropped);
    REQUIRE(after.steals >= before.steals && after.largest_threads >= before.largest_threads);
    REQUIRE(after.core_threads <= after.max_threads && after.active_threads >= 0);
}

const struct move moves[] = {
    {submit_one, 40, true},
    {poke_any, 16, true},
    {submit_batch, 4, true},
    {schedule, 6, true},
    {remove_any, 3, true},
    {run_group, 3, true},
    {retune, 4, true},
    {observe, 1, true},
    {interrupt_one, 1, false},
    {invoke, 2, false},
    {invoke_all, 1, false},
    {invoke_any, 1, false},
    {collect_completions, 1, false},
};

const size_t move_count = COUNT_OF(moves);

void make_random_move(struct world *world, struct rng *rng, int depth, bool in_task)
{
    const struct move *move;
    do {
        move = &moves[rng_below(rng, (int)move_count)];
    } while (rng_below(rng, moves[0].weight) >= move->weight || (in_task && !move->suits_tasks));
    move->make(world, rng, depth);
}
