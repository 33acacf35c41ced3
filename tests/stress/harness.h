/* Runs a program's scenarios round after round, each round from a seed of its own.
 *
 *     PROGRAM [--seed N] [--seconds S] [SCENARIO...]
 *
 * Each scenario gets S seconds (default 0.5). FILCH_STRESS_SEED and FILCH_STRESS_SECONDS set the
 * same from the environment. A failure prints the arguments that start from the failing round.
 * They repeat its choices, though not the kernel's scheduling.
 */
#ifndef STRESS_HARNESS_H
#define STRESS_HARNESS_H

#include "support/support.h"

struct rng {
    uint64_t state;
};

int rng_below(struct rng *rng, int limit);
bool rng_one_in(struct rng *rng, int chances);
struct rng rng_split(struct rng *rng);
filch_scheduling rng_scheduling(struct rng *rng);
/* A time from 0 up to the limit, with each order of magnitude about as likely as the next. */
int64_t rng_time(struct rng *rng, int64_t limit);
/* Spins or sleeps for such a time. */
void jitter(struct rng *rng, int64_t limit);

/* Threads that each call work(ctx, their own rng) once. */
enum {
    MAX_CREW = 4
};

struct crew {
    int size;
    struct hand {
        struct background call;
        struct rng rng;
        void (*work)(void *ctx, struct rng *rng);
        void *ctx;
    } hands[MAX_CREW];
};

void crew_start(struct crew *crew, int size, struct rng *rng,
                void (*work)(void *ctx, struct rng *rng), void *ctx);
void crew_join(struct crew *crew);

struct scenario {
    const char *name;
    void (*round)(struct rng *rng);
};

#define SCENARIO(round) ((struct scenario){#round, round})

int stress_main(int argc, char **argv, const struct scenario *scenarios, size_t count);

#endif
