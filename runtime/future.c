/* runtime/future.c: the public calls on futures.
 *
 * A future may outlive its pool. So nothing here touches the pool without having won a claim.
 */
#include "runtime/future.h"

#include <filch/future.h>

#include "runtime/drop.h"
#include "runtime/os/os.h"
#include "runtime/run.h"
#include "runtime/wait.h"

static bool is_settled(void *future)
{
    return filch_box_state(future) & FILCH_BOX_SETTLED;
}

static void ask_for_notice(void *future)
{
    filch_box_mark(future, FILCH_BOX_WAITED, FILCH_BOX_WAITED);
}

static int sleep_on(filch_future *future, int64_t deadline, bool interruptible)
{
    return filch_wait(&(struct filch_wait){.key = future,
                                           .ready = is_settled,
                                           .arm = ask_for_notice,
                                           .ctx = future,
                                           .deadline = deadline,
                                           .interruptible = interruptible});
}

static void cancel_helped(void *future)
{
    filch_future_cancel((filch_future *)future, true);
}

static void release_helped(void *future)
{
    filch_box_release((filch_future *)future);
}

void filch_help_until_interrupted(filch_future *future)
{
    static const struct filch_reaction passing_on = {cancel_helped, release_helped};
    const struct filch_scope *task = filch_current_task();
    struct filch_watch *watch = task ? filch_watch_begin(task, &passing_on, future) : NULL;
    if (watch)
        filch_box_retain(future);
    if (!filch_task_is_interrupted(task))
        filch_help_with(future);
    if (watch)
        filch_watch_end(watch);
}

static void help(filch_future *future, bool interruptible)
{
    if (filch_box_is_periodic(future))
        return;
    if (future->kind == FILCH_TIMER && !sleep_on(future, atom_load(&future->due, relaxed), false))
        return;
    if (interruptible)
        filch_help_until_interrupted(future);
    else
        filch_help_with(future);
}

int filch_future_await(filch_future *future, int64_t deadline, bool interruptible)
{
    if (is_settled(future))
        return 0;
    if (future->generation != filch_generation)
        return -ESHUTDOWN;
    if (deadline == FILCH_FOREVER && filch_can_help(future->pool))
        help(future, interruptible);
    return sleep_on(future, deadline, interruptible);
}

static filch_outcome outcome_of(const filch_future *future, uint32_t state)
{
    if (!(state & FILCH_BOX_SETTLED))
        return FILCH_PENDING;
    if (state & FILCH_BOX_CANCELLED)
        return FILCH_CANCELLED;
    return future->error ? FILCH_FAILED : FILCH_SUCCEEDED;
}

int filch_future_get(filch_future *future, int64_t timeout, void **result)
{
    if (unlikely(!future))
        return -EINVAL;
    if (!is_settled(future)) {
        int error = filch_future_await(future, filch_deadline(timeout), timeout != FILCH_FOREVER);
        if (error)
            return error;
    }
    if (result)
        *result = future->result;
    filch_outcome outcome = outcome_of(future, filch_box_state(future));
    if (outcome == FILCH_FAILED)
        return filch_report_failure(future->error);
    return outcome == FILCH_CANCELLED ? -ECANCELED : 0;
}

bool filch_future_cancel(filch_future *future, bool interrupt)
{
    if (!future || future->generation != filch_generation)
        return false;
    uint32_t flags = FILCH_BOX_CANCELLED | (interrupt ? FILCH_BOX_INTERRUPTED : 0);
    uint32_t state = filch_box_state(future);
    for (;;) {
        if (state & FILCH_BOX_SETTLED)
            return false;
        if (state & FILCH_BOX_CLAIMED) {
            if (atom_cas(&future->state, &state, state | flags, seq_cst)) /* ORDER(interrupt) */
                break;
        } else if (filch_cancel_unstarted(future)) {
            if (filch_self.worker)
                filch_pass_dead_newest(filch_self.worker);
            return true;
        } else {
            state = filch_box_state(future);
        }
    }
    if (interrupt)
        filch_deliver_interrupt(future);
    return !(state & FILCH_BOX_CANCELLED);
}

filch_outcome filch_future_outcome(const filch_future *future)
{
    return future ? outcome_of(future, filch_box_state(future)) : FILCH_PENDING;
}

void *filch_future_arg(const filch_future *future)
{
    return future ? future->task.arg : NULL;
}

int filch_future_on_done(filch_future *future, void (*done)(filch_future *, void *ctx), void *ctx)
{
    if (!future || !done)
        return -EINVAL;
    if (is_settled(future)) {
        done(future, ctx);
        return 0;
    }
    struct filch_callback *callback = filch_callback_create(done, ctx);
    if (!callback)
        return -ENOMEM;
    filch_box_attach(future, callback);
    return 0;
}

void filch_future_release(filch_future *future)
{
    if (future)
        filch_box_release(future);
}
