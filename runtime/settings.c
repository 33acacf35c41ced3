/* runtime/settings.c: each setting is one atomic word, so that no reader sees half of a change. */
#include "runtime/settings.h"

#include "deques/atomics.h"

#include <stdlib.h>

/* A submitter may be calling a handler that has been replaced, so none is freed before the pool. */
struct handler {
    filch_handler call;
    void *ctx;
    struct handler *older;
};

struct filch_settings {
    _Atomic(uint64_t) keep_alive; /* the time, doubled, plus 1 if it applies to the core */
    _Atomic(filch_policy) policy;
    _Atomic(struct handler *) handler;
    _Atomic(struct handler *) known_handlers;
    _Atomic(unsigned) timer_policy;
    bool sealed;
};

enum {
    RUN_DELAYED = 1,
    CONTINUE_PERIODIC = 2
};

static uint64_t pack(struct filch_keep_alive keep_alive)
{
    return (uint64_t)keep_alive.time << 1 | keep_alive.applies_to_core;
}

static struct filch_keep_alive unpack(uint64_t word)
{
    struct filch_keep_alive keep_alive = {(int64_t)(word >> 1), (word & 1) != 0};
    return keep_alive;
}

struct filch_settings *filch_settings_create(const filch_config *config)
{
    struct filch_settings *settings = calloc(1, sizeof *settings);
    if (settings) {
        struct filch_keep_alive keep_alive = {config->keep_alive, config->core_timeout};
        atomic_init(&settings->keep_alive, pack(keep_alive));
        atomic_init(&settings->policy, config->policy);
    }
    return settings;
}

void filch_settings_destroy(struct filch_settings *settings)
{
    if (!settings)
        return;
    struct handler *handler = atom_load(&settings->known_handlers, relaxed);
    while (handler) {
        struct handler *older = handler->older;
        free(handler);
        handler = older;
    }
    free(settings);
}

void filch_settings_seal(struct filch_settings *settings)
{
    settings->sealed = true;
}

bool filch_settings_are_sealed(const struct filch_settings *settings)
{
    return settings->sealed;
}

bool filch_keep_alive_is_valid(struct filch_keep_alive keep_alive)
{
    return keep_alive.time > 0 || (keep_alive.time == 0 && !keep_alive.applies_to_core);
}

struct filch_keep_alive filch_settings_keep_alive(const struct filch_settings *settings)
{
    /* ORDER(setting): a setter stores and then wakes the sleepers; a thread lies down and then
     * loads. So none sleeps on by the old value. */
    return unpack(atom_load(&settings->keep_alive, seq_cst));
}

int filch_settings_set_keep_alive(struct filch_settings *settings, const int64_t *time,
                                  const bool *applies_to_core)
{
    uint64_t word = atom_load(&settings->keep_alive, relaxed);
    for (;;) {
        struct filch_keep_alive wanted = unpack(word);
        if (time)
            wanted.time = *time;
        if (applies_to_core)
            wanted.applies_to_core = *applies_to_core;
        if (!filch_keep_alive_is_valid(wanted))
            return -EINVAL;
        if (atom_cas(&settings->keep_alive, &word, pack(wanted), seq_cst)) /* ORDER(setting) */
            return 0;
    }
}

bool filch_policy_is_valid(filch_policy policy)
{
    return (unsigned)policy <= FILCH_DISCARD_OLDEST;
}

filch_policy filch_settings_policy_for(const struct filch_settings *settings, filch_pool *pool,
                                       filch_task task)
{
    /* ORDER(handler): whoever sees a handler sees its fields, and whoever sees none sees the
     * policy that replaced it. */
    const struct handler *handler = atom_load(&settings->handler, acquire);
    return handler ? handler->call(pool, task, handler->ctx)
                   : atom_load(&settings->policy, relaxed);
}

void filch_settings_set_policy(struct filch_settings *settings, filch_policy policy)
{
    atom_store(&settings->policy, policy, relaxed);
    atom_store(&settings->handler, NULL, release); /* ORDER(handler) */
}

/* Finds or makes the record, so that switching between handlers takes no more memory. */
static struct handler *intern(struct filch_settings *settings, filch_handler call, void *ctx)
{
    struct handler *newest = atom_load(&settings->known_handlers, acquire); /* ORDER(handler) */
    for (struct handler *known = newest; known; known = known->older) {
        if (known->call == call && known->ctx == ctx)
            return known;
    }
    struct handler *handler = malloc(sizeof *handler);
    if (!handler)
        return NULL;
    *handler = (struct handler){call, ctx, newest};
    /* ORDER(handler) */
    while (!atom_cas(&settings->known_handlers, &handler->older, handler, acq_rel))
        continue;
    return handler;
}

int filch_settings_set_handler(struct filch_settings *settings, filch_handler handler, void *ctx)
{
    struct handler *record = intern(settings, handler, ctx);
    if (!record)
        return -ENOMEM;
    atom_store(&settings->handler, record, release); /* ORDER(handler) */
    return 0;
}

struct filch_timer_policy filch_settings_timer_policy(const struct filch_settings *settings)
{
    unsigned bits = atom_load(&settings->timer_policy, seq_cst); /* ORDER(setting) */
    return (struct filch_timer_policy){bits & RUN_DELAYED, bits & CONTINUE_PERIODIC};
}

void filch_settings_set_timer_policy(struct filch_settings *settings,
                                     struct filch_timer_policy policy)
{
    unsigned bits =
        (policy.run_delayed ? RUN_DELAYED : 0) | (policy.continue_periodic ? CONTINUE_PERIODIC : 0);
    atom_store(&settings->timer_policy, bits, seq_cst); /* ORDER(setting) */
}
