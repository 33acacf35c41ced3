/* runtime/roster.h: a list of submitted boxes, for finding those that have not started.
 *
 * A waiter uses it to run them, and a canceller to drop them, wherever their entries are.
 *
 * ORDER(roster): whoever puts boxes on the list then looks at its owner's flags; whoever sets such
 * a flag then takes the list. The push also publishes the links.
 */
#ifndef FILCH_RUNTIME_ROSTER_H
#define FILCH_RUNTIME_ROSTER_H

#include "runtime/box.h"

/* Empty when zeroed. */
struct filch_roster {
    _Atomic(filch_future *) newest;
    _Atomic(size_t) added; /* since the last pruning; relaxed, and may miss some */
    _Atomic(size_t) kept;  /* by the last pruning */
};

/* Takes over one reference. Now and then it also prunes. */
void filch_roster_add(struct filch_roster *roster, filch_future *box);

/* Lets go of the boxes that have been claimed. The rest are off the list for a moment. */
void filch_roster_prune(struct filch_roster *roster);

/* Takes a box that has not been claimed, with its reference, or returns NULL. The rest are off the
 * list for a moment. */
filch_future *filch_roster_take(struct filch_roster *roster);

static inline bool filch_roster_is_empty(const struct filch_roster *roster)
{
    return !atom_load(&roster->newest, seq_cst); /* ORDER(roster) */
}

#endif
