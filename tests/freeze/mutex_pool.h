/* The mutex pool of filch-perf, whose own header clashes with the tests'. */
#ifndef FREEZE_MUTEX_POOL_H
#define FREEZE_MUTEX_POOL_H

#include <stddef.h>

void *mutex_pool_create(size_t workers, size_t capacity);
void mutex_pool_execute(void *pool, void *(*fn)(void *arg), void *arg);
void mutex_pool_destroy(void *pool);

#endif
