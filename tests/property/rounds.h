/* The kinds of round that need a model of their own. Each returns how many tasks it submitted. */
#ifndef PROPERTY_ROUNDS_H
#define PROPERTY_ROUNDS_H

#include "stress/harness.h"

/* A round submits nothing more after this long, however slow the build or the machine. */
#define ROUND_TIME (100 * FILCH_MILLISECONDS)

int64_t order_round(struct rng *rng);
int64_t flood_round(struct rng *rng);

#endif
