/* Work that takes a pool through its main paths, and child processes to run it in. */
#ifndef GUEST_WORKOUT_H
#define GUEST_WORKOUT_H

#include "stress/harness.h"

#include <sys/types.h>

/* Uses futures, a group, forks, a loop, a timer and a deadline, and checks each. On a STEALING pool
 * it also makes a deque outgrow its ring twice, which leaves garbage. */
void workout(filch_pool *pool);
void workout_on_new_pool(filch_config config);

/* Threads that repeat the workout on a pool of their own. */
struct load {
    filch_pool *pool;
    struct crew crew;
    atomic_int workouts;
    atomic_bool over;
};

void load_start(struct load *load, filch_config config, struct rng *rng);
void load_await_workouts(struct load *load, int more);
void load_finish(struct load *load);

/* fork(), with a child that is killed if it hangs. */
pid_t start_child(void);
void require_exit_status(pid_t child, int expected);

#endif
