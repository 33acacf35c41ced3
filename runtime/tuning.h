/* runtime/tuning.h: the checks that creating a pool and tuning it share. */
#ifndef FILCH_RUNTIME_TUNING_H
#define FILCH_RUNTIME_TUNING_H

#include <filch/base.h>

/* The maximum that these sizes come to, or 0 if they are not valid. */
int filch_effective_max(int core_threads, int max_threads);

/* What a setter returns for this pool argument, if not 0. */
int filch_check_tunable(const filch_pool *pool);

#endif
