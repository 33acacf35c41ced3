/* Stock tasks, and hooks that record what happened to them. Every struct starts zeroed. */
#ifndef SUPPORT_PROBE_H
#define SUPPORT_PROBE_H

#include "support/sync.h"

#include <filch/filch.h>

void *identity(void *arg);
void *bump(void *counter);      /* adds 1 to an atomic_int, and returns its argument */
void count_call(void *counter); /* the same, as a drop or a thread callback */
void *fail_with_eio(void *unused);

/* A full binary tree, walked with a fork at each node. */
struct tree {
    int depth;
    long leaves;
};

void *tree_count_leaves(void *tree); /* returns its argument */

/* A task that can be told to wait or to fail, and that records its fate. */
struct probe {
    struct gate *gate;    /* if set, it waits here first */
    bool await_interrupt; /* if set, it then sleeps until it is interrupted */
    int error;            /* if set, it then fails with this; otherwise it returns the probe */

    atomic_int starts, runs, drops; /* runs counts the starts that reached the end */
    /* These are written before starts rises. */
    int ticket; /* rises with each start of any probe in the process */
    int64_t started_at;
    pthread_t thread;
    filch_pool *pool;
    /* This is written before runs rises. */
    bool interrupted;
};

void *probe_run(void *probe);
void probe_drop(void *probe);
filch_task probe_task(struct probe *probe); /* with probe_drop as its own drop */
void probe_await_start(struct probe *probe);
bool probe_ran_here(const struct probe *probe); /* on the calling thread */

struct hook_counts {
    atomic_int before, after, failures, drops, terminated;
    atomic_int last_error;
};

filch_hooks counting_hooks(struct hook_counts *counts);

/* A thread factory that counts, and that refuses with EAGAIN while `refuse` is set. */
struct factory_counts {
    atomic_bool refuse;
    atomic_int created, refused, started, exited;
};

filch_thread_factory counting_factory(struct factory_counts *counts);

#endif
