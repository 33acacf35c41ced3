/* Background calls, and readings from /proc. */
#include "support/threads.h"

#include "support/check.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    STATUS_LINE = 256
};

static void *background_main(void *arg)
{
    struct background *call = arg;
    call->id = thread_id();
    void *result = call->fn(call->arg);
    call->returned = true;
    return result;
}

void background_start(struct background *call, filch_fn fn, void *arg)
{
    *call = (struct background){.fn = fn, .arg = arg};
    REQUIRE_EQ(pthread_create(&call->thread, NULL, background_main, call), 0);
}

void background_await_blocked(struct background *call)
{
    AWAIT(call->returned || (call->id != 0 && thread_is_asleep(call->id)));
    REQUIRE(!call->returned);
}

void *background_join(struct background *call)
{
    void *result = NULL;
    REQUIRE_EQ(pthread_join(call->thread, &result), 0);
    return result;
}

int thread_id(void)
{
    return gettid();
}

/* The value of one field of a thread's status file, or "" if the thread is gone. */
static const char *status_field(int id, const char *key, char line[STATUS_LINE])
{
    (void)snprintf(line, STATUS_LINE, "/proc/self/task/%d/status", id);
    FILE *file = fopen(line, "r");
    if (!file)
        return "";
    bool found = false;
    while (!found && fgets(line, STATUS_LINE, file))
        found = strncmp(line, key, strlen(key)) == 0;
    (void)fclose(file);
    return found ? line + strlen(key) : "";
}

static long status_number(const char *key)
{
    char line[STATUS_LINE];
    long number = strtol(status_field(thread_id(), key, line), NULL, 10);
    REQUIRE(number > 0);
    return number;
}

bool thread_is_asleep(int id)
{
    char line[STATUS_LINE];
    return status_field(id, "State:\t", line)[0] == 'S';
}

int process_threads(void)
{
    return (int)status_number("Threads:");
}

int64_t process_resident_bytes(void)
{
    return (int64_t)status_number("VmRSS:") * 1024;
}

long other_threads_switches(void)
{
    struct rusage all;
    struct rusage own;
    REQUIRE_EQ(getrusage(RUSAGE_SELF, &all), 0);
    REQUIRE_EQ(getrusage(RUSAGE_THREAD, &own), 0);
    return (all.ru_nvcsw + all.ru_nivcsw) - (own.ru_nvcsw + own.ru_nivcsw);
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    REQUIRE_EQ(clock_gettime(clock, &time), 0);
    return time.tv_sec * FILCH_SECONDS + time.tv_nsec;
}

int64_t other_threads_cpu_time(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID) - read_clock(CLOCK_THREAD_CPUTIME_ID);
}

bool is_readable(int fd, int64_t timeout)
{
    struct pollfd entry = {.fd = fd, .events = POLLIN};
    int ready = poll(&entry, 1, (int)(timeout / FILCH_MILLISECONDS));
    REQUIRE(ready >= 0);
    return (entry.revents & POLLIN) != 0;
}
