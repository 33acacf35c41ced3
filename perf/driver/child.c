/* Starts runners, and talks to them. */
#include "child.h"
#include "machine.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 60
};

static void become_runner(char **command, int input, int output, bool one_cpu)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (one_cpu)
        pin_to_cpu(0);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    execv(command[0], command);
    perror(command[0]);
    _exit(EXIT_FAILURE);
}

struct child start_child(const struct entrant *entrant, const struct cell *cell, bool echo)
{
    const struct settings *settings = &cell->settings;
    size_t numbers[] = {settings->workers, settings->producers, settings->capacity,
                        settings->burst,   settings->gap,       churn_steps(settings->task)};
    char texts[COUNT_OF(numbers)][24];
    char *command[3 + COUNT_OF(numbers) + 1] = {(char *)support_file(entrant->runner),
                                                (char *)entrant->name, (char *)cell->workload};
    int requests[2];
    int replies[2];

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        snprintf(texts[i], sizeof texts[i], "%zu", numbers[i]);
        command[3 + i] = texts[i];
    }
    for (size_t i = 0; echo && command[i]; i++)
        fprintf(stderr, "%s%c", command[i], command[i + 1] ? ' ' : '\n');

    REQUIRE(pipe2(requests, O_CLOEXEC) == 0 && pipe2(replies, O_CLOEXEC) == 0, "no pipes");
    struct child child = {.pid = fork(), .requests = requests[1]};
    REQUIRE(child.pid >= 0, "cannot start a process");
    if (child.pid == 0)
        become_runner(command, requests[0], replies[1], settings->one_cpu);
    close(requests[0]);
    close(replies[1]);
    child.replies = fdopen(replies[0], "r");
    REQUIRE(child.replies && clock_getcpuclockid(child.pid, &child.cpu_clock) == 0,
            "cannot watch %s", command[0]);
    return child;
}

/* False at the end of its output. A child that says nothing for too long is killed. */
static bool read_line(const struct child *child, char *line, int size)
{
    struct pollfd output = {.fd = fileno(child->replies), .events = POLLIN};

    if (poll(&output, 1, PATIENCE_SECONDS * 1000) == 0) {
        fprintf(stderr, "A runner gave no answer in %d s.\n", PATIENCE_SECONDS);
        kill(child->pid, SIGKILL);
    }
    return fgets(line, size, child->replies) != NULL;
}

static bool parse_reply(char *line, double *const *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *start = line;

        *fields[i] = strtod(start, &line);
        if (line == start)
            return false;
    }
    return true;
}

enum reply play_round(const struct child *child, size_t size, struct round *round)
{
    int64_t cpu_before = read_clock(child->cpu_clock);
    int64_t start = now();
    double operations;
    double *const fields[] = {&operations, &round->figure, &round->cpu, &round->p99, &round->p999};
    char line[256];

    if (dprintf(child->requests, "%zu\n", size) < 0 || !read_line(child, line, sizeof line))
        return FAILED;
    if (same(line, "skip\n"))
        return SKIPPED;
    if (!parse_reply(line, fields, COUNT_OF(fields)) || operations < 1)
        return FAILED;
    if (round->cpu < 0)
        round->cpu = (double)(read_clock(child->cpu_clock) - cpu_before);
    round->cpu /= operations;
    round->elapsed = now() - start;
    return PLAYED;
}

void await_quiet(const struct child *child)
{
    const int64_t glance = 4 * MS; /* a running thread's clock moves only at the kernel's tick */

    for (int64_t waited = 0; waited < 100 * MS; waited += glance) {
        int64_t before = read_clock(child->cpu_clock);

        sleep_for(glance);
        if (read_clock(child->cpu_clock) - before < glance / 8)
            return;
    }
}

bool end_child(const struct child *child)
{
    char line[256];
    int status = 0;

    close(child->requests);
    while (read_line(child, line, sizeof line))
        fputs(line, stderr);
    fclose(child->replies);
    waitpid(child->pid, &status, 0);
    if (WIFSIGNALED(status))
        fprintf(stderr, "A runner was ended by a signal: %s.\n", strsignal(WTERMSIG(status)));
    return status == 0;
}
