/* The contestants, and where their runners are. */
#include "roster.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define JIT_WARM_UP (200 * MS)

const struct entrant roster[] = {
    {"filch", "filch", FILCH, .about = "filch's native pool, with its defaults"},
    {"classic", "filch", CLASSIC, .about = "filch's FIFO pool, from executor.h"},
    {"filch-static", "filch-static", FILCH, "filch, linked statically", .on_request = true},
    {"classic-static", "filch-static", CLASSIC, "classic, linked statically", .on_request = true},
    {"serial", "serial", BASELINE, .about = "plain calls on one thread"},
    {"mutex", "mutex", ORDERED_PEER, .about = "a well-tuned mutex pool"},
    {"textbook", "textbook", ORDERED_PEER, .about = "a mutex pool with a signal per task"},
    {"thread", "thread", PEER, .about = "a thread per task"},
    {"tbb", "tbb", PEER, "oneTBB", .package = "libtbb-dev and g++"},
    {"openmp", "openmp", PEER, "OpenMP", .package = "gcc, or libomp-dev for clang"},
    {"glib", "glib", ORDERED_PEER, "GLib's GThreadPool", .package = "libglib2.0-dev"},
    {"libuv", "libuv", ORDERED_PEER, "libuv's thread pool", .package = "libuv1-dev"},
    {"rayon", "rust", PEER, "Rayon", .package = "cargo, librust-rayon-dev and librust-tokio-dev"},
    {"tokio", "rust", PEER, "Tokio", .package = "cargo, librust-rayon-dev and librust-tokio-dev"},
    {"jdk-fj", "jdk", PEER, "the JDK's ForkJoinPool", "default-jdk-headless",
     .warm_up = JIT_WARM_UP},
    {"jdk-tpe", "jdk", ORDERED_PEER, "the JDK's ThreadPoolExecutor", "default-jdk-headless",
     .warm_up = JIT_WARM_UP},
    {0},
};

_Static_assert(COUNT_OF(roster) <= MAX_ENTRANTS, "raise MAX_ENTRANTS");

const struct entrant *find_entrant(const char *name)
{
    for (const struct entrant *entrant = roster; entrant->name; entrant++)
        if (same(entrant->name, name))
            return entrant;
    return NULL;
}

bool is_ours(const char *name)
{
    const struct entrant *entrant = find_entrant(name);

    return entrant && (entrant->role == FILCH || entrant->role == CLASSIC);
}

bool is_listed(const char *name, const char *names)
{
    for (;; names++) {
        size_t length = strcspn(names, ",");

        if (length == strlen(name) && strncmp(names, name, length) == 0)
            return true;
        names += length;
        if (*names == '\0')
            return false;
    }
}

/* The build tree has the same shape as an installation. */
const char *support_file(const char *name)
{
    static char path[2 * PATH_MAX];
    char program[PATH_MAX] = {0};

    REQUIRE(readlink("/proc/self/exe", program, sizeof program - 1) > 0, "/proc is not mounted");
    snprintf(path, sizeof path, "%s/%s/%s", dirname(program), SUPPORT_FOLDER, name);
    return path;
}
