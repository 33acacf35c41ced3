/* tests/model/checker/atomic.c: each atomic operation is a step, and is carried out by Relacy. */
#include "tests/model/checker/checker.h"

#include <string.h>

static uint64_t initial_value(const void *at, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, at, size); /* little-endian */
    return value;
}

uint64_t model_newest(const void *at, size_t size)
{
    struct relacy_atomic *history = *model_history(at);
    return history ? relacy_newest(history) : initial_value(at, size);
}

static struct relacy_atomic *history_to_write(void *at, size_t size)
{
    struct relacy_atomic **history = model_history(at);
    if (!*history)
        *history = relacy_atomic_create(initial_value(at, size));
    return *history;
}

static void begin(struct model_site *site, const void *at)
{
    model_step(site);
    model_note_atomic_use(at);
    if (site->operation != MODEL_LOAD)
        model_note_atomic_write(at, site->operation == MODEL_STORE);
}

static uint64_t load(struct model_site *site, const void *at, size_t size, enum model_order order)
{
    struct relacy_atomic *history = *model_history(at);
    uint64_t value = history ? relacy_load(history, order) : initial_value(at, size);
    model_trace(site, at, value,
                history && value != relacy_newest(history) ? "read STALE" : "read");
    return value;
}

uint64_t model_load(struct model_site *site, const void *at, size_t size)
{
    begin(site, at);
    return load(site, at, size, site->order);
}

void model_store(struct model_site *site, void *at, size_t size, uint64_t value)
{
    begin(site, at);
    relacy_store(history_to_write(at, size), value, site->order);
    model_trace(site, at, value, "written");
}

static uint64_t apply(enum model_operation operation, uint64_t old, uint64_t operand)
{
    switch (operation) {
    case MODEL_ADD:
        return old + operand;
    case MODEL_SUB:
        return old - operand;
    case MODEL_OR:
        return old | operand;
    case MODEL_AND:
        return old & operand;
    default:
        return operand;
    }
}

static uint64_t update(struct model_site *site, void *at, size_t size, uint64_t operand)
{
    struct relacy_atomic *history = history_to_write(at, size);
    uint64_t old = relacy_newest(history);
    uint64_t value = apply(site->operation, old, operand) & UINT64_MAX >> (64 - 8 * size);
    relacy_update(history, value, site->order);
    model_trace(site, at, value, "written");
    return old;
}

uint64_t model_update(struct model_site *site, void *at, size_t size, uint64_t operand)
{
    begin(site, at);
    return update(site, at, size, operand);
}

static enum model_order acquiring_half(enum model_order order)
{
    if (order == MODEL_RELEASE)
        return MODEL_RELAXED;
    return order == MODEL_ACQ_REL ? MODEL_ACQUIRE : order;
}

/* Relacy's own CAS always sees the newest value. In C11 one that fails is a load like any other. */
uint64_t model_cas(struct model_site *site, void *at, size_t size, uint64_t expected,
                   uint64_t value)
{
    begin(site, at);
    uint64_t found;
    do {
        found = load(site, at, size, acquiring_half(site->order));
    } while (found == expected && found != model_newest(at, size));
    return found == expected ? update(site, at, size, value) : found;
}

/* Of a light and a heavy fence, all that precedes the earlier happens before all that follows the
 * later. Relacy's systemwide_fence() is stronger: it orders threads that have no light fence. */
static struct relacy_edge *light_fences;
static struct relacy_edge *heavy_fences;

void model_fences_reset(void)
{
    light_fences = heavy_fences = NULL;
}

void model_fence(struct model_site *site)
{
    model_step(site);
    model_trace(site, NULL, 0, "");
    if (site->order == MODEL_RELAXED)
        return;
    bool heavy = site->operation == MODEL_HEAVY_FENCE;
    relacy_acquire(heavy ? light_fences : heavy_fences);
    relacy_release(heavy ? &heavy_fences : &light_fences);
}
