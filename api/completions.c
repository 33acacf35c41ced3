/* api/completions.c: ExecutorCompletionService: a callback puts each settled future on a queue. */
#include <filch/executor.h>

#include "runtime/os/os.h"
#include "runtime/roster.h"
#include "runtime/run.h"
#include "runtime/submit.h"
#include "runtime/wait.h"

#include <stdlib.h>
#include <string.h>

enum {
    NO_BELL = -1,
    DISTANCE = 32 /* pauses: a taker on the heels of the workers would slow them */
};

struct filch_completions {
    struct filch_injector settled;
    _Atomic(filch_future *) overflow; /* a stack of those that there was no memory to queue */
    filch_pool *pool;
    unsigned generation;

    /* ORDER(bell): a callback pushes and then reads these; whoever opens or silences the bell then
     * looks at the queue. */
    _Atomic(int) bell;
    _Atomic(bool) ringing;

    /* The queue is in use until each submitter and each callback has left it. They count on
     * separate lines. ORDER(event). */
    alignas(FILCH_APART) _Atomic(uint64_t) submitters_entered;
    _Atomic(uint64_t) submitters_left;
    struct filch_roster unstarted;
    alignas(FILCH_APART) _Atomic(uint64_t) callbacks_left;
};

int filch_completions_create(filch_completions **queue, filch_pool *pool)
{
    int error = queue ? filch_check_pool(pool) : -EINVAL;
    if (error)
        return error;
    filch_completions *fresh = aligned_alloc(alignof(filch_completions), sizeof *fresh);
    if (!fresh)
        return -ENOMEM;
    memset(fresh, 0, sizeof *fresh);
    filch_injector_init(&fresh->settled);
    fresh->pool = pool;
    fresh->generation = filch_generation;
    atomic_init(&fresh->bell, NO_BELL);
    *queue = fresh;
    return 0;
}

/* The queue may be gone when this returns. */
static void leave(filch_completions *queue, _Atomic(uint64_t) *count)
{
    atom_add(count, 1, seq_cst); /* ORDER(event) */
    filch_event_notify(queue);
}

static bool has_settled(void *ctx)
{
    filch_completions *queue = ctx;
    /* ORDER(bell), ORDER(event) */
    return !filch_injector_is_empty(&queue->settled) || atom_load(&queue->overflow, seq_cst);
}

static void ring_if_ready(filch_completions *queue)
{
    int bell = atom_load(&queue->bell, seq_cst); /* ORDER(bell), all three */
    if (bell != NO_BELL && !atom_load(&queue->ringing, seq_cst) && has_settled(queue) &&
        !atom_swap(&queue->ringing, true, seq_cst))
        filch_bell_ring(bell);
}

static void silence(filch_completions *queue)
{
    int bell = atom_load(&queue->bell, relaxed);
    if (bell == NO_BELL)
        return;
    filch_bell_silence(bell);
    atom_store(&queue->ringing, false, seq_cst); /* ORDER(bell) */
    ring_if_ready(queue);
}

static void overflow(filch_completions *queue, filch_future *future)
{
    filch_future *top = atom_load(&queue->overflow, relaxed);
    do {
        future->settled_before = top;
    } while (!atom_cas(&queue->overflow, &top, future, seq_cst)); /* ORDER(bell), ORDER(event) */
}

static bool pop_overflow(filch_completions *queue, filch_future **future)
{
    filch_future *box = atom_load(&queue->overflow, relaxed);
    if (!box || !(box = atom_swap(&queue->overflow, NULL, seq_cst))) /* ORDER(bell) */
        return false;
    for (filch_future *below; (below = box->settled_before); box = below)
        overflow(queue, box);
    *future = box;
    ring_if_ready(queue); /* another taker may have found it empty just now */
    filch_event_notify(queue);
    return true;
}

static void deliver(filch_future *future, void *ctx)
{
    filch_completions *queue = ctx;
    struct filch_item item = {(uintptr_t)future, 0};
    if (filch_injector_push(&queue->settled, item))
        overflow(queue, future);
    ring_if_ready(queue);
    leave(queue, &queue->callbacks_left);
}

int filch_completions_submit_task(filch_completions *queue, filch_task task, filch_future **future)
{
    if (!queue || !task.fn)
        return -EINVAL;
    /* One reference each for the entry, the roster, the taker, and the caller if it asks. */
    filch_future *box = filch_box_create(queue->pool, FILCH_TASK, task, future ? 4 : 3);
    if (!box)
        return -ENOMEM;
    filch_box_preset_callback(box, deliver, queue);
    atom_add(&queue->submitters_entered, 1, relaxed);
    int error = filch_submit_box(box, FILCH_FOREVER);
    if (error) {
        filch_box_abandon(box);
        leave(queue, &queue->callbacks_left);
    } else {
        if (future)
            *future = box;
        filch_roster_add(&queue->unstarted, box);
    }
    leave(queue, &queue->submitters_left);
    return error;
}

