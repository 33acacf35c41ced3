/* runtime/threads.h: starting, naming and joining every thread that a pool has. */
#ifndef FILCH_RUNTIME_THREADS_H
#define FILCH_RUNTIME_THREADS_H

#include <filch/config.h>

/* In bytes, of the stem. */
#define FILCH_LONGEST_NAME 1024

struct filch_threads;

/* NULL if there is no memory. */
struct filch_threads *filch_threads_create(const filch_thread_factory *factory);
void filch_threads_destroy(struct filch_threads *threads);

/* Its name is the stem of the workers' names. */
const filch_thread_factory *filch_threads_factory(const struct filch_threads *threads);

/* The M of the next worker's name, NAME-M. */
int filch_threads_next_id(struct filch_threads *threads);

/* Both are false if the thread cannot be started. Only workers come from the user's factory.
 * A thread's last act must be filch_thread_end(). */
bool filch_start_worker_thread(struct filch_threads *threads, filch_fn start, void *arg);
bool filch_start_service_thread(struct filch_threads *threads, filch_fn start, void *arg);
void filch_thread_end(struct filch_threads *threads);

/* Waits until every thread has ended. No more may be started. */
void filch_threads_join(struct filch_threads *threads);

#endif
