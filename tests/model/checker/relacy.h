/* tests/model/checker/relacy.h: Relacy's fibers, memory model and race detector, for C.
 *
 * What is made here lasts until the end of the run.
 */
#ifndef FILCH_MODEL_RELACY_H
#define FILCH_MODEL_RELACY_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    MODEL_THREADS = 7
};

enum model_order {
    MODEL_RELAXED,
    MODEL_ACQUIRE,
    MODEL_RELEASE,
    MODEL_ACQ_REL,
    MODEL_SEQ_CST
};

struct relacy_driver {
    bool (*begin_run)(void);   /* false to stop after this run */
    void (*thread)(int index); /* a run ends when this has returned on every fiber */
    bool (*reads_older)(void); /* asked whenever a load may go back by one more store */
};

/* Each run starts on fiber 0. */
void relacy_simulate(const struct relacy_driver *driver);
void relacy_switch_to(int thread);

/* The last few stores to an atomic object. */
struct relacy_atomic;
struct relacy_atomic *relacy_atomic_create(uint64_t initial);
uint64_t relacy_newest(const struct relacy_atomic *atomic);
uint64_t relacy_load(struct relacy_atomic *atomic, enum model_order order);
void relacy_store(struct relacy_atomic *atomic, uint64_t value, enum model_order order);

/* Reads the newest value and replaces it, in one step. */
void relacy_update(struct relacy_atomic *atomic, uint64_t value, enum model_order order);

/* Each thread's last accesses to a plain object. A read or write is false if it races. */
struct relacy_plain;
struct relacy_plain *relacy_plain_create(void);
bool relacy_read(struct relacy_plain *plain);
bool relacy_write(struct relacy_plain *plain);

/* What precedes a release happens before what follows any later acquire. *edge starts as NULL. */
struct relacy_edge;
void relacy_release(struct relacy_edge **edge);
void relacy_acquire(struct relacy_edge *edge);

#ifdef __cplusplus
}
#endif

#endif
