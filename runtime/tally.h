/* runtime/tally.h: what a group's members know of it: how many are left, and how it has gone. */
#ifndef FILCH_RUNTIME_TALLY_H
#define FILCH_RUNTIME_TALLY_H

#include "runtime/event.h"

/* One word, so that a wait can read the outcome and reset it in a single step. The low 32 bits
 * are the first failure. ORDER(tally): all accesses are seq_cst. They are ORDER(event), and the
 * count also publishes what each member wrote. */
#define FILCH_TALLY_ERROR UINT64_C(0xFFFFFFFF)
#define FILCH_TALLY_CANCELLED (UINT64_C(1) << 32)
#define FILCH_TALLY_DROPPED (UINT64_C(1) << 33)
#define FILCH_TALLY_WAITED (UINT64_C(1) << 34) /* wants an event when none is left */
#define FILCH_TALLY_HELPER (UINT64_C(1) << 35) /* wants an event when there is a member to run */
#define FILCH_TALLY_MEMBER (UINT64_C(1) << 36)

struct filch_tally {
    void (*fail)(struct filch_tally *tally, int error); /* cancels the other members */
    _Atomic(bool) ever_cancelled; /* spares members a look at the word, which adders are writing */
    char apart[FILCH_APART];
    _Atomic(uint64_t) word;
};

/* Counts that a worker holds on a tally while it runs members of that group, one after another.
 * Finished members pay in and new ones draw out, so that neither writes to the shared word. Nobody
 * is kept waiting, as the group cannot end while a member runs. */
struct filch_purse {
    struct filch_tally *tally;
    uint64_t members;
    struct filch_purse *outer;
};

static inline uint64_t filch_tally_read(const struct filch_tally *tally)
{
    return atom_load(&tally->word, seq_cst); /* ORDER(tally) */
}

static inline bool filch_tally_is_cancelled(const struct filch_tally *tally)
{
    return atom_load(&tally->ever_cancelled, seq_cst) && /* ORDER(tally) */
           (filch_tally_read(tally) & FILCH_TALLY_CANCELLED);
}

/* The group may be gone when this returns. */
static inline void filch_tally_finish(struct filch_tally *tally, uint64_t members)
{
    uint64_t word =
        atom_sub(&tally->word, members * FILCH_TALLY_MEMBER, seq_cst); /* ORDER(tally) */
    if (word / FILCH_TALLY_MEMBER == members && (word & FILCH_TALLY_WAITED))
        filch_event_notify(tally);
}

#endif
