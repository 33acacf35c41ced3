/* runtime/drop.c: whichever way a task is given up, its future settles as cancelled, and last. */
#include "runtime/drop.h"

#include "runtime/lifetime.h"
#include "runtime/tally.h"
#include "runtime/timer_inbox.h"

void filch_drop_task(filch_pool *pool, filch_task task)
{
    atom_add(&pool->dropped, 1, relaxed);
    struct filch_scope scope;
    filch_callback_enter(&scope, pool);
    if (task.drop)
        task.drop(task.arg);
    else if (pool->hooks.on_drop)
        pool->hooks.on_drop(task, pool->hooks.ctx);
    filch_scope_leave(&scope);
}

/* A periodic timer is kept until its entry ends, as until then it could be posted again. */
static void settle_unrun(filch_future *box, unsigned references)
{
    filch_pool *pool = box->pool;
    struct filch_tally *tally = filch_box_tally(box);
    bool ends_series = references && filch_box_is_periodic(box);
    filch_box_settle(box, references, NULL, NULL);
    if (ends_series)
        filch_timers_forget(pool, 1);
    if (tally) {
        atom_or(&tally->word, FILCH_TALLY_DROPPED, seq_cst); /* ORDER(tally) */
        filch_tally_finish(tally, 1);
    }
}

void filch_drop_box(filch_future *box, unsigned references)
{
    if (box->kind == FILCH_DEADLINE)
        filch_box_release(box->task.arg);
    else if (box->kind == FILCH_INVOKE)
        atom_add(&box->pool->dropped, 1, relaxed);
    else
        filch_drop_task(box->pool, box->task);
    settle_unrun(box, references);
}

static bool claim(filch_pool *pool, struct filch_item entry, enum filch_origin origin)
{
    if (filch_entry_is_boxed(entry))
        return filch_claim_entry(filch_entry_box(entry), FILCH_BOX_CANCELLED, origin, NULL);
    if (origin == FILCH_FROM_QUEUE)
        filch_leave_queue(pool, NULL);
    return true;
}

bool filch_drop_entry(filch_pool *pool, struct filch_item entry, enum filch_origin origin)
{
    if (!claim(pool, entry, origin))
        return false;
    if (filch_entry_is_boxed(entry))
        filch_drop_box(filch_entry_box(entry), 1);
    else
        filch_drop_task(pool, filch_entry_task(entry));
    return true;
}

bool filch_hand_back_entry(filch_pool *pool, struct filch_item entry, enum filch_origin origin,
                           filch_task *task)
{
    if (filch_entry_is_boxed(entry) && filch_entry_box(entry)->kind == FILCH_INVOKE) {
        filch_drop_entry(pool, entry, origin);
        return false;
    }
    if (!claim(pool, entry, origin))
        return false;
    *task = filch_entry_task(entry);
    if (filch_entry_is_boxed(entry))
        settle_unrun(filch_entry_box(entry), 1);
    return true;
}

bool filch_cancel_unstarted(filch_future *box)
{
    if (!filch_claim_out_of_turn(box, FILCH_BOX_CANCELLED))
        return false;
    filch_pool *pool = box->pool;
    bool calls_user = box->task.drop || pool->hooks.on_drop;
    if (calls_user)
        filch_box_retain(box); /* the drop may release the caller's handle */
    filch_drop_box(box, 0);
    if (calls_user)
        filch_box_release(box);
    filch_pool_let_go(pool);
    return true;
}
