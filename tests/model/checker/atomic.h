/* tests/model/checker/atomic.h: atomic operations and fences, and the sites that they come from. */
#ifndef FILCH_MODEL_ATOMIC_H
#define FILCH_MODEL_ATOMIC_H

#include "tests/model/checker/relacy.h"

#include <stddef.h>

enum model_operation {
    MODEL_LOAD,
    MODEL_STORE,
    MODEL_SWAP,
    MODEL_ADD,
    MODEL_SUB,
    MODEL_OR,
    MODEL_AND,
    MODEL_CAS,
    MODEL_LIGHT_FENCE,
    MODEL_HEAVY_FENCE
};

/* One operation in the source. One in a header has a copy in each file that uses it. */
struct model_site {
    const char *file;
    const char *object;
    int line;
    enum model_operation operation;
    enum model_order order;
    bool in_focus; /* the scheduler tries hardest around it */
    uint64_t uses;
};

/* The linker gathers a pointer to every site, whether or not it ever runs. */
#define MODEL_SITE(operation, object, order)                                                     \
    __extension__({                                                                              \
        static struct model_site site_ = {__FILE__, object, __LINE__, operation, order, 0, 0};   \
        static struct model_site *entry_ __attribute__((used, section("model_sites"))) = &site_; \
        &site_;                                                                                  \
    })

uint64_t model_load(struct model_site *site, const void *at, size_t size);
void model_store(struct model_site *site, void *at, size_t size, uint64_t value);

/* Both return the value that they found. */
uint64_t model_update(struct model_site *site, void *at, size_t size, uint64_t operand);
uint64_t model_cas(struct model_site *site, void *at, size_t size, uint64_t expected,
                   uint64_t value);

void model_fence(struct model_site *site);

/* The value that was stored last, as the kernel sees a futex. */
uint64_t model_newest(const void *at, size_t size);

#endif
