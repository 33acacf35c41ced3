/* tests/model/checker/checker.h: what the checker's files need of each other. */
#ifndef FILCH_MODEL_CHECKER_H
#define FILCH_MODEL_CHECKER_H

#include "tests/model/checker/atomic.h"
#include "tests/model/checker/model.h"

/* ---- scheduler.c ---- */

void model_scheduler_reset(uint64_t seed, void (*scenario)(void));
void model_run_fiber(int index);
bool model_reads_older(void);
bool model_one_in(int odds);
bool model_can_spawn(void);

/* Threads are numbered from 0, which runs the scenario, in the order of their start. */
int model_self(void);

/* Lets other threads run, or not, before an operation. */
void model_step(struct model_site *site);

/* Lets another thread run if one can, and some time pass. */
void model_yield(void);

/* Sleeps until the key is woken, or the deadline. Neither call orders memory. */
void model_block(const void *key, int64_t deadline);
void model_wake(const void *key);

/* ---- memory.c ---- */

void model_memory_reset(void);
void model_check_for_leaks(void);

/* Stand in for the C library's, in the code under test. */
void *model_malloc(size_t size);
void *model_calloc(size_t count, size_t size);
void *model_aligned_alloc(size_t alignment, size_t size);
void *model_realloc(void *memory, size_t size);
void model_free(void *memory);

/* Where the history of the atomic object at this address is kept. NULL until its first store. */
struct relacy_atomic **model_history(const void *at);

/* An atomic operation races with its object's initialisation or end, just as a read does. */
void model_note_atomic_use(const void *at);

/* Relacy orders an object's stores as they run, so none ever lands late. Where one that did would
 * do harm, the allocation is marked: each store to it must then be ordered with every other store
 * and read-modify-write of the same object. */
void model_demand_ordered_stores(void *memory);
void model_note_atomic_write(const void *at, bool is_store);

/* ---- atomic.c, host.c ---- */

void model_fences_reset(void);
void model_host_reset(void);

/* ---- report.c ---- */

void model_report_reset(const char *scenario, uint64_t seed);
void model_trace(const struct model_site *site, const void *at, uint64_t value, const char *remark);
void model_print_site(const struct model_site *site);

/* The order with this name, or -1. */
int model_order_named(const char *name);

#endif
