/* What a ticket's task does: nothing, or block, compute, or make moves of its own. */
#include "property/world.h"

enum {
    MOST_LOOP_ITEMS = 300,
    WIDE_FORK = 40 /* more than the shaken library's smallest ring holds */
};

/* ---- Computing ---- */

static void fork_tree(struct rng *rng)
{
    struct tree tree = {.depth = rng_below(rng, 7)};
    tree_count_leaves(&tree);
    REQUIRE_EQ(tree.leaves, 1L << tree.depth);
}

static void *mark(void *visits)
{
    ++*(char *)visits;
    return visits;
}

static void fork_wide(struct rng *rng)
{
    filch_job jobs[WIDE_FORK];
    char visits[WIDE_FORK] = {0};
    for (int i = 0; i < WIDE_FORK; i++)
        filch_fork(&jobs[i], mark, &visits[i]);
    int first = rng_below(rng, WIDE_FORK);
    int stride = rng_one_in(rng, 2) ? 1 : WIDE_FORK - 1;
    for (int joined = 0; joined < WIDE_FORK; joined++) {
        int i = (first + joined * stride) % WIDE_FORK;
        REQUIRE(filch_join(&jobs[i]) == &visits[i]);
        REQUIRE_EQ(visits[i], 1);
    }
}

static void mark_range(size_t begin, size_t end, void *visits)
{
    for (size_t i = begin; i < end; i++)
        mark((char *)visits + i);
}

static void run_loop(const struct world *world, struct rng *rng)
{
    char visits[MOST_LOOP_ITEMS] = {0};
    int items = rng_below(rng, MOST_LOOP_ITEMS);
    size_t grain = (size_t)rng_below(rng, 20);
    REQUIRE_EQ(filch_parallel_for(world->pool, 0, (size_t)items, grain, mark_range, visits), 0);
    for (int i = 0; i < MOST_LOOP_ITEMS; i++)
        REQUIRE_EQ(visits[i], i < items);
}

/* Joining these is associative but does not commute. The padding can put one on the heap. */
struct span {
    size_t begin, end;
    char padding[1024];
};

static void extend_span(size_t begin, size_t end, void *acc, void *ctx)
{
    (void)ctx;
    struct span *span = acc;
    if (span->begin == span->end)
        span->begin = span->end = begin;
    REQUIRE_EQ(span->end, begin);
    span->end = end;
}

static void join_spans(void *left, const void *right, void *ctx)
{
    const struct span *span = right;
    if (span->begin != span->end)
        extend_span(span->begin, span->end, left, ctx);
}

static void run_reduction(const struct world *world, struct rng *rng)
{
    struct span span = {0};
    size_t items = (size_t)rng_below(rng, MOST_LOOP_ITEMS);
    size_t size = rng_one_in(rng, 3) ? sizeof span : offsetof(struct span, padding);
    int code = filch_parallel_reduce(world->pool, 0, items, (size_t)rng_below(rng, 20), &span, size,
                                     extend_span, join_spans, NULL);
    if (world_succeeded(world, code))
        REQUIRE(span.begin == 0 && span.end == items);
}

void compute(const struct world *world, struct rng *rng)
{
    /* Off a worker, a loop would be admitted as a task of its own. */
    int kind = rng_below(rng, filch_current_pool() ? 4 : 2);
    if (kind == 0)
        fork_tree(rng);
    else if (kind == 1)
        fork_wide(rng);
    else if (kind == 2)
        run_loop(world, rng);
    else
        run_reduction(world, rng);
}

/* ---- Blocking ---- */

static void await_interrupt(struct ticket *ticket)
{
    int fd = rng_one_in(&ticket->rng, 2) ? filch_interrupt_fd() : 0;
    if (fd > 0) {
        REQUIRE(is_readable(fd, PATIENCE));
    } else {
        world_succeeded(ticket->world, fd);
        REQUIRE_EQ(filch_sleep(FILCH_FOREVER), -EINTR);
    }
    REQUIRE(filch_interrupted());
}

static void block_briefly(struct rng *rng)
{
    filch_blocking_begin();
    if (filch_sleep(rng_time(rng, 300 * FILCH_MICROSECONDS)) != 0)
        REQUIRE(filch_interrupted());
    filch_blocking_end();
}

/* ---- The task ---- */

static void act(struct ticket *ticket)
{
    struct rng *rng = &ticket->rng;
    int kind = rng_below(rng, 16);
    if (ticket->awaits_interrupt)
        await_interrupt(ticket);
    else if (kind == 0)
        block_briefly(rng);
    else if (kind == 1)
        compute(ticket->world, rng);
    else if (kind == 2)
        spin_for(rng_time(rng, 50 * FILCH_MICROSECONDS));
    else if (kind < 7 && ticket->depth > 0)
        make_random_move(ticket->world, rng, ticket->depth - 1, true);
}

void *ticket_run(void *arg)
{
    struct ticket *ticket = arg;
    struct world *world = ticket->world;
    bool on_worker = ticket_runs_on_worker(ticket);
    REQUIRE(on_worker || world->absorbs);
    REQUIRE_EQ(ticket->hook_depth, on_worker && world->config.hooks.before_execute);
    REQUIRE_EQ(PEEK(ticket->fate), NO_FATE);
    REQUIRE(!ticket->due || filch_now() >= ticket->due);
    ticket->runs++;
    act(ticket);

    bool fails = ticket->fails && ticket->runs >= ticket->last_run;
    COUNT(world->completed, on_worker);
    COUNT(world->failed, fails);
    if (ticket->last_run)
        REQUIRE(ticket->runs <= ticket->last_run);
    else
        ticket_settle(ticket, RAN);
    return fails ? filch_fail(TASK_ERROR) : ticket;
}
