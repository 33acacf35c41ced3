/* Ratios, targets and regressions. */
#ifndef PERF_JUDGE_H
#define PERF_JUDGE_H

#include "cells.h"
#include "results.h"

/* Fills in the ratios of a cell's rows, and the targets and verdicts of filch's. A target whose
 * rival did not play is left out. wake_up is the floor of any latency. */
void judge_cell(const struct cell *cell, struct rows rows, double wake_up);

enum change {
    UNCHANGED, /* within the noise */
    IMPROVED,
    WORSENED,
    UNCLEAR, /* beyond the noise, but the cache-line trip changed in the same direction */
};

enum change judge_change(const struct row *before, const struct row *after);

#endif
