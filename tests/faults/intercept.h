/* Sees each call by which the library asks the system for something, through the linker's --wrap.
 */
#ifndef FAULTS_INTERCEPT_H
#define FAULTS_INTERCEPT_H

#include <stdbool.h>

/* Begins the function that stands in for `name`, which it can call as __real_name. */
#define WRAP(type, name, ...)                      \
    __typeof__(name) __real_##name, __wrap_##name; \
    type __wrap_##name(__VA_ARGS__)

enum resource {
    MEMORY,
    THREAD,
    DESCRIPTOR,
    RESOURCES
};

/* The program defines this: whether the request is to fail. */
bool intercept_denies(enum resource resource);

/* Whether the calling thread is inside such a call, or one that gives memory back. */
bool intercept_is_inside(void);

/* Blocks and mappings that have been obtained and not given back. */
long intercept_outstanding(void);

#endif
