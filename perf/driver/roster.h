/* The contestants, and where their runners are. */
#ifndef PERF_ROSTER_H
#define PERF_ROSTER_H

#include "basics.h"

enum role {
    PEER,
    ORDERED_PEER, /* starts tasks in the order of submission */
    BASELINE,     /* no rival, but a yardstick */
    FILCH,
    CLASSIC, /* filch's FIFO pool, whose rivals are the ordered peers */
};

struct entrant {
    const char *name; /* NULL ends the roster */
    const char *runner;
    enum role role;
    const char *about;
    const char *package; /* what to install if its runner was not built */
    int64_t warm_up;     /* beyond what finding its size takes */
    bool on_request;
};

enum {
    MAX_ENTRANTS = 20
};

extern const struct entrant roster[];

const struct entrant *find_entrant(const char *name); /* NULL if there is none */
bool is_ours(const char *name);
bool is_listed(const char *name, const char *names_with_commas);

/* The path of a file installed with the runners, in a buffer that the next call reuses. */
const char *support_file(const char *name);

#endif
