/* deques/atomics.h: short names for the C11 atomics, and the layout hints that go with them.
 *
 * Every access states its order. One that is not relaxed carries a tag, ORDER(name), which its
 * partner carries too; the first comment to use a tag says what the pair protects.
 * Where tests/model cannot show that an order is needed, a KEPT comment says why it stays.
 */
#ifndef FILCH_DEQUES_ATOMICS_H
#define FILCH_DEQUES_ATOMICS_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define atom_load(at, order) atomic_load_explicit(at, memory_order_##order)
#define atom_store(at, value, order) atomic_store_explicit(at, value, memory_order_##order)
#define atom_swap(at, value, order) atomic_exchange_explicit(at, value, memory_order_##order)
#define atom_add(at, value, order) atomic_fetch_add_explicit(at, value, memory_order_##order)
#define atom_sub(at, value, order) atomic_fetch_sub_explicit(at, value, memory_order_##order)
#define atom_or(at, value, order) atomic_fetch_or_explicit(at, value, memory_order_##order)
#define atom_and(at, value, order) atomic_fetch_and_explicit(at, value, memory_order_##order)

/* A strong compare-and-swap. If it fails, it is a load with the acquiring half of its order. */
#define atom_cas(at, expected, value, order)                                           \
    atomic_compare_exchange_strong_explicit(at, expected, value, memory_order_##order, \
                                            ATOM_FAILED_##order)
#define ATOM_FAILED_relaxed memory_order_relaxed
#define ATOM_FAILED_release memory_order_relaxed
#define ATOM_FAILED_acquire memory_order_acquire
#define ATOM_FAILED_acq_rel memory_order_acquire
#define ATOM_FAILED_seq_cst memory_order_seq_cst

/* Adds to a counter that only the calling thread writes. */
#define atom_bump(at, value) atom_store(at, atom_load(at, relaxed) + (value), relaxed)

/* Two cache lines, as processors fetch them in pairs. */
#define FILCH_APART 128

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define FILCH_INLINE static inline __attribute__((always_inline))
#define FILCH_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define FILCH_OUTLINE __attribute__((noinline))

#if defined(__SANITIZE_THREAD__)
#define FILCH_TSAN
#elif defined(__SANITIZE_ADDRESS__)
#define FILCH_ASAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define FILCH_TSAN
#elif __has_feature(address_sanitizer)
#define FILCH_ASAN
#endif
#endif

#endif
