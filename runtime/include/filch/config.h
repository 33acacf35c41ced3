/* What a pool can be told when it is made. Reserved fields let a struct grow within one ABI. */
#ifndef FILCH_CONFIG_H
#define FILCH_CONFIG_H

#include <filch/base.h>

#include <pthread.h>

#define FILCH_UNBOUNDED SIZE_MAX  /* a queue_capacity: no limit */
#define FILCH_HANDOFF ((size_t)0) /* a queue_capacity: store nothing, hand to an idle worker */
#define FILCH_MAX_THREADS 32767

FILCH_BEGIN_DECLS

/**
 * The order in which a pool runs its tasks.
 *
 * FILCH_STEALING is the fastest, and promises no order. What the pool's own tasks submit goes to
 * their worker's deque, where any worker can steal it. Such a task is never refused for lack of
 * room, and is still accepted after filch_shutdown(), so that a running tree of work can finish.
 * A queue_capacity of 1024 or more may be passed by a batch per worker and producer.
 *
 * FILCH_FIFO follows Java's ThreadPoolExecutor. Tasks leave one queue in the order they entered
 * it, the bound is exact, and the pool's own tasks are admitted like any others.
 */
typedef enum {
    FILCH_STEALING,
    FILCH_FIFO,
} filch_scheduling;

/**
 * When a pool starts workers beyond core_threads.
 *
 * A new pool has no threads. Under either rule, tasks start workers until there are core_threads
 * of them, and a pool with queued work always has at least one.
 */
typedef enum {
    FILCH_GROW_WHEN_BUSY, /* as soon as no worker is idle; queue only at max_threads */
    FILCH_GROW_WHEN_FULL, /* only once the queue is full, as Java does */
} filch_growth;

/**
 * What a saturated pool does with a new task.
 *
 * A pool is saturated when its queue is full and it may start no more workers. After shutdown
 * every policy returns -ESHUTDOWN, so that no task vanishes unreported.
 *
 * Under FILCH_BLOCK the pool's own tasks pass the bound rather than deadlock, even on a FIFO
 * pool. Under FILCH_CALLER_RUNS the task meets no hook, and the submitting call returns 0 even if
 * the task fails. FILCH_DISCARD_OLDEST never takes a timer, and drops the new task if nothing is
 * queued.
 */
typedef enum {
    FILCH_BLOCK,          /* wait for room */
    FILCH_ABORT,          /* return -EAGAIN */
    FILCH_CALLER_RUNS,    /* run it in the submitting call */
    FILCH_DISCARD,        /* drop it, and return 0 */
    FILCH_DISCARD_OLDEST, /* drop the oldest task that no worker has taken, and try again */
} filch_policy;

/**
 * How a pool names and starts its workers.
 *
 * Every field may be left zero. Workers are named NAME-1, NAME-2 and so on; without a name they
 * are pool-N-thread-M, where N counts such pools in the process. The kernel keeps 15 bytes of a
 * name, and filch_thread_name() gives all of it. A name is copied, and has at most 1024 bytes.
 *
 * The create function stands in for pthread_create(), and like it returns 0 or a positive errno
 * value. The thread that it starts must be joinable.
 */
typedef struct {
    const char *name;
    size_t stack_size; /* 0: 8 MiB, whatever the libc */
    int (*create)(pthread_t *thread, const pthread_attr_t *attr, filch_fn start, void *arg,
                  void *ctx);
    void (*on_start)(void *ctx); /* on the worker, before its first task */
    void (*on_exit)(void *ctx);  /* on the worker, after its last */
    void *ctx;                   /* passed to all three */
    void *reserved[4];           /* leave zero */
} filch_thread_factory;

/**
 * Functions that a pool calls around its tasks and at its end.
 *
 * Each may be NULL. They see the fn and arg that were submitted, never a wrapper.
 *
 * The before_execute and after_execute hooks run on the worker, around each task, and both return
 * before the task's future settles. The error is what the task passed to filch_fail(), or 0.
 *
 * The on_drop hook is told of each accepted task that will not run (again) and has no drop
 * function of its own.
 *
 * The terminated hook runs once, after every on_drop and on_exit, on the last worker or, if there
 * is none, inside the call that shut the pool down. (A bulk call on a terminated pool still drops
 * the tasks that it is given.)
 */
typedef struct {
    void (*before_execute)(filch_task task, void *ctx);
    void (*after_execute)(filch_task task, int error, void *ctx);
    void (*on_drop)(filch_task task, void *ctx);
    void (*terminated)(void *ctx);
    void *ctx;         /* passed to all four */
    void *reserved[4]; /* leave zero */
} filch_hooks;

/**
 * The settings of a new pool.
 *
 * Start from filch_config_init(), change what you need, and pass it to filch_pool_create(). The
 * comments give the defaults.
 *
 * A pool keeps up to core_threads workers, and grows to max_threads as filch_growth describes. A
 * worker beyond the core exits once it has been idle for keep_alive; with core_timeout, any
 * worker does. Up to max_spare_threads more stand in for workers that block: see
 * filch_blocking_begin().
 *
 * The queue_capacity is a number of tasks, FILCH_UNBOUNDED, or FILCH_HANDOFF, with which a task
 * is accepted only if a worker is idle or can be started. The policy says what happens to the
 * rest: see filch_policy. For the other fields see filch_scheduling, filch_thread_factory and
 * filch_hooks.
 *
 * Limits: The core_threads field lies between 0 and FILCH_MAX_THREADS (32767). The max_threads
 * field comes to at least 1 and at least core_threads, and is clamped to FILCH_MAX_THREADS. The
 * keep_alive is not negative, and with core_timeout it is positive.
 */
typedef struct {
    int core_threads;             /* filch_cpu_count() */
    int max_threads;              /* 0: the same as core_threads */
    int max_spare_threads;        /* 256 */
    int64_t keep_alive;           /* 60 s */
    bool core_timeout;            /* false */
    size_t queue_capacity;        /* 1 << 20 */
    filch_scheduling scheduling;  /* FILCH_STEALING */
    filch_growth growth;          /* FILCH_GROW_WHEN_BUSY */
    filch_policy policy;          /* FILCH_BLOCK */
    filch_thread_factory threads; /* all zero */
    filch_hooks hooks;            /* all zero */
    void *reserved[8];            /* leave zero */
} filch_config;

/**
 * Fill a configuration with the defaults.
 *
 * They suit CPU-bound work: a work-stealing pool with a worker per CPU, whose submitters wait
 * once about a million tasks are queued. See filch_config for each field.
 *
 *     filch_config config;
 *     filch_config_init(&config);
 *     config.max_threads = 64;
 *     int error = filch_pool_create(&pool, &config);
 */
FILCH_API void filch_config_init(filch_config *config);

FILCH_END_DECLS

#endif
