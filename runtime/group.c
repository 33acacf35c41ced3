/* runtime/group.c: groups. A member is an ordinary boxed task that is also on a roster.
 *
 * A waiter may free the group as soon as its tally reaches zero. So whoever still has to use the
 * group counts itself as a member meanwhile, unless it is one.
 */
#include <filch/group.h>

#include "runtime/drop.h"
#include "runtime/os/os.h"
#include "runtime/roster.h"
#include "runtime/run.h"
#include "runtime/submit.h"
#include "runtime/tally.h"
#include "runtime/wait.h"

#include <stdlib.h>

/* Half of what the tally can count. */
#define MOST_MEMBERS (UINT64_C(1) << 27)

enum {
    LANES = 8,
    PURSE_REFILL = 16
};

/* Workers list their members on different cache lines. */
struct lane {
    char apart[64 - sizeof(struct filch_roster)];
    struct filch_roster roster;
};

struct filch_group {
    struct filch_tally tally; /* first, so that either leads to the other */
    filch_pool *pool;
    unsigned generation;
    struct lane lanes[LANES];
};

/* The caller's own roster, and then the others. */
static struct filch_roster *roster_at(filch_group *group, unsigned index)
{
    unsigned own = filch_self.worker ? (unsigned)__builtin_ctzll(filch_self.worker->bit) : 0;
    return &group->lanes[(own + index) % LANES].roster;
}

static filch_future *take_unstarted(filch_group *group)
{
    filch_future *member = NULL;
    for (unsigned i = 0; !member && i < LANES; i++)
        member = filch_roster_take(roster_at(group, i));
    return member;
}

static void prune(filch_group *group)
{
    for (unsigned i = 0; i < LANES; i++) {
        if (!filch_roster_is_empty(&group->lanes[i].roster))
            filch_roster_prune(&group->lanes[i].roster);
    }
}

static uint64_t count_in(filch_group *group, uint64_t members)
{
    return atom_add(&group->tally.word, members * FILCH_TALLY_MEMBER, seq_cst); /* ORDER(tally) */
}

static uint64_t set_flags(filch_group *group, uint64_t flags)
{
    return atom_or(&group->tally.word, flags, seq_cst); /* ORDER(tally), ORDER(roster) */
}

static void drop_unstarted(filch_group *group)
{
    for (filch_future *member; (member = take_unstarted(group));) {
        filch_cancel_unstarted(member);
        filch_box_release(member);
    }
}

static void cancel_members(filch_group *group)
{
    drop_unstarted(group);
    filch_deliver_interrupt(&group->tally);
}

/* A failure that only follows from a cancellation is not reported. */
static void fail(struct filch_tally *tally, int error)
{
    atom_store(&tally->ever_cancelled, true, seq_cst); /* ORDER(tally) */
    uint64_t word = filch_tally_read(tally);
    do {
        if (word & FILCH_TALLY_CANCELLED)
            return;
    } while (!atom_cas(&tally->word, &word, word | FILCH_TALLY_CANCELLED | (uint32_t)error,
                       seq_cst)); /* ORDER(tally), ORDER(roster) */
    cancel_members((filch_group *)tally);
}

int filch_group_create(filch_group **group, filch_pool *pool)
{
    int error = group ? filch_check_pool(pool) : -EINVAL;
    if (error)
        return error;
    filch_group *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return -ENOMEM;
    *fresh = (filch_group){.tally.fail = fail, .pool = pool, .generation = filch_generation};
    *group = fresh;
    return 0;
}

/* Serves whoever looked at the roster just before something was put on it. */
static void after_listing(filch_group *group)
{
    uint64_t word = filch_tally_read(&group->tally);
    if (unlikely(word & FILCH_TALLY_CANCELLED))
        drop_unstarted(group);
    if (unlikely(word & FILCH_TALLY_HELPER)) {
        atom_and(&group->tally.word, ~FILCH_TALLY_HELPER, seq_cst); /* ORDER(tally) */
        filch_event_notify(&group->tally);
    }
}

static bool is_member(const struct filch_scope *task, const filch_group *group)
{
    return task && filch_box_tally(task->box) == &group->tally;
}

static int add_member(filch_group *group, filch_task task, uint64_t tally)
{
    if (tally & FILCH_TALLY_CANCELLED)
        return -ECANCELED;
    if (tally / FILCH_TALLY_MEMBER >= MOST_MEMBERS)
        return -ENOMEM;
    filch_future *member = filch_box_create(group->pool, FILCH_MEMBER, task, 2);
    if (!member)
        return -ENOMEM;
    member->result = &group->tally;
    int error = filch_submit_box(member, FILCH_FOREVER);
    if (error) {
        filch_box_abandon(member);
        return error;
    }
    filch_roster_add(roster_at(group, 0), member);
    after_listing(group);
    return 0;
}

