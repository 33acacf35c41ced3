/* Order and bound, on a FIFO pool of fixed size whose producers race, cancel and remove.
 *
 * A worker takes one task at a time. So when a task starts, of those that were accepted before its
 * submitting call began, only the ones in other workers' hands can be still to start. Likewise no
 * more are ever waiting than fit in the queue and in the workers' hands.
 */
#include "property/rounds.h"
#include "property/world.h"

enum {
    MOST_JOBS = 600
};

struct job {
    struct line *line;
    int predecessors;   /* the length of the log as its submitting call began */
    atomic_bool passed; /* it has started, or is about to be withdrawn */
    atomic_int ends;    /* runs, drops, removals and refusals */
};

struct line {
    filch_pool *pool;
    int workers, capacity;
    int64_t deadline;
    atomic_int used, logged, passed, left;
    _Atomic(struct job *) log[MOST_JOBS]; /* of accepted jobs */
    struct job jobs[MOST_JOBS];
};

/* Counts before it marks. Otherwise a worker could find the job marked, and take the next, while
 * the thread that marked it has yet to count it. */
static void pass(struct job *job)
{
    job->line->passed++;
    if (atomic_exchange(&job->passed, true))
        job->line->passed--;
}

static void end(void *arg)
{
    struct job *job = arg;
    REQUIRE_EQ(job->ends++, 0);
    job->line->left++;
}

static void *run(void *arg)
{
    struct job *job = arg;
    struct line *line = job->line;
    pass(job);
    int overtaken = 0;
    for (int i = 0; i < job->predecessors; i++) {
        struct job *earlier = line->log[i];
        overtaken += earlier && !earlier->passed;
    }
    REQUIRE(overtaken < line->workers);
    end(job);
    return NULL;
}

/* An owner that marks a job and then fails to withdraw it has found it in a worker's hands. */
static void withdraw(struct job *job, filch_future *future)
{
    pass(job);
    if (future)
        filch_future_cancel(future, false);
    else if (filch_remove(job->line->pool, run, job))
        end(job);
}

/* False if it was refused, or there are no jobs left. */
static bool submit(struct line *line, struct rng *rng, int64_t timeout)
{
    int index = line->used++;
    if (index >= MOST_JOBS)
        return false;
    struct job *job = &line->jobs[index];
    job->line = line;
    job->predecessors = line->logged;
    filch_future *future = NULL;
    bool plain = rng_one_in(rng, 2);
    int code = filch_offer(line->pool, (filch_task){run, job, plain ? NULL : end}, timeout,
                           plain ? NULL : &future);
    if (code) {
        REQUIRE(code == -EAGAIN && timeout != FILCH_FOREVER);
        job->ends++;
        return false;
    }
    int place = line->logged++;
    line->log[place] = job;
    REQUIRE(place + 1 - line->passed <= line->capacity + line->workers);
    if (rng_one_in(rng, 5))
        withdraw(job, future);
    filch_future_release(future);
    return true;
}

static void fill(void *line, struct rng *rng)
{
    while (submit(line, rng, 0))
        continue;
}

static void keep_full(void *ctx, struct rng *rng)
{
    struct line *line = ctx;
    while (line->used < MOST_JOBS && filch_now() < line->deadline)
        submit(line, rng, rng_one_in(rng, 2) ? FILCH_FOREVER : 0);
}

int64_t order_round(struct rng *rng)
{
    static struct line line;
    line = (struct line){.workers = 1 + rng_below(rng, 3),
                         .capacity = 1 + rng_below(rng, 1 << rng_below(rng, 7))};
    line.pool = classic_pool(FILCH_FIFO, line.workers, line.workers, (size_t)line.capacity);
    struct gate gate = {0};
    occupy(line.pool, &gate, line.workers);

    /* With every worker held, the bound is exact. The last filler has nobody to race. */
    struct crew crew;
    crew_start(&crew, 1 + rng_below(rng, MAX_CREW), rng, fill, &line);
    crew_join(&crew);
    fill(&line, rng);
    REQUIRE_EQ(line.logged - line.left, line.capacity);
    REQUIRE_EQ(stats_of(line.pool).queued, line.capacity);

    line.deadline = filch_now() + ROUND_TIME;
    crew_start(&crew, 1 + rng_below(rng, MAX_CREW), rng, keep_full, &line);
    gate_open(&gate);
    crew_join(&crew);
    must_destroy(line.pool);
    for (int i = 0; i < line.used && i < MOST_JOBS; i++)
        REQUIRE_EQ(line.jobs[i].ends, 1);
    return line.logged;
}
