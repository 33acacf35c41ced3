/* runtime/timer_thread.c: rounds of reading the inbox, passing on what is due, and sleeping.
 *
 * The thread runs no task, so none can make a timer late. While timers come and go quickly, it
 * promises to look every few milliseconds, and posting them need not wake it.
 */
#include "runtime/timer_thread.h"

#include <filch/future.h>

#include "runtime/blocks.h"
#include "runtime/drop.h"
#include "runtime/os/os.h"
#include "runtime/summon.h"
#include "runtime/threads.h"
#include "runtime/timer_heap.h"
#include "runtime/timer_inbox.h"

#define ATTENTION_SPAN (10 * FILCH_MILLISECONDS)
#define LINGER (100 * FILCH_MILLISECONDS)
#define RETRY_WITHOUT_MEMORY FILCH_MILLISECONDS

struct keeper {
    filch_pool *pool;
    struct filch_timer_heap heap;
    filch_future *deferred; /* those that there was no memory for, oldest first */
    filch_future **deferred_end;
    int64_t passed; /* dead timers that have yet to be counted */
    uint64_t sequence;
    int64_t last_post;
    int64_t last_activity;
    bool attentive;
    bool has_made_due;
};

static void defer(struct keeper *keeper, filch_future *timer)
{
    timer->link = NULL;
    *keeper->deferred_end = timer;
    keeper->deferred_end = &timer->link;
}

/* Drops the timer or, if it is dead, passes it. A series takes itself off the census. */
static void end(struct keeper *keeper, filch_future *timer)
{
    bool periodic = filch_box_is_periodic(timer);
    atom_bump(&keeper->pool->timers->callouts, 1);
    filch_drop_entry(keeper->pool, filch_boxed_entry(timer), FILCH_FROM_ELSEWHERE);
    atom_bump(&keeper->pool->timers->callouts, 1);
    if (!periodic)
        filch_timers_forget(keeper->pool, 1);
}

/* A pool that is shut down must be able to end without the memory. */
static void do_without_memory(struct keeper *keeper, filch_future *timer)
{
    if (filch_state_of(keeper->pool) == FILCH_RUNNING || timer->kind == FILCH_DEADLINE)
        defer(keeper, timer);
    else
        end(keeper, timer);
}

static void make_due(struct keeper *keeper, filch_future *timer)
{
    bool periodic = filch_box_is_periodic(timer);
    struct filch_item entry = filch_boxed_entry(timer);
    entry.value = periodic; /* for a shutdown to find it by */
    if (filch_injector_push(&keeper->pool->due, entry)) {
        do_without_memory(keeper, timer);
        return;
    }
    keeper->has_made_due = true;
    if (filch_injector_length(&keeper->pool->due) % FILCH_BACKLOG == FILCH_BACKLOG - 1)
        filch_wake_regardless(keeper->pool);
    if (!periodic)
        filch_timers_forget(keeper->pool, 1);
}

static void fire(struct keeper *keeper, filch_future *timer)
{
    if (timer->kind != FILCH_DEADLINE) {
        make_due(keeper, timer);
        return;
    }
    if (filch_claim_entry(timer, 0, FILCH_FROM_ELSEWHERE, NULL)) {
        atom_bump(&keeper->pool->timers->callouts, 1);
        filch_future_cancel(timer->task.arg, true);
        atom_bump(&keeper->pool->timers->callouts, 1);
        filch_drop_box(timer, 1);
    }
    filch_timers_forget(keeper->pool, 1);
}

