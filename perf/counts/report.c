/* The two tables, and what a reader must know to trust them. */
#include "perf/counts/report.h"

#include "perf/driver/machine.h"

#include <string.h>

static const char counts_key[] =
    "A cache line is shared if two threads touch it during the run, however rarely.\n"
    "\n"
    "- RMWs and Stores: atomic read-modify-writes, and atomic stores, on shared lines.\n"
    "- Hottest: the RMWs on the busiest line that two or more threads write.\n"
    "- Moves: writes to a line that another thread wrote last.\n"
    "- Fences: every RMW and seq_cst store, shared or not. A heavy fence is a membarrier.\n"
    "- The last four columns are system calls. mmap includes munmap and madvise.\n"
    "\n"
    "Counting slows the threads, which shifts batch sizes, steals and sleeps. Workers beyond the\n"
    "CPUs take turns, so they collide less than they would with a core each. Plain accesses, and\n"
    "whatever malloc and liburcu do inside, are not counted.\n";

static const char ceilings_key[] =
    "Each ceiling uses the run with that many workers, and assumes that every RMW on the hottest\n"
    "line must fetch it from another core. A thread that keeps the line does better. So where one\n"
    "thread made nearly all of those RMWs, the ceiling is for many threads doing as it did, and\n"
    "one alone can pass it. Nothing else is modelled: not the tasks' own work, back-off, "
    "wake-ups,\n"
    "readers of the line, or the slower transfers of a large machine.\n";

static double per_task(const struct run *run, enum count kind)
{
    return (double)run->counts.of[kind] / (double)run->tasks;
}

static void add_rate(struct table *table, double rate)
{
    if (rate == 0)
        add_text(table, "0");
    else if (rate < 0.001)
        add_text(table, "<0.001");
    else
        add_text(table, "%.*f", rate < 0.1 ? 3 : 2, rate);
}

void print_counts(struct page page, const struct finding *findings, size_t count)
{
    /* After the first two, in the order of enum count. */
    static const char *const headings[] = {
        "Path",    ">Workers",    ">RMWs",  ">Stores", ">Hottest", ">Moves", ">Fences",
        ">Steals", ">membarrier", ">futex", ">yield",  ">mmap",    NULL};
    struct table table = {.headings = headings};
    char machine[256];

    _Static_assert(COUNT_OF(headings) == 2 + KINDS_OF_COUNT + 1, "a count has no heading");
    for (size_t i = 0; i < count; i++) {
        for (int size = 0; size < POOL_SIZES; size++) {
            add_text(&table, "%s", size == 0 ? findings[i].path : "");
            add_text(&table, "%zu", findings[i].runs[size].workers);
            for (enum count kind = 0; kind < KINDS_OF_COUNT; kind++)
                add_rate(&table, per_task(&findings[i].runs[size], kind));
        }
    }
    describe_machine(machine, sizeof machine);
    fprintf(page.file, "Counts per task, on %s.\n\n", machine);
    print_table(page, &table);
    fprintf(page.file, "\n%s", counts_key);
}

/* In millions of tasks per second. Past the highest, something else is sure to come first. */
static void add_ceiling(struct table *table, const struct run *run, double transfer_time)
{
    const double highest = 10000;
    double task_time = per_task(run, HOTTEST_RMWS) * transfer_time;

    if (task_time * highest < 1000)
        add_text(table, "over %s", format_figure(highest).text);
    else
        add_text(table, "%s", format_figure(1000 / task_time).text);
}

static void add_hottest_line(struct table *table, const struct counts *counts)
{
    const char *site = counts->hottest_site ? counts->hottest_site : "none";
    const char *slash = strrchr(site, '/');

    add_text(table, "%s", slash ? slash + 1 : site);
    add_text(table, "%.0f%%", 100 * counts->hottest_share);
}

void print_ceilings(struct page page, const struct finding *findings, size_t count,
                    struct transfer transfer)
{
    static const char *const headings[] = {"Path",
                                           ">Predicted, 8 cores",
                                           ">Predicted, 64 cores",
                                           "Hottest line at 64",
                                           ">By one thread",
                                           NULL};
    struct table table = {.headings = headings};

    for (size_t i = 0; i < count; i++) {
        add_text(&table, "%s", findings[i].path);
        add_ceiling(&table, &findings[i].runs[WITH_8], transfer.time);
        add_ceiling(&table, &findings[i].runs[WITH_64], transfer.time);
        add_hottest_line(&table, &findings[i].runs[WITH_64].counts);
    }
    fprintf(
        page.file,
        "\nCeilings in millions of tasks per second. These are predictions, not measurements:\n"
        "ceiling = 1 / (Hottest x %.0f ns), where %.0f ns is a cache line's transfer time, %s.\n\n",
        transfer.time, transfer.time, transfer.measured ? "measured here" : "as given");
    print_table(page, &table);
    fprintf(page.file, "\n%s", ceilings_key);
}
