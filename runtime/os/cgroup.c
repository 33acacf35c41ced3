/* runtime/os/cgroup.c: reads the CPU quota from /proc and the cgroup file systems.
 *
 * /proc/self/cgroup names our group within a hierarchy, and /proc/self/mountinfo says where that
 * hierarchy, or in a container only a subtree of it, is mounted. A quota binds every group below
 * it, so each folder from ours up to the mount point counts. See cgroups(7) and proc(5).
 */
#include "runtime/os/cgroup.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum version {
    CGROUP_V1,
    CGROUP_V2
};

/* The fields that we need from a line of mountinfo. */
struct mount {
    char *subtree; /* the group that appears at the mount point */
    char *point;
    char *type;
    char *options;
};

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* Reads a line of any length into *line, without its newline. */
static bool next_line(FILE *file, char **line, size_t *capacity)
{
    if (getline(line, capacity, file) < 0)
        return false;
    (*line)[strcspn(*line, "\n")] = '\0';
    return true;
}

/* True if the file is a line of exactly `count` positive numbers. "max" and -1 mean no quota. */
static bool read_numbers(const char *folder, const char *name, long long *numbers, int count)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return false;
    char text[64];
    char *rest = fgets(text, sizeof text, file);
    fclose(file);
    if (!rest)
        return false;

    for (int i = 0; i < count; i++) {
        errno = 0;
        numbers[i] = strtoll(rest, &rest, 10);
        if (errno != 0 || numbers[i] <= 0)
            return false;
    }
    return *rest == '\n' || *rest == '\0';
}

static int limit_of_folder(const char *folder, enum version version)
{
    long long share[2]; /* may run for share[0] microseconds in every share[1] */
    bool limited = version == CGROUP_V2
                       ? read_numbers(folder, "cpu.max", share, 2)
                       : read_numbers(folder, "cpu.cfs_quota_us", &share[0], 1) &&
                             read_numbers(folder, "cpu.cfs_period_us", &share[1], 1);
    if (!limited)
        return CGROUP_NO_LIMIT;
    long long cpus = (share[0] - 1) / share[1] + 1;
    return cpus < CGROUP_NO_LIMIT ? (int)cpus : CGROUP_NO_LIMIT;
}

static bool lists_cpu(char *names)
{
    for (const char *name; (name = strsep(&names, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* The kernel writes a space or the like in a mount's paths as a backslash and 3 octal digits. */
static void unescape(char *path)
{
    for (const char *from = path; *from; path++) {
        if (from[0] == '\\' && strspn(from + 1, "01234567") >= 3) {
            *path = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
            from += 4;
        } else {
            *path = *from++;
        }
    }
    *path = '\0';
}

/* Splits "ID PARENT DEVICE SUBTREE POINT FLAGS [TAG...] - TYPE SOURCE OPTIONS" in place. */
static bool parse_mount(char *line, struct mount *mount)
{
    char *tail = strstr(line, " - ");
    if (!tail)
        return false;
    *tail = '\0';
    tail += strlen(" - ");

    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    mount->subtree = strsep(&line, " ");
    mount->point = strsep(&line, " ");
    mount->type = strsep(&tail, " ");
    strsep(&tail, " ");
    mount->options = tail;
    if (!mount->point || !mount->options)
        return false;
    unescape(mount->subtree);
    unescape(mount->point);
    return true;
}

static bool controls_cpu(const struct mount *mount, enum version version)
{
    if (version == CGROUP_V2)
        return strcmp(mount->type, "cgroup2") == 0;
    return strcmp(mount->type, "cgroup") == 0 && lists_cpu(mount->options);
}

/* What is left of `group` below `subtree`, or NULL if it lies elsewhere. */
static const char *path_below(const char *subtree, const char *group)
{
    size_t length = strcmp(subtree, "/") == 0 ? 0 : strlen(subtree);
    if (strncmp(group, subtree, length) != 0)
        return NULL;
    const char *rest = group + length;
    /* A group outside our cgroup namespace starts with "/..". */
    bool outside = strcmp(rest, "/..") == 0 || strncmp(rest, "/../", 4) == 0;
    return !outside && (*rest == '/' || *rest == '\0') ? rest : NULL;
}

static int limit_in_mount(const char *root, const struct mount *mount, const char *group,
                          enum version version)
{
    const char *below = path_below(mount->subtree, group);
    if (!below)
        return CGROUP_NO_LIMIT;
    char folder[PATH_MAX];
    int length = snprintf(folder, sizeof folder, "%s%s%s", root, mount->point, below);
    if (length >= (int)sizeof folder)
        return CGROUP_NO_LIMIT;

    const char *end_of_point = folder + length - strlen(below);
    int limit = limit_of_folder(folder, version);
    for (char *slash; (slash = strrchr(end_of_point, '/'));) {
        *slash = '\0';
        limit = smaller(limit, limit_of_folder(folder, version));
    }
    return limit;
}

static int limit_of_group(const char *root, const char *group, enum version version)
{
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    if (!mounts)
        return CGROUP_NO_LIMIT;
    int limit = CGROUP_NO_LIMIT;
    char *line = NULL;
    for (size_t capacity = 0; next_line(mounts, &line, &capacity);) {
        struct mount mount;
        if (parse_mount(line, &mount) && controls_cpu(&mount, version))
            limit = smaller(limit, limit_in_mount(root, &mount, group, version));
    }
    free(line);
    fclose(mounts);
    return limit;
}

/* Takes a line "ID:CONTROLLERS:GROUP". The v2 hierarchy lists no controllers. */
static int limit_of_membership(const char *root, char *line)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line)
        return CGROUP_NO_LIMIT;
    if (*controllers == '\0')
        return limit_of_group(root, line, CGROUP_V2);
    return lists_cpu(controllers) ? limit_of_group(root, line, CGROUP_V1) : CGROUP_NO_LIMIT;
}

int filch_cgroup_cpu_limit(const char *root)
{
    FILE *memberships = open_in(root, "proc/self/cgroup");
    if (!memberships)
        return CGROUP_NO_LIMIT;
    int limit = CGROUP_NO_LIMIT;
    char *line = NULL;
    for (size_t capacity = 0; next_line(memberships, &line, &capacity);)
        limit = smaller(limit, limit_of_membership(root, line));
    free(line);
    fclose(memberships);
    return limit;
}
