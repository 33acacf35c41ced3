/* Included ahead of each source of the library, to put shake_step() around its atomic steps.
 *
 * The step after a write matters too: that is where another thread may free what was written to.
 */
#ifndef PROPERTY_SHAKEN_ATOMICS_H
#define PROPERTY_SHAKEN_ATOMICS_H

#include "deques/atomics.h"
#include "tests/property/shake.h"

static inline void shake_on_leaving(const char *scope)
{
    (void)scope;
    shake_step();
}

#define SHAKE_PASTE(a, b) a##b
#define SHAKE_SCOPE(number) SHAKE_PASTE(shake_scope_, number)
#define SHAKEN(step)                                                                          \
    __extension__({                                                                           \
        __attribute__((cleanup(shake_on_leaving), unused)) char SHAKE_SCOPE(__COUNTER__) = 0; \
        shake_step();                                                                         \
        step;                                                                                 \
    })

#undef atom_load
#undef atom_store
#undef atom_swap
#undef atom_add
#undef atom_sub
#undef atom_or
#undef atom_and
#undef atom_cas

#define atom_load(at, order) SHAKEN(atomic_load_explicit(at, memory_order_##order))
#define atom_store(at, value, order) SHAKEN(atomic_store_explicit(at, value, memory_order_##order))
#define atom_swap(at, value, order) \
    SHAKEN(atomic_exchange_explicit(at, value, memory_order_##order))
#define atom_add(at, value, order) \
    SHAKEN(atomic_fetch_add_explicit(at, value, memory_order_##order))
#define atom_sub(at, value, order) \
    SHAKEN(atomic_fetch_sub_explicit(at, value, memory_order_##order))
#define atom_or(at, value, order) SHAKEN(atomic_fetch_or_explicit(at, value, memory_order_##order))
#define atom_and(at, value, order) \
    SHAKEN(atomic_fetch_and_explicit(at, value, memory_order_##order))
#define atom_cas(at, expected, value, order)                                                  \
    SHAKEN(atomic_compare_exchange_strong_explicit(at, expected, value, memory_order_##order, \
                                                   ATOM_FAILED_##order))

#endif
