/* A plug-in with filch linked in. This table makes the linker take what unloading.c looks up. */
#include <filch/filch.h>

typedef void (*any_call)(void);

const any_call plugin_calls[] = {(any_call)filch_pool_create, (any_call)filch_schedule,
                                 (any_call)filch_future_get, (any_call)filch_future_release,
                                 (any_call)filch_pool_destroy};
