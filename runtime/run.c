/* runtime/run.c: before hook, body, after hook, counters, and only then the future. */
#include "runtime/run.h"

#include "runtime/drop.h"
#include "runtime/local.h"
#include "runtime/os/os.h"
#include "runtime/summon.h"
#include "runtime/tally.h"
#include "runtime/timer_inbox.h"

static void count_failure(filch_pool *pool)
{
    atom_add(&pool->failed, 1, relaxed);
}

void filch_tidy_after_plain(struct filch_worker *worker)
{
    filch_task_end(&worker->scope);
    if (atom_swap(&worker->scope.error, 0, relaxed))
        count_failure(worker->pool);
}

/* Runs the task in a scope of its own, and returns its error. box and hooks may be NULL. */
FILCH_INLINE int run_body(filch_pool *pool, filch_task task, filch_future *box,
                          const filch_hooks *hooks)
{
    struct filch_scope scope;
    filch_scope_enter(&scope, pool, &scope, box);
    if (hooks && hooks->before_execute)
        hooks->before_execute(task, hooks->ctx);
    void *result = task.fn(task.arg);
    if (unlikely(filch_is_inherited(pool)) && filch_self.employer == pool)
        filch_os_end_thread(); /* the task forked, and has returned in the child */
    if (hooks && hooks->after_execute)
        hooks->after_execute(task, atom_load(&scope.error, relaxed), hooks->ctx);
    filch_task_end(&scope);
    filch_scope_leave(&scope);

    int error = atom_load(&scope.error, relaxed);
    if (unlikely(error))
        count_failure(pool);
    if (box && box->kind != FILCH_MEMBER) {
        box->result = result;
        box->error = error;
    }
    return error;
}

FILCH_INLINE int run_on_worker(struct filch_worker *worker, filch_task task, filch_future *box)
{
    filch_pool *pool = worker->pool;
    bool hooked = pool->hooks_tasks && !(box && box->kind == FILCH_INVOKE);
    int error = run_body(pool, task, box, hooked ? &pool->hooks : NULL);
    atom_bump(&worker->counts.tasks, 1);
    return error;
}

/* ---- Becoming free ----
 * Whoever hears that a task has ended may submit the next at once. A worker with nothing else to
 * do shows that first, so that the next task wakes nobody, starts nobody, and is not refused. */

static void become_free(struct filch_worker *worker)
{
    struct filch_queue *queue = &worker->pool->queue;
    if (queue->hands_off ||
        (filch_deque_is_empty(&worker->tasks) && !filch_injector_peek(&queue->entries, 0)))
        filch_start_searching(worker);
}

/* With callbacks to run it is no searcher, so its place is used only if no worker can be had. */
static void stay_for_callbacks(void *worker)
{
    filch_stop_searching(worker, FILCH_TASK_WORK);
}

static void settle_between_tasks(struct filch_worker *worker, filch_future *box)
{
    if (atom_load(&box->state, relaxed) & FILCH_BOX_CALLBACKS)
        filch_offer_place(worker);
    else
        become_free(worker);
    filch_box_settle(box, 1, stay_for_callbacks, worker);
}

/* ---- Timers ---- */

/* False if it was cancelled meanwhile. */
static bool post_next_run(filch_future *box)
{
    struct filch_timers *timers = box->pool->timers;
    int64_t from = box->kind == FILCH_FIXED_RATE ? atom_load(&box->due, relaxed) : filch_now();
    int64_t due = filch_time_after(from, box->period);
    atom_store(&box->due, due, relaxed);
    box->result = NULL;

    filch_timers_count(timers, FILCH_CENSUS_PENDING);
    uint32_t state = atom_load(&box->state, relaxed);
    do {
        if (state & FILCH_BOX_CANCELLED) {
            filch_timers_count(timers, -FILCH_CENSUS_PENDING);
            return false;
        }
    } while (!atom_cas(&box->state, &state, state & ~(uint32_t)FILCH_BOX_CLAIMED,
                       release)); /* ORDER(claim) */
    filch_timers_post(timers, box, due);
    return true;
}

static void run_periodic(struct filch_worker *worker, filch_future *box)
{
    worker->timers_wait = true;
    bool failed = filch_timer_may_run(box) && run_on_worker(worker, box->task, box);
    bool goes_on = !failed && !(filch_box_state(box) & FILCH_BOX_CANCELLED) &&
                   filch_timer_may_run(box) && post_next_run(box);
    if (goes_on)
        return;
    if (!failed)
        filch_box_mark(box, FILCH_BOX_CANCELLED, 0);
    filch_drop_box(box, 1);
}

/* ---- Members of groups ---- */

/* Runs a claimed member, or drops it if its group is cancelled. Returns 1 if the caller has yet
 * to take it off the tally. worker is NULL in a submitter. */
static unsigned run_member(struct filch_worker *worker, filch_future *box, unsigned references)
{
    struct filch_tally *tally = filch_box_tally(box);
    if (unlikely(filch_tally_is_cancelled(tally))) {
        filch_drop_box(box, references);
        return 0;
    }
    int error =
        worker ? run_on_worker(worker, box->task, box) : run_body(box->pool, box->task, box, NULL);
    if (unlikely(error))
        tally->fail(tally, error);
    if (references)
        filch_box_release(box); /* nobody has a handle, so it need not settle */
    return 1;
}

