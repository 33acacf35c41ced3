/* Lists a directory tree with a group: each directory is a member, which adds its subdirectories.
 * Ctrl-C cancels the group, and every path that was allocated is still freed.
 * Usage: walk DIRECTORY */
#include "example.h"

#include <dirent.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static filch_group *group;
static atomic_bool incomplete;
static volatile sig_atomic_t ctrl_c;

static void *list_directory(void *path);

/* Takes over path. One of three frees it: the task, its drop, or this call if the group refuses. */
static int add_directory(char *path)
{
    int code = filch_group_run_task(group, (filch_task){list_directory, path, free});
    if (code != 0)
        free(path);
    return code;
}

static int visit(const char *parent, const char *name)
{
    char *path;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return 0;
    if (asprintf(&path, "%s/%s", parent, name) < 0)
        return -ENOMEM;
    puts(path);
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return add_directory(path);
    free(path);
    return 0;
}

static void *list_directory(void *path)
{
    int code = 0;
    DIR *directory = opendir(path);
    if (directory) {
        const struct dirent *entry;
        while (code == 0 && !filch_interrupted() && (entry = readdir(directory)))
            code = visit(path, entry->d_name);
        closedir(directory);
    } else {
        warn("%s", (char *)path);
        incomplete = true;
    }
    free(path);
    return code == 0 || code == -ECANCELED ? NULL : filch_fail(code); /* which cancels the rest */
}

/* A signal handler may not call filch, so this leaves the cancelling to main. */
static void note_ctrl_c(int number)
{
    (void)number;
    ctrl_c = 1;
}

static int wait_or_cancel(void)
{
    while (!ctrl_c) {
        int code = filch_group_wait(group, 20 * FILCH_MILLISECONDS);
        if (code != -ETIMEDOUT)
            return code;
    }
    filch_group_cancel(group);
    warnx("cancelled");
    return filch_group_wait(group, FILCH_FOREVER);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: walk DIRECTORY");
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_ctrl_c}, NULL);

    filch_pool *pool;
    MUST(filch_pool_create(&pool, NULL));
    MUST(filch_group_create(&group, pool));
    char *root = strdup(argv[1]);
    MUST(root ? add_directory(root) : -ENOMEM);
    int code = wait_or_cancel();
    filch_group_destroy(group);
    MUST(filch_pool_destroy(pool));

    if (code == FILCH_EFAILED)
        errx(1, "%s", filch_strerror(filch_last_failure()));
    return code == -ECANCELED ? 128 + SIGINT : incomplete;
}