static void receive(struct keeper *keeper, filch_future *timer)
{
    if (!timer->sequence)
        timer->sequence = ++keeper->sequence;
    if (filch_box_state(timer) & FILCH_BOX_CLAIMED) {
        filch_heap_remove(&keeper->heap, timer);
        filch_box_release(timer);
        keeper->passed++;
    } else if (!filch_timer_may_run(timer)) {
        /* After a stop, the due queue is where filch_shutdown_now() collects them. */
        if (filch_state_of(keeper->pool) >= FILCH_STOP)
            make_due(keeper, timer);
        else
            end(keeper, timer);
    } else if (!filch_heap_reserve(&keeper->heap)) {
        if (filch_has_passed(atom_load(&timer->due, relaxed)))
            fire(keeper, timer);
        else
            do_without_memory(keeper, timer);
    } else if (filch_box_mark(timer, FILCH_BOX_IN_HEAP, FILCH_BOX_CLAIMED) & FILCH_BOX_CLAIMED) {
        end(keeper, timer);
    } else {
        filch_heap_push(&keeper->heap, timer);
    }
}

static void receive_all(struct keeper *keeper, filch_future *timer)
{
    while (timer) {
        filch_future *next = timer->link;
        receive(keeper, timer);
        timer = next;
    }
    /* What passing a dead entry involves (see claim.c), but once for all. */
    if (keeper->passed) {
        filch_count_holds(keeper->pool, keeper->passed);
        filch_timers_forget(keeper->pool, keeper->passed);
        keeper->passed = 0;
    }
}

static void receive_deferred(struct keeper *keeper)
{
    filch_future *deferred = keeper->deferred;
    keeper->deferred = NULL;
    keeper->deferred_end = &keeper->deferred;
    receive_all(keeper, deferred);
}

/* The next timer due by then. One that was claimed in the heap is on its way through the inbox. */
static filch_future *take_due(struct keeper *keeper, int64_t time)
{
    while (keeper->heap.count && filch_heap_next_due(&keeper->heap) <= time) {
        filch_future *timer = filch_heap_pop(&keeper->heap);
        /* Relaxed: this only settles who tells whom. */
        if (!(atom_and(&timer->state, ~(uint32_t)FILCH_BOX_IN_HEAP, relaxed) & FILCH_BOX_CLAIMED))
            return timer;
    }
    return NULL;
}

/* Judges every timer afresh, as the pool's state or policy has changed. */
static void sweep(struct keeper *keeper)
{
    for (filch_future *timer; (timer = take_due(keeper, FILCH_FOREVER));)
        defer(keeper, timer);
    receive_deferred(keeper);
}

static void call_workers(struct keeper *keeper)
{
    if (!keeper->has_made_due)
        return;
    keeper->has_made_due = false;
    filch_pool *pool = keeper->pool;
    filch_ctl ctl = atom_or(&pool->ctl, FILCH_CTL_TIMER_DUE, seq_cst); /* ORDER(pool) */
    uint64_t idle = filch_idle_word(pool);
    bool starts_worker =
        !filch_sleepers(idle) && filch_wants_help(pool, ctl, idle, FILCH_TASK_WORK);
    if (starts_worker)
        filch_os_wake_punctually(false);
    filch_summon(pool, FILCH_TASK_WORK);
    if (starts_worker)
        filch_os_wake_punctually(true);
}

static void read_inbox(struct keeper *keeper, int64_t now)
{
    filch_future *posted = filch_timers_collect(keeper->pool->timers);
    keeper->attentive = posted && now - keeper->last_post < 2 * ATTENTION_SPAN;
    if (posted)
        keeper->last_post = keeper->last_activity = now;
    receive_deferred(keeper);
    receive_all(keeper, posted);
}