/* Pops the newest entry if it is a member of this group. */
static filch_future *pop_member(struct filch_worker *worker, const struct filch_tally *tally)
{
    const uintptr_t tags = FILCH_ENTRY_BOXED | FILCH_ENTRY_MEMBER;
    struct filch_item entry;
    if ((filch_deque_is_empty(&worker->tasks) ||
         (filch_deque_newest(&worker->tasks).key & tags) != tags) ||
        !filch_deque_pop(&worker->tasks, &entry))
        return NULL;
    if (filch_box_tally(filch_entry_box(entry)) == tally)
        return filch_entry_box(entry);
    filch_deque_push(&worker->tasks, entry); /* there is room: it was just there */
    filch_after_task_push(worker);
    return NULL;
}

static void open_purse(struct filch_worker *worker, struct filch_purse *purse,
                       struct filch_tally *tally)
{
    *purse = (struct filch_purse){tally, 0, worker->purse};
    worker->purse = purse;
}

static void close_purse(struct filch_worker *worker, struct filch_purse *purse)
{
    worker->purse = purse->outer;
    if (purse->members)
        filch_tally_finish(purse->tally, purse->members);
}

static void run_member_into_purse(struct filch_worker *worker, filch_future *box)
{
    unsigned finished = run_member(worker, box, 1); /* this may draw on the purse */
    worker->purse->members += finished;
}

static void run_members(struct filch_worker *worker, filch_future *box)
{
    struct filch_purse purse;
    open_purse(worker, &purse, filch_box_tally(box));
    run_member_into_purse(worker, box);
    while (purse.members && filch_may_carry_on(worker, worker->pool) &&
           (box = pop_member(worker, purse.tally))) {
        if (filch_claim_entry(box, 0, FILCH_FROM_ELSEWHERE, NULL))
            run_member_into_purse(worker, box);
    }
    become_free(worker);
    close_purse(worker, &purse);
}

/* ---- The ways in ---- */

void filch_run_entry(struct filch_worker *worker, struct filch_item entry, enum filch_origin origin)
{
    if (!filch_entry_is_boxed(entry)) {
        if (origin == FILCH_FROM_QUEUE)
            filch_leave_queue(worker->pool, worker);
        run_on_worker(worker, filch_entry_task(entry), NULL);
        return;
    }
    filch_future *box = filch_entry_box(entry);
    if (!filch_claim_entry(box, 0, origin, worker))
        return;
    if (box->kind == FILCH_MEMBER) {
        run_members(worker, box);
    } else if (unlikely(filch_box_is_periodic(box))) {
        run_periodic(worker, box);
    } else {
        run_on_worker(worker, box->task, box);
        settle_between_tasks(worker, box);
    }
}

/* Runs and ends a claimed box that is not periodic, inside some other call. */
static void run_nested(struct filch_worker *worker, filch_future *box, unsigned references)
{
    if (worker && filch_state_of(box->pool) >= FILCH_STOP) {
        filch_box_mark(box, FILCH_BOX_CANCELLED, 0);
        filch_drop_box(box, references);
    } else if (box->kind == FILCH_MEMBER) {
        struct filch_tally *tally = filch_box_tally(box);
        if (run_member(worker, box, references))
            filch_tally_finish(tally, 1);
    } else {
        if (worker)
            run_on_worker(worker, box->task, box);
        else
            run_body(box->pool, box->task, box, NULL);
        filch_box_settle(box, references, NULL, NULL);
    }
}

void filch_run_in_caller(filch_pool *pool, struct filch_item entry)
{
    if (!filch_entry_is_boxed(entry))
        run_body(pool, filch_entry_task(entry), NULL, NULL);
    else if (filch_claim_entry(filch_entry_box(entry), 0, FILCH_FROM_ELSEWHERE, NULL))
        run_nested(NULL, filch_entry_box(entry), 1);
}

static void help_with_entry(struct filch_worker *worker, filch_future *box)
{
    if (filch_claim_entry(box, 0, FILCH_FROM_ELSEWHERE, NULL))
        run_nested(worker, box, 1);
}

void filch_pass_dead_newest(struct filch_worker *worker)
{
    struct filch_item entry;
    while (atom_load(&worker->pool->dead_local, relaxed) > 0 &&
           filch_deque_pop(&worker->tasks, &entry)) {
        if (!filch_entry_is_boxed(entry) ||
            !(filch_box_state(filch_entry_box(entry)) & FILCH_BOX_CLAIMED)) {
            filch_deque_push(&worker->tasks, entry); /* there is room: it was just there */
            filch_after_task_push(worker);
            return;
        }
        filch_claim_entry(filch_entry_box(entry), 0, FILCH_FROM_ELSEWHERE, NULL);
    }
}

void filch_help_with(filch_future *box)
{
    struct filch_worker *worker = filch_self.worker;
    /* A task that waits for its newest child leaves no dead entry behind. */
    if (!filch_deque_is_empty(&worker->tasks) &&
        filch_deque_newest(&worker->tasks).key == filch_boxed_entry(box).key &&
        filch_deque_retract(&worker->tasks)) {
        help_with_entry(worker, box);
    } else if (filch_claim_out_of_turn(box, 0)) {
        run_nested(worker, box, 0);
        filch_pool_let_go(worker->pool);
    }
    filch_pass_dead_newest(worker);
}

void filch_help_with_members(struct filch_tally *tally)
{
    struct filch_worker *worker = filch_self.worker;
    struct filch_purse purse;
    open_purse(worker, &purse, tally);
    for (filch_future *box; (box = pop_member(worker, tally));) {
        if (filch_state_of(worker->pool) >= FILCH_STOP)
            help_with_entry(worker, box);
        else if (filch_claim_entry(box, 0, FILCH_FROM_ELSEWHERE, NULL))
            run_member_into_purse(worker, box);
    }
    close_purse(worker, &purse);
}
