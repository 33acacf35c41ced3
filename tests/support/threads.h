/* Threads outside any pool, and what the kernel says about this process. */
#ifndef SUPPORT_THREADS_H
#define SUPPORT_THREADS_H

#include <filch/filch.h>
#include <stdatomic.h>

/* A call made on a thread of its own, usually because it blocks. */
struct background {
    filch_fn fn;
    void *arg;
    pthread_t thread;
    atomic_int id;
    atomic_bool returned;
};

void background_start(struct background *call, filch_fn fn, void *arg);
/* Returns once the call sleeps in the kernel, and fails if it returns instead. */
void background_await_blocked(struct background *call);
void *background_join(struct background *call);

int thread_id(void);
bool thread_is_asleep(int id);
int process_threads(void);
int64_t process_resident_bytes(void);
/* How often the threads other than the caller have left a CPU, which each wake-up adds to. */
long other_threads_switches(void);
int64_t other_threads_cpu_time(void);
bool is_readable(int fd, int64_t timeout);

#endif
