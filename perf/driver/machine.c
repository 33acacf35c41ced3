/* Probes of the machine. */
#include "machine.h"

#include <filch/filch.h>

#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

void describe_machine(char *text, size_t size)
{
    struct utsname system;
    char line[256];
    FILE *cpuinfo = fopen("/proc/cpuinfo", "re");

    uname(&system);
    const char *model = system.machine;
    while (cpuinfo && model == system.machine && fgets(line, sizeof line, cpuinfo)) {
        line[strcspn(line, "\n")] = '\0';
        if (strstr(line, "model name") == line && strstr(line, ": "))
            model = strstr(line, ": ") + 2;
    }
    snprintf(text, size, "%d CPUs of %.100s, %s %s", filch_cpu_count(), model, system.sysname,
             system.release);
    if (cpuinfo)
        fclose(cpuinfo);
}

void pin_to_cpu(int nth)
{
    cpu_set_t cpus;

    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &cpus) && nth-- == 0) {
            CPU_ZERO(&cpus);
            CPU_SET(cpu, &cpus);
            sched_setaffinity(0, sizeof cpus, &cpus);
            return;
        }
    }
}

size_t churn_steps(size_t time)
{
    enum {
        STEPS = 100000
    };
    static double step_time;

    if (step_time == 0) {
        double times[41];

        for (size_t i = 0; i < COUNT_OF(times); i++) {
            int64_t start = now();
            churn(i, STEPS);
            times[i] = (double)(now() - start) / STEPS;
        }
        step_time = percentile(times, COUNT_OF(times), 0.25);
    }
    return (size_t)((double)time / step_time);
}

/* Two threads, on two CPUs: one serves, and the other answers. */
struct rally {
    _Alignas(LINE_PAIR) atomic_bool served;
    _Alignas(LINE_PAIR) atomic_bool over;
    sem_t bell;
    _Atomic int64_t rung_at;
    double times[21];
};

static double median_of_rally(void *(*serve)(void *), void *(*answer)(void *))
{
    struct rally rally = {0};

    sem_init(&rally.bell, 0, 0);
    pthread_t *answerer = start_threads(1, answer, &rally);
    join_threads(start_threads(1, serve, &rally), 1);
    atomic_store(&rally.over, true);
    join_threads(answerer, 1);
    sem_destroy(&rally.bell);
    return percentile(rally.times, COUNT_OF(rally.times), 0.5);
}

static void *serve_line(void *arg)
{
    enum {
        TRIPS = 50
    };
    struct rally *rally = arg;

    pin_to_cpu(0);
    for (size_t i = 0; i < COUNT_OF(rally->times); i++) {
        int64_t start = now();

        for (int trip = 0; trip < TRIPS; trip++) {
            atomic_store_explicit(&rally->served, true, memory_order_release);
            while (atomic_load(&rally->served))
                continue;
        }
        rally->times[i] = (double)(now() - start) / TRIPS;
    }
    return NULL;
}

static void *return_line(void *arg)
{
    struct rally *rally = arg;

    pin_to_cpu(1);
    while (!atomic_load(&rally->over))
        if (atomic_load(&rally->served))
            atomic_store_explicit(&rally->served, false, memory_order_release);
    return NULL;
}

double probe_line_trip(void)
{
    return filch_cpu_count() > 1 ? median_of_rally(serve_line, return_line) : 0;
}

static void *ring_bell(void *arg)
{
    struct rally *rally = arg;

    pin_to_cpu(0);
    for (size_t i = 0; i < COUNT_OF(rally->times); i++) {
        sleep_for(MS);
        atomic_store(&rally->rung_at, now());
        sem_post(&rally->bell);
    }
    return NULL;
}

static void *answer_bell(void *arg)
{
    struct rally *rally = arg;

    pin_to_cpu(1);
    for (size_t i = 0; i < COUNT_OF(rally->times); i++) {
        sem_wait(&rally->bell);
        rally->times[i] = (double)(now() - atomic_load(&rally->rung_at));
    }
    return NULL;
}

double probe_wake_up(void)
{
    return median_of_rally(ring_bell, answer_bell);
}

static void *spin(void *busy)
{
    while (atomic_load((atomic_bool *)busy))
        continue;
    return NULL;
}

void set_busy_neighbour(bool busy)
{
    static atomic_bool spinning;
    static pthread_t *neighbour;

    if (atomic_exchange(&spinning, busy) == busy)
        return;
    if (busy)
        neighbour = start_threads(1, spin, &spinning);
    else
        join_threads(neighbour, 1);
}
