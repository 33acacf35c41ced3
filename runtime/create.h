/* runtime/create.h: the part of making a pool that can be done afterwards. */
#ifndef FILCH_RUNTIME_CREATE_H
#define FILCH_RUNTIME_CREATE_H

#include <filch/config.h>

/* Returns 0, -EINVAL, or -EBUSY if the pool has had a task or a thread. */
int filch_install_hooks(filch_pool *pool, const filch_hooks *hooks);

#endif
