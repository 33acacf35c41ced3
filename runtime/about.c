/* runtime/about.c: the library's version, and its error codes in words. */
#include <filch/base.h>

const char *filch_version(void)
{
    return FILCH_VERSION_STRING;
}

const char *filch_strerror(int code)
{
    switch (code) {
    case 0:
        return "success";
    case FILCH_EFAILED:
        return "the task failed";
    case -EINVAL:
        return "invalid argument";
    case -ENOMEM:
        return "out of memory";
    case -EAGAIN:
        return "the pool is full, or cannot start a thread";
    case -ESHUTDOWN:
        return "the pool is shut down";
    case -ETIMEDOUT:
        return "timed out";
    case -ECANCELED:
        return "cancelled";
    case -EINTR:
        return "the waiting task was interrupted";
    case -EDEADLK:
        return "a task would wait for itself";
    case -EPERM:
        return "a single-thread executor cannot be reconfigured";
    case -EBUSY:
        return "the pool is already in use";
    case -EMFILE:
    case -ENFILE:
        return "too many open files";
    default:
        return "unknown error";
    }
}
