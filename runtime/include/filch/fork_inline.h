/* Private: the common case of filch_fork() and filch_join(), compiled into the caller.
 *
 * A call into a shared library costs as much as the fork itself. This is the owner's end of a
 * Chase-Lev deque while no thief is about; all else is left to the library, whose own filch_fork()
 * and filch_join() are compiled from the same lines. The layouts here are part of the ABI.
 */
#ifndef FILCH_FORK_INLINE_H
#define FILCH_FORK_INLINE_H

#include <filch/base.h>

FILCH_BEGIN_DECLS

struct filch_internal_slot {
    uintptr_t key;
    uintptr_t value;
};

struct filch_internal_deque {
    int64_t bottom;
    struct filch_internal_slot *slots;
    int64_t mask;
    int64_t room_end;
    int64_t unused[12];
    int64_t top;
    uint64_t guard;
};

struct filch_internal_thread {
    struct filch_internal_deque *forks;
    void *scope;
};

/* The storage for a job. It is documented as filch_job. */
struct filch_internal_job {
    filch_fn fn;
    void *value;
    uintptr_t state;
    void *unused;
};

FILCH_API void filch_internal_fork_slowly(struct filch_internal_job *job);
FILCH_API void filch_internal_fork_watched(void);
FILCH_API void *filch_internal_join_slowly(struct filch_internal_job *job);
FILCH_API void *filch_internal_join_contended(struct filch_internal_job *job);

#if !defined(FILCH_FORK_LINKAGE) && defined(__GNUC__) && !defined(FILCH_NO_INLINE)
extern __thread struct filch_internal_thread filch_internal_self
    __attribute__((visibility("default"), tls_model("initial-exec")));

#define FILCH_FORK_LINKAGE extern __inline__ __attribute__((gnu_inline, always_inline))
#define FILCH_FORK_DEQUE struct filch_internal_deque
#define FILCH_FORK_OWN_DEQUE filch_internal_self.forks
#define FILCH_FORK_SCOPE filch_internal_self.scope
#define FILCH_FORK_CLEAR_STATE(job) ((job)->state = 0)
#define FILCH_FORK_LOAD(at, order) __atomic_load_n(at, FILCH_FORK_##order)
#define FILCH_FORK_STORE(at, value, order) __atomic_store_n(at, value, FILCH_FORK_##order)
#define FILCH_FORK_LIGHT_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define FILCH_FORK_relaxed __ATOMIC_RELAXED
#define FILCH_FORK_release __ATOMIC_RELEASE
#define FILCH_FORK_seq_cst __ATOMIC_SEQ_CST
#endif

/* The ORDER tags are those of deques/chase_lev.h in filch's source. */
#ifdef FILCH_FORK_LINKAGE

FILCH_FORK_LINKAGE void filch_fork(struct filch_internal_job *job, filch_fn fn, void *arg)
{
    FILCH_FORK_DEQUE *forks = FILCH_FORK_OWN_DEQUE;
    int64_t bottom = forks ? FILCH_FORK_LOAD(&forks->bottom, relaxed) : 0;
    job->fn = fn;
    job->value = arg;
    FILCH_FORK_CLEAR_STATE(job);
    if (__builtin_expect(!forks || bottom >= forks->room_end, 0)) {
        filch_internal_fork_slowly(job);
    } else {
        __typeof__(forks->slots) slot = &forks->slots[bottom & forks->mask];
        FILCH_FORK_STORE(&slot->key, (uintptr_t)job, relaxed);
        FILCH_FORK_STORE(&slot->value, (uintptr_t)FILCH_FORK_SCOPE, relaxed);
        FILCH_FORK_STORE(&forks->bottom, bottom + 1, release); /* ORDER(push) */
        FILCH_FORK_LIGHT_FENCE();                              /* ORDER(ask) */
        if (__builtin_expect((FILCH_FORK_LOAD(&forks->guard, relaxed) & 3) != 0, 0))
            filch_internal_fork_watched();
    }
}

FILCH_FORK_LINKAGE void *filch_join(struct filch_internal_job *job)
{
    FILCH_FORK_DEQUE *forks = FILCH_FORK_OWN_DEQUE;
    int64_t newest = forks ? FILCH_FORK_LOAD(&forks->bottom, relaxed) - 1 : 0;
    /* An empty deque's stale slot may match, but then top is past it. */
    if (__builtin_expect(!forks || FILCH_FORK_LOAD(&forks->slots[newest & forks->mask].key,
                                                   relaxed) != (uintptr_t)job,
                         0))
        return filch_internal_join_slowly(job);
    FILCH_FORK_STORE(&forks->bottom, newest, release); /* ORDER(push) */
    FILCH_FORK_LIGHT_FENCE();                          /* ORDER(ask) */
    if (__builtin_expect((FILCH_FORK_LOAD(&forks->guard, relaxed) & 3) != 0 ||
                             FILCH_FORK_LOAD(&forks->top, seq_cst) >= newest, /* ORDER(light) */
                         0))
        return filch_internal_join_contended(job);
    return job->fn(job->value);
}

#endif

FILCH_END_DECLS

#endif
