/* What all of filch shares: version, time, errors, tasks and handles. */
#ifndef FILCH_BASE_H
#define FILCH_BASE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FILCH_VERSION_MAJOR 0
#define FILCH_VERSION_MINOR 1
#define FILCH_VERSION_PATCH 0

#define FILCH_QUOTE_(token) #token
#define FILCH_DOTTED_(a, b, c) FILCH_QUOTE_(a) "." FILCH_QUOTE_(b) "." FILCH_QUOTE_(c)
#define FILCH_VERSION_STRING \
    FILCH_DOTTED_(FILCH_VERSION_MAJOR, FILCH_VERSION_MINOR, FILCH_VERSION_PATCH)

#if defined(__GNUC__) && !defined(__clang__)
#define FILCH_API __attribute__((visibility("default"), noplt)) /* one jump less per call */
#elif defined(__GNUC__)
#define FILCH_API __attribute__((visibility("default")))
#else
#define FILCH_API
#endif

#ifdef __cplusplus
#define FILCH_BEGIN_DECLS extern "C" {
#define FILCH_END_DECLS }
#else
#define FILCH_BEGIN_DECLS
#define FILCH_END_DECLS
#endif

#define FILCH_NANOSECONDS INT64_C(1)
#define FILCH_MICROSECONDS INT64_C(1000)
#define FILCH_MILLISECONDS INT64_C(1000000)
#define FILCH_SECONDS INT64_C(1000000000)
#define FILCH_MINUTES (60 * FILCH_SECONDS)
#define FILCH_HOURS (60 * FILCH_MINUTES)
#define FILCH_DAYS (24 * FILCH_HOURS)
#define FILCH_FOREVER INT64_MAX

/* The one error code that is no errno value: the work called filch_fail(). */
#define FILCH_EFAILED (-4096)

FILCH_BEGIN_DECLS

typedef struct filch_pool filch_pool;
typedef struct filch_future filch_future;
typedef struct filch_group filch_group;

/**
 * The function that a task runs.
 *
 * It has the type that pthread_create() takes. What it returns becomes the result of the task's
 * future, if there is one. It reports a failure by returning filch_fail(). It must return
 * normally: no longjmp(), pthread_exit() or C++ exception may leave it.
 */
typedef void *(*filch_fn)(void *arg);

/**
 * A function, its argument, and what to do with the argument if the function never runs.
 *
 * A task is dropped when it was accepted but will not run: it was cancelled, a policy discarded
 * it, or a shutdown left it behind. Its drop function is then called once, in place of the pool's
 * on_drop hook, on whichever thread dropped it.
 */
typedef struct {
    filch_fn fn;
    void *arg;
    void (*drop)(void *arg); /* may be NULL */
} filch_task;

/**
 * Get the version of the library that is loaded.
 *
 * The version of the headers is in FILCH_VERSION_STRING, and as numbers in FILCH_VERSION_MAJOR,
 * FILCH_VERSION_MINOR and FILCH_VERSION_PATCH.
 *
 * Returns: A static string of the form "MAJOR.MINOR.PATCH".
 */
FILCH_API const char *filch_version(void);

/**
 * Describe an error code.
 *
 * The code is one that a filch call returned: 0, a negative errno value or FILCH_EFAILED.
 *
 * Returns: A static string, never NULL, even for an unknown code.
 */
FILCH_API const char *filch_strerror(int code);

/**
 * Get the reason behind the latest FILCH_EFAILED.
 *
 * Like errno, the value belongs to the calling thread, and means something only just after a
 * call on that thread has returned FILCH_EFAILED.
 *
 * Returns: The error that the failed work passed to filch_fail().
 */
FILCH_API int filch_last_failure(void);

/**
 * Count the CPUs that this thread may use.
 *
 * The count is the number of CPUs in the calling thread's affinity mask, or the process's cgroup
 * CPU quota rounded up, whichever is smaller. Quotas of cgroup v1 and v2 both count, and so do
 * those of enclosing groups. The mask is read on each call, the quota once per process.
 *
 * Returns: The count, which is at least 1.
 */
FILCH_API int filch_cpu_count(void);

/**
 * Read the clock that timeouts and timers use.
 *
 * Returns: Nanoseconds on the monotonic clock, from an arbitrary origin.
 */
FILCH_API int64_t filch_now(void);

FILCH_END_DECLS

#endif