/* For a member that a worker with a purse is running. */
static int add_from_purse(filch_group *group, filch_task task, struct filch_purse *purse)
{
    if (!purse->members) {
        count_in(group, PURSE_REFILL);
        purse->members = PURSE_REFILL;
    }
    purse->members--;
    int error = add_member(group, task, filch_tally_read(&group->tally));
    purse->members += error != 0;
    return error;
}

int filch_group_run_task(filch_group *group, filch_task task)
{
    if (!group || !task.fn)
        return -EINVAL;
    uint64_t for_caller = !is_member(filch_current_task(), group);
    struct filch_purse *purse = filch_self.worker ? filch_self.worker->purse : NULL;
    if (!for_caller && purse && purse->tally == &group->tally)
        return add_from_purse(group, task, purse);
    int error = add_member(group, task, count_in(group, 1 + for_caller));
    if (error || for_caller)
        filch_tally_finish(&group->tally, (error != 0) + for_caller);
    return error;
}

int filch_group_run(filch_group *group, filch_fn fn, void *arg)
{
    return filch_group_run_task(group, (filch_task){fn, arg, NULL});
}

void filch_group_cancel(filch_group *group)
{
    if (!group || group->generation != filch_generation)
        return;
    count_in(group, 1);
    atom_store(&group->tally.ever_cancelled, true, seq_cst); /* ORDER(tally) */
    set_flags(group, FILCH_TALLY_CANCELLED);
    cancel_members(group);
    filch_tally_finish(&group->tally, 1);
}

/* ---- Waiting ---- */

static bool has_ended(void *ctx)
{
    return filch_tally_read(&((filch_group *)ctx)->tally) < FILCH_TALLY_MEMBER;
}

static bool has_ended_or_work(void *group)
{
    bool found = has_ended(group);
    for (unsigned i = 0; !found && i < LANES; i++)
        found = !filch_roster_is_empty(roster_at(group, i));
    return found;
}

static void ask_for_end(void *group)
{
    set_flags(group, FILCH_TALLY_WAITED);
}

static void ask_for_end_or_work(void *group)
{
    set_flags(group, FILCH_TALLY_WAITED | FILCH_TALLY_HELPER);
}

static void run_unstarted(filch_group *group)
{
    for (filch_future *member; (member = take_unstarted(group));) {
        after_listing(group);
        filch_help_with(member);
        filch_box_release(member);
        filch_help_with_members(&group->tally); /* its children, depth first */
    }
}

static int await_end(filch_group *group, int64_t deadline)
{
    bool helps = deadline == FILCH_FOREVER && filch_can_help(group->pool);
    struct filch_wait wait = {.key = &group->tally,
                              .ready = helps ? has_ended_or_work : has_ended,
                              .arm = helps ? ask_for_end_or_work : ask_for_end,
                              .ctx = group,
                              .deadline = deadline};
    if (!helps)
        return filch_wait(&wait);
    filch_help_with_members(&group->tally);
    while (!has_ended(group)) {
        run_unstarted(group);
        filch_wait(&wait);
    }
    return 0;
}

static int outcome_of(uint64_t tally)
{
    if (tally & FILCH_TALLY_ERROR)
        return filch_report_failure((int)(uint32_t)tally);
    return tally & (FILCH_TALLY_CANCELLED | FILCH_TALLY_DROPPED) ? -ECANCELED : 0;
}

static bool would_wait_for_itself(const filch_group *group)
{
    for (const struct filch_scope *scope = filch_self.scope; scope; scope = scope->outer) {
        if (is_member(scope->task, group))
            return true;
    }
    return false;
}

int filch_group_wait(filch_group *group, int64_t timeout)
{
    if (!group)
        return -EINVAL;
    if (group->generation != filch_generation)
        return -ESHUTDOWN;
    if (timeout == FILCH_FOREVER && would_wait_for_itself(group))
        return -EDEADLK;
    int64_t deadline = filch_deadline(timeout);
    for (;;) {
        int error = await_end(group, deadline);
        if (error)
            return error;
        prune(group);
        after_listing(group);
        uint64_t tally = filch_tally_read(&group->tally);
        /* ORDER(tally). Every other waiter has been woken, and asks again if it must. */
        if (tally < FILCH_TALLY_MEMBER &&
            (tally == 0 || atom_cas(&group->tally.word, &tally, 0, seq_cst))) {
            if (tally & FILCH_TALLY_WAITED)
                filch_event_notify(&group->tally); /* another waiter may have lost its flag */
            return outcome_of(tally);
        }
    }
}

void filch_group_destroy(filch_group *group)
{
    if (!group)
        return;
    int failure = filch_self.last_failure;
    int outcome = filch_group_wait(group, FILCH_FOREVER);
    filch_self.last_failure = failure;
    if (outcome == -EDEADLK || outcome == -ESHUTDOWN)
        return;
    prune(group);
    free(group);
}
