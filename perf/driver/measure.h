/* Measures one cell. */
#ifndef PERF_MEASURE_H
#define PERF_MEASURE_H

#include "options.h"
#include "results.h"

/* Adds a row for each contestant that can play, and returns false if any failed. */
bool measure_cell(const struct plan *plan, size_t index, const struct options *options,
                  struct results *results);

#endif
