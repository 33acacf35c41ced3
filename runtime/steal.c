/* runtime/steal.c: a thief visits the workers that are awake, in a different order each time. */
#include "runtime/steal.h"

#include "runtime/crew.h"
#include "runtime/job.h"
#include "runtime/pool.h"

static struct filch_tour begin_tour(struct filch_worker *thief)
{
    thief->tour_start = thief->tour_start * 1664525U + 1013904223U + (unsigned)thief->bit;
    return filch_tour_begin(thief->pool->crew, FILCH_AWAKE, thief->tour_start >> 16);
}

bool filch_sees_loot(struct filch_worker *thief)
{
    struct filch_tour tour = begin_tour(thief);
    for (struct filch_worker *victim; (victim = filch_tour_next(&tour));) {
        if (filch_deque_length(&victim->forks) || filch_deque_length(&victim->tasks))
            return true;
    }
    return false;
}

/* Jobs come first, as somebody is going to wait for them. */
static enum filch_loot rob(struct filch_worker *thief, struct filch_worker *victim,
                           struct filch_item *entry)
{
    enum filch_loot loot = FILCH_NO_LOOT;
    if (filch_deque_steal(&victim->forks, entry))
        loot = FILCH_STOLEN_JOB;
    else if (filch_deque_steal(&victim->tasks, entry))
        loot = FILCH_STOLEN_TASK;
    if (loot) {
        filch_note_theft(thief, victim);
        filch_note_victim(&thief->distance, victim,
                          atom_load(&victim->tasks.bottom, relaxed) +
                              atom_load(&victim->forks.bottom, relaxed));
    }
    return loot;
}

/* Relaxed: a wrong guess only moves a steal. */
static bool is_stuck(struct filch_worker *victim)
{
    uint64_t tasks = atom_load(&victim->counts.tasks, relaxed);
    return atom_swap(&victim->tasks_when_seen, tasks, relaxed) == tasks;
}

static enum filch_loot steal(struct filch_worker *thief, struct filch_item *entry, bool only_stuck)
{
    enum filch_loot loot = FILCH_NO_LOOT;
    struct filch_tour tour = begin_tour(thief);
    for (struct filch_worker *victim; !loot && (victim = filch_tour_next(&tour));) {
        if (victim != thief && (!only_stuck || is_stuck(victim)))
            loot = rob(thief, victim, entry);
    }
    return loot;
}

enum filch_loot filch_steal(struct filch_worker *thief, struct filch_item *entry)
{
    return steal(thief, entry, false);
}

enum filch_loot filch_steal_from_stuck(struct filch_worker *thief, struct filch_item *entry)
{
    return steal(thief, entry, true);
}
