/* Included ahead of each source of the library, to enter its atomic steps in the ledger. */
#ifndef COUNTS_COUNTED_ATOMICS_H
#define COUNTS_COUNTED_ATOMICS_H

#include "deques/atomics.h"
#include "perf/counts/ledger.h"

#define COUNTED_TEXT(number) #number
#define COUNTED_SITE(line) __FILE__ ":" COUNTED_TEXT(line)
#define COUNTED(at, access) ((__typeof__(&*(at)))note_access(at, access, COUNTED_SITE(__LINE__)))
#define COUNTED_RMW(operation, at, value, order) \
    atomic_##operation##_explicit(COUNTED(at, RMW), value, memory_order_##order)
#define STORE_OF(order) ((order) == memory_order_seq_cst ? FENCED_STORE : STORE)

#undef atom_load
#undef atom_store
#undef atom_swap
#undef atom_add
#undef atom_sub
#undef atom_or
#undef atom_and
#undef atom_cas

#define atom_load(at, order) atomic_load_explicit(COUNTED(at, LOAD), memory_order_##order)
#define atom_store(at, value, order) \
    atomic_store_explicit(COUNTED(at, STORE_OF(memory_order_##order)), value, memory_order_##order)
#define atom_swap(at, value, order) COUNTED_RMW(exchange, at, value, order)
#define atom_add(at, value, order) COUNTED_RMW(fetch_add, at, value, order)
#define atom_sub(at, value, order) COUNTED_RMW(fetch_sub, at, value, order)
#define atom_or(at, value, order) COUNTED_RMW(fetch_or, at, value, order)
#define atom_and(at, value, order) COUNTED_RMW(fetch_and, at, value, order)
#define atom_cas(at, expected, value, order)                                   \
    atomic_compare_exchange_strong_explicit(COUNTED(at, RMW), expected, value, \
                                            memory_order_##order, ATOM_FAILED_##order)

#endif
