/* runtime/timer_inbox.c: the inbox is a Treiber stack through the boxes, so a post cannot fail. */
#include "runtime/timer_inbox.h"

#include "runtime/lifetime.h"
#include "runtime/os/os.h"
#include "runtime/settings.h"
#include "runtime/sleepers.h"

#define STUCK_AFTER (100 * FILCH_MILLISECONDS)

void filch_timers_wake(struct filch_timers *timers)
{
    filch_event_notify(&timers->inbox);
}

void filch_timers_post(struct filch_timers *timers, filch_future *box, int64_t look_by)
{
    box->link = atom_load(&timers->inbox, relaxed);
    while (!atom_cas(&timers->inbox, &box->link, box, seq_cst)) /* ORDER(inbox) */
        continue;
    if (look_by <= atom_load(&timers->wake_at, seq_cst)) /* ORDER(inbox) */
        filch_timers_wake(timers);
}

filch_future *filch_timers_collect(struct filch_timers *timers)
{
    filch_future *newest = atom_swap(&timers->inbox, NULL, seq_cst); /* ORDER(inbox) */
    filch_future *oldest = NULL;
    while (newest) {
        filch_future *older = newest->link;
        newest->link = oldest;
        oldest = newest;
        newest = older;
    }
    return oldest;
}

void filch_timers_forget(filch_pool *pool, int64_t count)
{
    if (filch_census_kept(filch_timers_count(pool->timers, -count * FILCH_CENSUS_KEPT)))
        return;
    if (filch_self.timed_pool != pool)
        filch_timers_wake(pool->timers);
    filch_event_notify(&pool->timers->answered);
    if (atom_load(&pool->timers->keep_last_worker, seq_cst) && /* ORDER(pool) */
        atom_swap(&pool->timers->keep_last_worker, false, seq_cst))
        filch_wake_all(pool);
    filch_pool_review(pool);
}

struct request {
    struct filch_timers *timers;
    uint64_t number;
};

static bool is_answered(void *ctx)
{
    struct request *request = ctx;
    return atom_load(&request->timers->answered, seq_cst) >= request->number || /* ORDER(event) */
           !filch_timers_exist(request->timers);
}

bool filch_timers_catch_up(filch_pool *pool, int64_t deadline)
{
    struct filch_timers *timers = pool->timers;
    struct request request = {timers, atom_add(&timers->asked, 1, seq_cst) + 1}; /* ORDER(event) */
    if (filch_timers_census(timers))
        filch_timers_wake(timers);
    /* A callback on the timer thread cannot wait for that thread. */
    if (filch_self.timed_pool == pool)
        return true;
    for (;;) {
        unsigned callouts = atom_load(&timers->callouts, relaxed);
        int64_t until = filch_earlier(deadline, filch_now() + STUCK_AFTER);
        if (filch_event_await(&timers->answered, is_answered, &request, until))
            return true;
        if (until == deadline ||
            (callouts % 2 && atom_load(&timers->callouts, relaxed) == callouts))
            return false;
    }
}

bool filch_timer_may_run(const filch_future *box)
{
    filch_state state = filch_state_of(box->pool);
    if (state == FILCH_RUNNING || box->kind == FILCH_DEADLINE)
        return true;
    if (state >= FILCH_STOP)
        return false;
    struct filch_timer_policy policy = filch_settings_timer_policy(box->pool->settings);
    if (filch_box_is_periodic(box))
        return policy.continue_periodic;
    return policy.run_delayed || filch_has_passed(atom_load(&box->due, relaxed));
}
