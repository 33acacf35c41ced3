/* runtime/roster.c: a Treiber stack that is only ever emptied whole, so there is no ABA.
 *
 * Pruning waits until the list has doubled, so it costs a constant per box, and the list stays in
 * proportion to the boxes that have not started.
 */
#include "runtime/roster.h"

enum {
    ADDED_BEFORE_PRUNING = 512
};

static void splice(struct filch_roster *roster, filch_future *first, filch_future *last)
{
    last->link = atom_load(&roster->newest, relaxed);
    while (!atom_cas(&roster->newest, &last->link, first, seq_cst)) /* ORDER(roster) */
        continue;
}

static filch_future *take_all(struct filch_roster *roster)
{
    if (filch_roster_is_empty(roster))
        return NULL;
    return atom_swap(&roster->newest, NULL, seq_cst); /* ORDER(roster) */
}

static bool is_claimed(const filch_future *box)
{
    return atom_load(&box->state, relaxed) & FILCH_BOX_CLAIMED;
}

/* Lets go of the claimed boxes, and links the others up in the opposite order. */
static size_t sift(filch_future *box, filch_future **first, filch_future **last)
{
    size_t kept = 0;
    for (*first = NULL; box;) {
        filch_future *next = box->link;
        if (is_claimed(box)) {
            filch_box_release(box);
        } else {
            if (kept++ == 0)
                *last = box;
            box->link = *first;
            *first = box;
        }
        box = next;
    }
    return kept;
}

static size_t put_back(struct filch_roster *roster, filch_future *boxes)
{
    filch_future *first;
    filch_future *last = NULL;
    size_t kept = sift(boxes, &first, &last);
    if (kept)
        splice(roster, first, last);
    return kept;
}

void filch_roster_prune(struct filch_roster *roster)
{
    atom_store(&roster->added, 0, relaxed);
    atom_store(&roster->kept, put_back(roster, take_all(roster)), relaxed);
}

void filch_roster_add(struct filch_roster *roster, filch_future *box)
{
    splice(roster, box, box);
    size_t added = atom_load(&roster->added, relaxed) + 1;
    atom_store(&roster->added, added, relaxed);
    if (added >= ADDED_BEFORE_PRUNING + atom_load(&roster->kept, relaxed))
        filch_roster_prune(roster);
}

/* Walks only what has been added meanwhile, as the rest may be long. */
static void restore(struct filch_roster *roster, filch_future *rest)
{
    filch_future *none = NULL;
    for (; !atom_cas(&roster->newest, &none, rest, seq_cst); none = NULL) { /* ORDER(roster) */
        filch_future *first;
        filch_future *last = NULL;
        if (sift(take_all(roster), &first, &last)) {
            last->link = rest;
            rest = first;
        }
    }
}

filch_future *filch_roster_take(struct filch_roster *roster)
{
    filch_future *box = take_all(roster);
    while (box && is_claimed(box)) {
        filch_future *next = box->link;
        filch_box_release(box);
        box = next ? next : take_all(roster);
    }
    if (box && box->link)
        restore(roster, box->link);
    return box;
}