int filch_completions_submit(filch_completions *queue, filch_fn fn, void *arg,
                             filch_future **future)
{
    return filch_completions_submit_task(queue, (filch_task){fn, arg, NULL}, future);
}

static bool has_settled_or_work(void *ctx)
{
    filch_completions *queue = ctx;
    return has_settled(queue) || !filch_roster_is_empty(&queue->unstarted);
}

static void help_with_one(filch_completions *queue)
{
    filch_future *box = filch_roster_take(&queue->unstarted);
    if (!box)
        return;
    filch_event_notify(queue); /* another taker may have found the roster empty just now */
    filch_help_with(box);
    filch_box_release(box);
}

/* How many submitters and callbacks have yet to leave. */
static uint64_t count_users(const filch_completions *queue)
{
    uint64_t left = atom_load(&queue->callbacks_left, seq_cst); /* ORDER(event), all three */
    left += atom_load(&queue->submitters_left, seq_cst);
    return 2 * atom_load(&queue->submitters_entered, seq_cst) - left;
}

static bool is_unused(void *queue)
{
    return count_users(queue) == 0;
}

static bool pop(filch_completions *queue, filch_future **future)
{
    struct filch_item item;
    if (!filch_injector_take_one(&queue->settled, &item) &&
        !filch_injector_pop(&queue->settled, &item))
        return pop_overflow(queue, future);
    *future = (filch_future *)item.key;
    /* After the last, nothing more may come to make the roster let go of its boxes. */
    if (!filch_injector_peek(&queue->settled, 0) && count_users(queue) <= 1) {
        filch_roster_prune(&queue->unstarted);
        filch_event_notify(queue);
        while (filch_segments_have_surplus(&queue->settled.store))
            filch_segments_trim(&queue->settled.store);
    }
    return true;
}

int filch_completions_take(filch_completions *queue, int64_t timeout, filch_future **future)
{
    if (!queue || !future)
        return -EINVAL;
    if (queue->generation != filch_generation)
        return -ESHUTDOWN;
    if (pop(queue, future))
        return 0;
    if (timeout > 0)
        filch_pause(DISTANCE);
    bool helps = timeout == FILCH_FOREVER && filch_can_help(queue->pool);
    struct filch_wait wait = {.key = queue,
                              .ready = helps ? has_settled_or_work : has_settled,
                              .ctx = queue,
                              .deadline = filch_deadline(timeout),
                              .interruptible = true};
    do {
        silence(queue);
        int error = helps && filch_interrupted() ? -EINTR : filch_wait(&wait);
        if (error)
            return error;
        if (helps && !has_settled(queue))
            help_with_one(queue);
    } while (!pop(queue, future));
    return 0;
}

int filch_completions_fd(filch_completions *queue)
{
    if (!queue)
        return -EINVAL;
    int bell = atom_load(&queue->bell, seq_cst); /* ORDER(bell) */
    if (bell != NO_BELL)
        return bell;
    int fresh = filch_bell_open();
    if (fresh < 0)
        return fresh;
    if (!atom_cas(&queue->bell, &bell, fresh, seq_cst)) { /* ORDER(bell) */
        filch_bell_close(fresh);
        return bell;
    }
    ring_if_ready(queue);
    return fresh;
}

static bool is_unused_or_has_work(void *ctx)
{
    return is_unused(ctx) || !filch_roster_is_empty(&((filch_completions *)ctx)->unstarted);
}

void filch_completions_destroy(filch_completions *queue)
{
    if (!queue || queue->generation != filch_generation)
        return;
    bool helps = filch_can_help(queue->pool);
    while (!is_unused(queue)) {
        if (helps)
            help_with_one(queue);
        filch_wait(&(struct filch_wait){.key = queue,
                                        .ready = helps ? is_unused_or_has_work : is_unused,
                                        .ctx = queue,
                                        .deadline = FILCH_FOREVER});
    }
    filch_roster_prune(&queue->unstarted);
    for (filch_future *future; pop(queue, &future);)
        filch_future_release(future);
    filch_injector_destroy(&queue->settled);
    int bell = atom_load(&queue->bell, relaxed);
    if (bell != NO_BELL)
        filch_bell_close(bell);
    free(queue);
}
