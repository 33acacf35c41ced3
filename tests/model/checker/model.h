/* tests/model/checker/model.h: what a scenario can ask of the checker.
 *
 * A scenario is a function that is run again and again, each time under another schedule. A run
 * fails on a failed check, a data race, a use after free, a leak, a deadlock or a livelock.
 */
#ifndef FILCH_MODEL_MODEL_H
#define FILCH_MODEL_MODEL_H

#include <stdbool.h>
#include <stddef.h>

struct model_scenario {
    const char *name;
    void (*run)(void);
    bool must_fail; /* it has a fault on purpose, to test the checker */
};

#define MODEL_DEFINE(name, must_fail)                                              \
    static void name(void);                                                        \
    static const struct model_scenario scenario_##name = {#name, name, must_fail}; \
    static const struct model_scenario *entry_##name                               \
        __attribute__((used, section("model_scenarios"))) = &scenario_##name;      \
    static void name(void)

#define SCENARIO(name) MODEL_DEFINE(name, false)
#define FAULTY_SCENARIO(name) MODEL_DEFINE(name, true)

#define CHECK(condition) \
    ((condition) ? (void)0 : model_fail("%s:%d: %s is false", __FILE__, __LINE__, #condition))

/* Prints the message and the run's last steps, and exits with status 1. */
_Noreturn void model_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A number below count, which differs from run to run. */
int model_choose(int count);

/* These order memory as pthread_create() and pthread_join() do. */
int model_spawn(void *(*start)(void *arg), void *arg);
void model_join(int thread);

/* Counters for the scenario's own use. They order no memory, so they hide no fault. */
int model_count(int *counter); /* returns the new count */
int model_counted(const int *counter);
void model_await(const int *counter, int count);

/* Returns when every other thread is blocked or has ended. It orders no memory either. */
void model_await_rest(void);

/* For this run, each start of a thread by the library fails one time in `odds`. */
void model_fail_starts(int odds);

/* For this run, memory may be left allocated. */
void model_allow_leaks(void);

#endif