/* Returns the time of the next round. */
static int64_t make_round(struct keeper *keeper)
{
    struct filch_timers *timers = keeper->pool->timers;
    uint64_t asked = atom_load(&timers->asked, seq_cst); /* ORDER(event) */
    bool is_asked = asked != atom_load(&timers->answered, relaxed);
    bool is_running = filch_state_of(keeper->pool) == FILCH_RUNNING;
    int64_t now = filch_now();
    int64_t promise = keeper->attentive && is_running ? now + ATTENTION_SPAN : FILCH_FOREVER;
    atom_store(&timers->wake_at, promise, seq_cst); /* ORDER(inbox) */

    read_inbox(keeper, now);
    if (is_asked && !is_running)
        sweep(keeper);
    now = filch_now();
    for (filch_future *timer; (timer = take_due(keeper, now)); keeper->last_activity = now) {
        if (timer->kind == FILCH_DEADLINE)
            call_workers(keeper); /* cancelling runs the user's callbacks */
        fire(keeper, timer);
    }
    call_workers(keeper);
    if (is_asked) {
        atom_store(&timers->answered, asked, seq_cst); /* ORDER(event) */
        filch_event_notify(&timers->answered);
    }

    int64_t next = filch_heap_next_due(&keeper->heap);
    if (keeper->deferred)
        next = filch_earlier(next, now + RETRY_WITHOUT_MEMORY);
    if (is_running && next < filch_earlier(promise, now + ATTENTION_SPAN))
        atom_store(&timers->wake_at, next, relaxed); /* a stale value only wakes it sooner */
    return filch_earlier(next, promise);
}

static bool try_leave(struct filch_timers *timers)
{
    uint64_t unneeded = FILCH_CENSUS_RUNNING;
    uint64_t census = filch_timers_census(timers);
    /* ORDER(pool) */
    while (census % FILCH_CENSUS_PENDING == unneeded) {
        if (atom_cas(&timers->census, &census, census - unneeded, seq_cst))
            return true;
    }
    return false;
}

static void keep_timers(struct keeper *keeper)
{
    struct filch_timers *timers = keeper->pool->timers;
    for (;;) {
        uint32_t ticket = filch_event_prepare(&timers->inbox);
        int64_t next = make_round(keeper);
        if (!filch_timers_exist(timers)) {
            bool is_running = filch_state_of(keeper->pool) == FILCH_RUNNING;
            int64_t leave_at = is_running ? keeper->last_activity + LINGER : 0;
            if (filch_has_passed(leave_at) && try_leave(timers))
                return;
            next = filch_earlier(next, leave_at);
        }
        filch_event_sleep(&timers->inbox, ticket, next);
    }
}

static void *timer_main(void *arg)
{
    struct keeper keeper = {.pool = arg, .deferred_end = &keeper.deferred};
    filch_os_name_thread(filch_threads_factory(keeper.pool->threads)->name, "-timer");
    filch_os_wake_punctually(true);
    filch_self.timed_pool = keeper.pool;
    struct filch_scope scope;
    filch_callback_enter(&scope, keeper.pool);
    keep_timers(&keeper);
    filch_scope_leave(&scope);
    filch_heap_destroy(&keeper.heap);
    if (filch_state_of(keeper.pool) == FILCH_RUNNING && filch_blocks_want_trim())
        filch_blocks_trim();
    filch_thread_end(keeper.pool->threads);
    return NULL;
}

static bool is_not_starting(void *timers)
{
    return !(filch_timers_census(timers) & FILCH_CENSUS_STARTING);
}

int filch_ensure_timer_thread(filch_pool *pool)
{
    struct filch_timers *timers = pool->timers;
    for (;;) {
        uint64_t census = filch_timers_census(timers);
        if (likely(census & FILCH_CENSUS_RUNNING))
            return 0;
        if (census & FILCH_CENSUS_STARTING)
            filch_event_await(&timers->census, is_not_starting, timers, FILCH_FOREVER);
        else if (atom_cas(&timers->census, &census, census | FILCH_CENSUS_STARTING,
                          seq_cst)) /* ORDER(pool) */
            break;
    }
    bool started = filch_start_service_thread(pool->threads, timer_main, pool);
    filch_timers_count(timers, (started ? FILCH_CENSUS_RUNNING : 0) - FILCH_CENSUS_STARTING);
    filch_event_notify(&timers->census);
    return started ? 0 : -EAGAIN;
}
