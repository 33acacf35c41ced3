/* The command line. */
#ifndef PERF_OPTIONS_H
#define PERF_OPTIONS_H

#include "cells.h"
#include "roster.h"

enum exit_status {
    BAD_USAGE = 2,
    REGRESSED = 3,
};

struct options {
    const struct entrant *entrants[MAX_ENTRANTS]; /* those chosen and built; NULL ends them */
    size_t rounds;                                /* 0: the usual for each part */
    bool smoke, verbose;
    const char *load, *compare, *json, *csv, *markdown, *charts;
};

/* Also cuts the plan down to the cells asked for, with the settings asked for. */
struct options read_options(int argc, char **argv, struct plan *plan);

#endif
