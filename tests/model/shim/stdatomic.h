/* tests/model/shim/stdatomic.h: stands in for the C library's header, and hands each atomic
 * operation to the model checker.
 *
 * An atomic object keeps its size and holds its initial value. The checker finds its history by
 * its address. Each operation in the source has a site, through which its order can be weakened.
 */
#ifndef FILCH_MODEL_STDATOMIC_H
#define FILCH_MODEL_STDATOMIC_H

#include "tests/model/checker/atomic.h"

#define _Atomic(type) __typeof__(type)

/* The scheduler swaps thread-local state itself. At a fixed address, it hashes alike in each run.
 */
#define _Thread_local
#define tls_model(model)

#define memory_order_relaxed MODEL_RELAXED
#define memory_order_acquire MODEL_ACQUIRE
#define memory_order_release MODEL_RELEASE
#define memory_order_acq_rel MODEL_ACQ_REL
#define memory_order_seq_cst MODEL_SEQ_CST

#define MODEL_MASK(at) (UINT64_MAX >> (64 - 8 * sizeof *(at)))
#define MODEL_BITS(at, value) ((uint64_t)(__typeof__(*(at)))(value)&MODEL_MASK(at))

#define atomic_init(at, value) ((void)(*(at) = (value)))

#define atomic_load_explicit(at, order) \
    ((__typeof__(*(at)))model_load(MODEL_SITE(MODEL_LOAD, #at, order), at, sizeof *(at)))

#define atomic_store_explicit(at, value, order) \
    model_store(MODEL_SITE(MODEL_STORE, #at, order), at, sizeof *(at), MODEL_BITS(at, value))

#define MODEL_UPDATE(kind, at, value, order)                                         \
    ((__typeof__(*(at)))model_update(MODEL_SITE(kind, #at, order), at, sizeof *(at), \
                                     MODEL_BITS(at, value)))

#define atomic_exchange_explicit(at, value, order) MODEL_UPDATE(MODEL_SWAP, at, value, order)
#define atomic_fetch_add_explicit(at, value, order) MODEL_UPDATE(MODEL_ADD, at, value, order)
#define atomic_fetch_sub_explicit(at, value, order) MODEL_UPDATE(MODEL_SUB, at, value, order)
#define atomic_fetch_or_explicit(at, value, order) MODEL_UPDATE(MODEL_OR, at, value, order)
#define atomic_fetch_and_explicit(at, value, order) MODEL_UPDATE(MODEL_AND, at, value, order)

/* A failure has the acquiring half of the order, which is all that atom_cas() asks for. */
#define atomic_compare_exchange_strong_explicit(at, expected, value, order, failure)          \
    __extension__({                                                                           \
        uint64_t model_wanted = MODEL_BITS(at, *(expected));                                  \
        uint64_t model_found = model_cas(MODEL_SITE(MODEL_CAS, #at, order), at, sizeof *(at), \
                                         model_wanted, MODEL_BITS(at, value));                \
        if (model_found != model_wanted)                                                      \
            *(expected) = (__typeof__(*(at)))model_found;                                     \
        model_found == model_wanted;                                                          \
    })

/* The library's only signal fence is the light half of its asymmetric fence. */
#define atomic_signal_fence(order) model_fence(MODEL_SITE(MODEL_LIGHT_FENCE, "", order))

#endif
