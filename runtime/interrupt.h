/* runtime/interrupt.h: telling a task to stop, and ending the wait that it is in.
 *
 * A task is interrupted if its box, its group or its pool says so. There is no flag on the thread,
 * so an interrupt cannot reach another task. A waiting task posts a watch for the interrupter.
 *
 * ORDER(interrupt): the interrupter marks the box, group or pool, and then looks for watches. The
 * task posts its watch, and then looks at the mark.
 */
#ifndef FILCH_RUNTIME_INTERRUPT_H
#define FILCH_RUNTIME_INTERRUPT_H

#include "runtime/self.h"

/* task may be NULL. */
bool filch_task_is_interrupted(const struct filch_scope *task);

struct filch_reaction {
    void (*fire)(void *ctx);   /* on the interrupter's thread, perhaps more than once */
    void (*finish)(void *ctx); /* once the watch has ended and no fire is running; may be NULL */
};

/* Has an interrupt of the task set off the reaction. NULL if there is no memory. */
struct filch_watch *filch_watch_begin(const struct filch_scope *task,
                                      const struct filch_reaction *reaction, void *ctx);
void filch_watch_end(struct filch_watch *watch);

/* Call after marking the box, the tally or the pool, which must not be reused meanwhile. */
void filch_deliver_interrupt(const void *box_or_tally);
void filch_deliver_interrupts(const filch_pool *pool);

/* Closes the descriptor that the task asked for, if it did. */
FILCH_INLINE void filch_task_end(struct filch_scope *task)
{
    struct filch_watch *bell = atom_load(&task->bell, relaxed); /* its jobs have been joined */
    if (unlikely(bell)) {
        atom_store(&task->bell, NULL, relaxed);
        filch_watch_end(bell);
    }
}

#endif
